#pragma once

#include <memory>

#include <texfft/core/types.hpp>
#include <texfft/fft/cpu/lanes.hpp>
#include <texfft/fft/cpu/tables.hpp>

namespace texfft::detail::cpu {

/// The primes up to here have butterflies of their own. Larger ones share `Rader`'s.
inline constexpr int kLargestUnrolled = 31;

template <class Real>
class Rader;

/// One stage of decimation in time with an odd prime radix R, in Stockham's order. It joins transforms of `done` points
/// into transforms of R done.
///
/// Column j < length / R has position k = j mod done. Its points lie length / R apart, and point t is multiplied by
/// exp(-2 j pi t k / (R done)). Their transform goes to (j - k) R + k on, `done` apart.
///
/// In `Domain::real` the line began as an odd number of reals, so every partial transform is Hermitian. The sweep then
/// reads only positions k <= done / 2, and writes only the lower half of each result.
template <class Real>
class OddSweep {
 public:
  OddSweep(int radix, Index done, Index length, Domain domain);

  /// The last sweep of a line may have `to` equal to `from`.
  void run(const Pack<Real>* from, Pack<Real>* to, Pack<Real>* scratch) const { (this->*run_)(from, to, scratch); }
  [[nodiscard]] Index scratch_packs() const;

 private:
  /// `Radix` is 0 for Rader's butterfly.
  template <int Radix, Domain Input>
  void run_as(const Pack<Real>* from, Pack<Real>* to, Pack<Real>* scratch) const;

  int radix_;
  Index done_;
  Index blocks_;  ///< the transforms that it leaves in a line
  Table<Real> matrix_;
  std::shared_ptr<const Rader<Real>> rader_;
  Table<Real> twiddles_;
  void (OddSweep::*run_)(const Pack<Real>*, Pack<Real>*, Pack<Real>*) const = nullptr;
};

}  // namespace texfft::detail::cpu
