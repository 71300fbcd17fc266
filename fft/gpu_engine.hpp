#pragma once

#include <texfft/fft/engine.hpp>
#include <texfft/fft/program.hpp>

namespace texfft::detail {

/// A transform on a GPU. Benchmarks build one directly, to choose its target or to edit its schedule.
class GpuEngine : public Engine {
 public:
  /// `planner` normally calls `plan_transform` for `steps`.
  GpuEngine(const Steps& steps, const Program::Planner& planner, const Target& target, const Options& options);
  GpuEngine(const Steps& steps, const Target& target, const Options& options);

  void run(const Call& call) const override;
  [[nodiscard]] std::size_t workspace_bytes() const override { return program_.workspace_bytes(); }
  [[nodiscard]] std::size_t held_bytes() const override { return chirp_bytes_ + program_.table().bytes(); }
  [[nodiscard]] std::string describe() const override;

  [[nodiscard]] const Program& program() const { return program_; }

 private:
  Program program_;
  std::size_t chirp_bytes_;
  bool complex_output_;
  bool round_trip_;
  std::string remark_;
};

Radices radices_for(const Source& source);

/// A line that says why a length with radices of its own goes by Bluestein's algorithm, if one does.
std::string remark_on_source(const Steps& steps, const Source& source);

}  // namespace texfft::detail
