#pragma once

#include <texfft/conv/device/arguments.cuh>
#include <texfft/conv/engine.hpp>
#include <texfft/conv/planner/planner.hpp>
#include <texfft/fft/program.hpp>

namespace texfft::detail {

/// Overlap-save on a GPU.
class GpuConvEngine : public ConvEngine {
 public:
  GpuConvEngine(const Geometry& geometry, const Target& target, const Options& options);

  void transform_filter(const Call& call) const override;
  void run(const Call& call, const void* spectrum) const override;
  [[nodiscard]] std::size_t workspace_bytes() const override { return convolve_.workspace_bytes(); }
  [[nodiscard]] std::size_t spectrum_bytes() const override;
  [[nodiscard]] std::string describe() const override;

  [[nodiscard]] const Program& program() const { return convolve_; }

 private:
  Geometry geometry_;
  ConvSchedule schedule_;  ///< set while `convolve_` plans
  Program convolve_;
  Program transform_filters_;
  ConvArguments arguments_;
};

}  // namespace texfft::detail
