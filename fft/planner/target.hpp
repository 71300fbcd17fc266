#pragma once

#include <texfft/core/limits.hpp>
#include <texfft/core/options.hpp>
#include <texfft/fft/device/tile_shape.cuh>
#include <texfft/fft/planner/tuning.hpp>
#include <texfft/lut/device/staged.cuh>

namespace texfft::detail {

// What all GPUs have in common.
inline constexpr Index kSectorBytes = 32;
inline constexpr Index kReservedSharedBytes = 1 << 10;  ///< CUDA takes this much for each block
inline constexpr Index kCacheLineBytes = 128;
inline constexpr int kWarpThreads = 32;
inline constexpr int kRegisters = 65536;  ///< of a multiprocessor

/// All that a planner is told besides the problem.
struct Target {
  Limits limits;
  Precision precision = Precision::f32;
  Fetch fetch = Fetch::automatic;
  /// Tried before the built-in entries.
  Tuning tuning;
  /// Where the planner has a choice of lengths, it keeps to those that need no more stages of the twiddle table.
  int twiddle_stages = kTwiddleStages;
  /// And to powers of two, if the twiddle source serves no others.
  bool only_binary = false;

  [[nodiscard]] Index point_bytes() const {
    return static_cast<Index>(ElementType{precision, Domain::complex}.bytes());
  }

  /// The measured methods for a chain, to be tried in this order: `signatures` go from the exact to the merely similar.
  [[nodiscard]] std::vector<Method> tuned(const std::vector<std::string>& signatures, Index points) const;
};

}  // namespace texfft::detail
