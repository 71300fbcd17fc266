#pragma once

#include <algorithm>
#include <cmath>

#include <texfft/cli/array.hpp>

/// Filtering an image that has an alpha channel. The colour under a transparent pixel is not seen, so it must not
/// spread to its neighbours. Arrays are real, of shape ([pages,] channels, height, width), with alpha as the last
/// channel.
namespace texfft::cli {

/// Calls `visit(colours, alphas)` for each page.
template <class Visit>
void for_each_page(const Array& image, Visit visit) {
  const Index pixels = image.shape().end()[-2] * image.shape().back();
  const Index page = image.shape().end()[-3] * pixels;
  visit_numbers(image, [&](auto numbers) {
    for (Index first = 0; first < image.size(); first += page) {
      visit(numbers.subspan(first, page - pixels), numbers.subspan(first + page - pixels, pixels));
    }
  });
}

/// Whether every alpha is `white`.
inline bool is_opaque(const Array& image, double white) {
  bool opaque = true;
  for_each_page(image, [&](auto, auto alphas) {
    opaque = opaque && std::ranges::all_of(alphas, [&](double alpha) { return alpha == white; });
  });
  return opaque;
}

inline void make_opaque(const Array& image, double white) {
  for_each_page(image, [&](auto, auto alphas) { std::ranges::fill(alphas, white); });
}

/// The weight of a transparent pixel, as a share of an opaque one's. It is too small to tint a visible pixel, and large
/// enough that a region that stays transparent keeps its colour.
inline constexpr double kLeastWeight = 0x1p-32;

/// Calls `visit(colour, alpha)` for each colour.
template <class Number, class Visit>
void for_each_colour(std::span<Number> colours, std::span<Number> alphas, Visit visit) {
  for (std::size_t plane = 0; plane < colours.size(); plane += alphas.size()) {
    for (std::size_t i = 0; i < alphas.size(); ++i) visit(colours[plane + i], alphas[i]);
  }
}

/// Multiplies each colour by its alpha. The image is float64: at 16 bits, float32 would lose faint pixels' colours.
inline void weigh_colours(const Array& image, double white) {
  for_each_page(image, [&](auto colours, auto alphas) {
    for (auto& alpha : alphas) alpha = std::max<double>(alpha, kLeastWeight * white);
    for_each_colour(colours, alphas, [&](auto& colour, double alpha) { colour *= alpha / white; });
  });
}

/// The sum of the taps, or 0 if they cancel as far as the digits of a typed filter can tell.
inline double gain_of(const Array& filter) {
  double sum = 0;
  double magnitude = 0;
  for (const double tap : filter.as<double>()) {
    sum += tap;
    magnitude += std::abs(tap);
  }
  return std::abs(sum) > 1e-3 * magnitude ? sum : 0;
}

/// Undoes `weigh_colours` after the image was convolved with `filter`. The filter's gain changes the colours and not
/// the alpha, as in an opaque image. If its taps add up to zero, the result is opaque, with the image laid on black.
inline void unweigh_colours(const Array& image, double white, const Array& filter) {
  const double gain = gain_of(filter);
  if (gain == 0) return make_opaque(image, white);
  for_each_page(image, [&](auto colours, auto alphas) {
    for (auto& alpha : alphas) alpha /= gain;
    for_each_colour(colours, alphas, [&](auto& colour, double alpha) {
      colour = alpha > kLeastWeight * white / 2 ? colour * white / alpha : 0;
    });
  });
}

}  // namespace texfft::cli
