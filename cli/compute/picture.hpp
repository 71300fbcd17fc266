#pragma once

#include <texfft/cli/array.hpp>
#include <texfft/fft/problem.hpp>

namespace texfft::cli {

/// The log magnitude of the result of a forward transform, as grey levels from 0 to 255:
///
/// - over two or more axes, the last two of them with zero frequency in the centre;
/// - over one axis of many rows, a spectrogram: rows from left to right, frequency upward;
/// - of a single row, a graph.
///
/// The axis that a real transform halves starts at zero frequency. A pixel shows the largest of the values that fall
/// on it: those of all other axes, and neighbours along an axis too long to draw.
class SpectrumPicture {
 public:
  /// How one axis of the spectrum falls on one side of the picture.
  struct Side {
    Index extent = 1;
    Index stride = 1;
    Index pixels = 1;
    bool centred = false;
    bool reversed = false;
  };

  /// Refuses a problem whose output is empty.
  explicit SpectrumPicture(const Problem& problem);

  /// `part` holds this share of the spectrum.
  void add(const Share& share, const Array& part);

  /// Once all shares are added.
  [[nodiscard]] Array greys() &&;

 private:
  Side down_;
  Side across_;
  bool is_graph_ = false;
  Array peaks_{{0}, kFloat64};  ///< the greatest finite power on each pixel
};

}  // namespace texfft::cli
