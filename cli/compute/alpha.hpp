#pragma once

#include <texfft/cli/array.hpp>

/// Filtering an image that has an alpha channel. The colour under a transparent pixel is not seen, so it must not
/// spread to its neighbours. Arrays are real, of shape ([pages,] channels, height, width), with alpha as the last
/// channel.
namespace texfft::cli {

/// Whether every alpha is `white`.
bool is_opaque(const Array& image, double white);

void make_opaque(const Array& image, double white);

/// Multiplies each colour by its alpha. The image is float64: at 16 bits, float32 would lose faint pixels' colours.
void weigh_colours(const Array& image, double white);

/// Undoes `weigh_colours` after the image was convolved with `filter`. The filter's gain changes the colours and not
/// the alpha, as in an opaque image. If its taps add up to zero, the result is opaque, with the image laid on black.
void unweigh_colours(const Array& image, double white, const Array& filter);

}  // namespace texfft::cli
