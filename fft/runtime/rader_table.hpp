#pragma once

#include <memory>
#include <vector>

#include <texfft/core/kernel.hpp>
#include <texfft/fft/device/rader_spectrum.cuh>

namespace texfft::detail {

/// What the runs of large primes in one launch multiply by, end to end. Plans that need the same tables share them.
class RaderTable {
 public:
  static std::shared_ptr<const RaderTable> get(const std::vector<RaderSpectrum>& spectra, Precision precision, int gpu);

  RaderTable(const std::vector<RaderSpectrum>& spectra, Precision precision, int gpu);

  [[nodiscard]] void* address() const { return memory_.get(); }

 private:
  std::shared_ptr<const Kernel> fill_;  ///< kept, so that the next table finds it loaded
  DeviceBuffer memory_;
};

}  // namespace texfft::detail
