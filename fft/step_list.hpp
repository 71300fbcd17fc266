#pragma once

#include <texfft/fft/arrays.hpp>

namespace texfft::detail {

/// Steps in the making: each starts from the array that the one before it left.
class StepList {
 public:
  StepList(View input, Precision precision, bool in_place, Radices radices);

  /// Brings one axis to its extent in `target`. Axes whose turn has not come keep the input's.
  void add(Kind kind, int axis, Index length, const View& target);
  /// As a Fourier transform between two adaptors.
  void add(const Trigonometry& what, int axis, const View& target);
  /// Those of a Fourier transform, but for the real step of `complex_to_real`. They work in `target`.
  void add_all(Kind kind, const Arrays& arrays, const View& target);

  [[nodiscard]] std::vector<Step>& steps() { return steps_.steps; }

  /// Has the last step write `output`.
  Steps finish(const View& output);

 private:
  View current_;
  Radices radices_;
  Steps steps_;
};

/// The part of the input that the transform reads.
View cut_input(const Arrays& arrays, Kind kind);

/// Room in the workspace for a complex array of that shape, between the steps over so many axes.
View staging_for(const Shape& shape, std::size_t axes);

}  // namespace texfft::detail
