#pragma once

#include <memory>
#include <string>

#include <texfft/fft/cpu/scheme.hpp>
#include <texfft/fft/cpu/tile.hpp>

namespace texfft::detail::cpu {

/// Runs one step over all its lines.
template <class Real>
class Runner {
 public:
  virtual ~Runner() = default;

  /// `from` and `to` are the first line of each array, and `scratch` has `scratch_packs()`.
  virtual void run(const Line<Real>& from, const Line<Real>& to, Pack<Real>* scratch) const = 0;
  [[nodiscard]] virtual Index scratch_packs() const = 0;
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// For lines that fit a tile: each lane holds a line of its own.
template <class Real>
std::unique_ptr<Runner<Real>> make_short_runner(const Step& step, const Scheme& scheme, int threads);

/// For few or long lines, of at least kMinPassesLength points: they go one by one, in passes.
template <class Real>
std::unique_ptr<Runner<Real>> make_long_runner(const Step& step, const Scheme& scheme, int threads);

}  // namespace texfft::detail::cpu
