#pragma once

#include <optional>

#include <texfft/core/elements.hpp>
#include <texfft/fft/cpu/tables.hpp>
#include <texfft/fft/device/port_arguments.cuh>
#include <texfft/fft/steps.hpp>

namespace texfft::detail::cpu {

/// One end of a step whose port is not plain. The CPU passes its elements through a dense buffer, line after line.
template <class Real>
class HostPort {
 public:
  /// Throws Unsupported for a user's hook.
  HostPort(const Step& step, bool loads, int threads);

  /// Plain, and of the type that the step computes with.
  [[nodiscard]] const View& buffer() const { return buffer_; }
  [[nodiscard]] Index buffer_bytes() const;

  void fill(Real* buffer, const void* array, const PortValues& values) const;
  void drain(const Real* buffer, void* array, const PortValues& values) const;

 private:
  /// Where a line starts, and what its adaptors need.
  struct LineStart {
    Index offset = 0;
    Index multiplier_offset = 0;
    Index signal = 0;
    Index frame = 0;
  };

  void for_each_element(const auto& action) const;
  [[nodiscard]] LineStart place_of(Index line) const;
  [[nodiscard]] Complex<Real> adapted(Complex<Real> value, const Adaptor& adaptor, const LineStart& place, int position,
                                      const PortValues& values) const;

  View view_;
  int axis_;
  int parts_;  ///< of an element of the buffer
  View buffer_;
  int threads_;
  HostElements<Real> elements_;
  std::optional<Roots<Real>> phases_;
  Complex<Real> first_phase_ = {};
  Shape multiplier_strides_;
};

}  // namespace texfft::detail::cpu
