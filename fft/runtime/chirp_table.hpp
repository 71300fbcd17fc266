#pragma once

#include <memory>

#include <texfft/core/cuda.hpp>
#include <texfft/fft/planner/passes/chain.hpp>

namespace texfft::detail {

struct ChirpBuilder;

/// The spectrum of Bluestein's chirp in one context: the forward transform of conj(c[|m|]), |m| < length, wrapped to
/// the padded length and divided by it. The GPU computes it in double. Plans that need the same one share it.
class ChirpTable {
 public:
  static std::shared_ptr<const ChirpTable> get(const ChirpSpectrum& spectrum, Precision precision, int gpu);

  ChirpTable(const ChirpSpectrum& spectrum, Precision precision, int gpu);

  [[nodiscard]] void* address() const { return memory_.get(); }

 private:
  std::shared_ptr<const ChirpBuilder> builder_;  ///< kept, so that the next length of this padded size finds it loaded
  DeviceBuffer memory_;
};

}  // namespace texfft::detail
