#include <texfft/fft/cpu/scheme.hpp>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/fft/cpu/odd_sweep.hpp>

namespace texfft::detail::cpu {

Scheme scheme_of(const Step& step) {
  const bool paired = step.kind != Kind::complex && step.length % 2 == 0;
  const Index points = paired ? step.length / 2 : step.length;
  const Domain domain = step.kind == Kind::complex || paired ? Domain::complex : Domain::real;
  if (is_smooth(points, kLargestUnrolled)) return {paired, points, false, points, domain};
  // The chirp is even, so its two ends may share a place.
  return {paired, points, true, power_of_two(ceil_log2(2 * points - 2))};
}

}  // namespace texfft::detail::cpu
