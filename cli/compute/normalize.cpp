#include <texfft/cli/compute/pieces.hpp>

#include <algorithm>
#include <cmath>

namespace texfft::cli {
namespace {

double peak_of(const Array& piece) {
  const bool complex = piece.type().domain == Domain::complex;
  return visit_numbers(piece, [&](auto numbers) {
    double peak = 0;
    for (std::size_t i = 0; i < numbers.size(); i += complex ? 2 : 1) {
      const double size = complex ? std::hypot(double{numbers[i]}, double{numbers[i + 1]}) : std::abs(numbers[i]);
      if (std::isfinite(size)) peak = std::max(peak, size);
    }
    return peak;
  });
}

/// Dividing first brings the peak to full scale exactly. Silence stays as it is.
void rescale(const Array& piece, double peak, double full_scale) {
  if (peak == 0) return;
  visit_numbers(piece, [&]<class Real>(std::span<Real> numbers) {
    for (Real& number : numbers) number = static_cast<Real>(number / peak * full_scale);
  });
}

}  // namespace

void convolve_normalized(InputFile& signal, InputFile& filter, const Convolution& convolution, const Engine& engine,
                         ResultWriter& writer) {
  const Shape shape = output_shape(convolution);
  double peak = 0;
  bool written = false;
  const auto write = [&](const Share& share, const Array& piece) {
    rescale(piece, peak, writer.full_scale());
    writer.write(share, piece);
    written = true;
  };
  convolve_files(signal, filter, convolution, engine, writer.kind(), [&](const Share& share, const Array& piece) {
    peak = std::max(peak, peak_of(piece));
    if (piece.shape() == shape) write(share, piece);
  });
  if (!written) {
    signal.rewind();
    filter.rewind();
    convolve_files(signal, filter, convolution, engine, writer.kind(), write);
  }
  if (peak > 0) say("normalized with a gain of ", writer.full_scale() / peak);
}

}  // namespace texfft::cli
