#include <texfft/cli/compute/picture.hpp>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <texfft/cli/messages.hpp>

namespace texfft::cli {
namespace {

constexpr Index kMaxSide = 4096;
constexpr Index kGraphWidth = 1024;
constexpr Index kGraphHeight = 320;
constexpr double kWhite = 255;
constexpr double kMaxDecibels = 120;

using Side = SpectrumPicture::Side;

/// The pixel along one side, for one element of the spectrum after another.
class Cursor {
 public:
  Cursor(const Side& side, Index element)
      : side_(side),
        left_(side.stride - element % side.stride),
        position_((element / side.stride + (side.centred ? side.extent / 2 : 0)) % side.extent) {}

  [[nodiscard]] Index pixel() const { return side_.reversed ? side_.pixels - 1 - pixel_ : pixel_; }

  void advance() {
    if (--left_ > 0) return;
    left_ = side_.stride;
    if (++position_ == side_.extent) position_ = 0;
    pixel_ = side_.pixels == side_.extent ? position_ : position_ * side_.pixels / side_.extent;
  }

 private:
  Side side_;
  Index left_;  ///< elements until the position changes
  Index position_;
  Index pixel_ = position_ * side_.pixels / side_.extent;
};

Side side_of(const Shape& shape, int axis, bool centred, Index max_pixels = kMaxSide) {
  const Index stride = detail::dense_strides(shape)[axis];
  return {shape[axis], stride, std::min(shape[axis], max_pixels), centred};
}

/// White is the peak. Black is the level that `dark_share` of the pixels lie under, at most kMaxDecibels lower.
Array greys_of(Array powers, double dark_share) {
  const std::span decibels = powers.as<double>();
  for (double& level : decibels) level = 10 * std::log10(level);
  std::vector<float> sorted(decibels.begin(), decibels.end());
  const auto dark = sorted.begin() + static_cast<Index>(dark_share * static_cast<double>(sorted.size()));
  std::ranges::nth_element(sorted, dark);
  const double peak = std::ranges::max(decibels);
  const double range = std::clamp(peak - *dark, 1., kMaxDecibels);
  for (double& level : decibels) level = std::isfinite(level) ? kWhite * std::max(1 - (peak - level) / range, 0.) : 0;
  return powers;
}

Array graph_of(const Array& row) {
  Array graph({kGraphHeight, kGraphWidth}, kFloat64);
  for (Index y = 0; y < kGraphHeight; ++y) {
    for (Index x = 0; x < kGraphWidth; ++x) {
      const double height = row.as<double>()[x * row.size() / kGraphWidth] / kWhite * (kGraphHeight - 1);
      graph.as<double>()[y * kGraphWidth + x] = static_cast<double>(kGraphHeight - 1 - y) <= height ? kWhite : 0;
    }
  }
  return graph;
}

}  // namespace

SpectrumPicture::SpectrumPicture(const Problem& problem) {
  const Shape shape = output_shape(problem);
  const int rank = static_cast<int>(shape.size());
  const Index elements = element_count(shape);
  if (elements == 0) refuse("shape ", detail::shape_text(shape), " holds nothing to draw");
  std::vector<int> axes = problem.axes;
  for (int& axis : axes) axis += axis < 0 ? rank : 0;
  const int halved = problem.kind == Kind::real_to_complex ? axes.back() : -1;
  std::ranges::sort(axes);
  const int last = axes.back();

  is_graph_ = axes.size() == 1 && elements == shape[last];
  across_ = side_of(shape, last, last != halved, is_graph_ ? kGraphWidth : kMaxSide);
  if (axes.size() > 1) {
    down_ = side_of(shape, axes.end()[-2], axes.end()[-2] != halved);
  } else if (!is_graph_) {
    down_ = std::exchange(across_, side_of(shape, rank - (last == rank - 1 ? 2 : 1), false));
    down_.reversed = true;
  }
  peaks_ = Array({down_.pixels, across_.pixels}, kFloat64);
  std::ranges::fill(peaks_.as<double>(), 0);
}

void SpectrumPicture::add(const Share& share, const Array& part) {
  const std::span peaks = peaks_.as<double>();
  visit_numbers(part, [&](auto numbers) {
    const auto* number = numbers.data();
    for (Index run = 0; run < share.outer; ++run) {
      Cursor y(down_, share.start_of_run(run));
      Cursor x(across_, share.start_of_run(run));
      for (Index i = 0; i < share.count * share.inner; ++i, number += 2, y.advance(), x.advance()) {
        const double power = std::norm(std::complex<double>(number[0], number[1]));
        double& peak = peaks[y.pixel() * across_.pixels + x.pixel()];
        if (std::isfinite(power)) peak = std::max(peak, power);
      }
    }
  });
}

Array SpectrumPicture::greys() && {
  constexpr double kDarkShare = 0.1;
  return is_graph_ ? graph_of(greys_of(std::move(peaks_), 0)) : greys_of(std::move(peaks_), kDarkShare);
}

}  // namespace texfft::cli
