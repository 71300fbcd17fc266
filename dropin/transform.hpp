#pragma once

#include <array>
#include <optional>

#include <texfft/dropin/recorder.hpp>
#include <texfft/dropin/request.hpp>
#include <texfft/fft/calls.hpp>
#include <texfft/fft/plan.hpp>

namespace texfft::detail::dropin {

/// The GPU that is current in this thread. The program's CUDA runtime and the stand-in's both keep it in the driver.
Device current_device();

/// The work area that serves either placement on the current GPU. Nothing is compiled.
std::size_t estimate_work_bytes(const Problems& problems);

/// A cuFFT plan on the GPU that is current when it is made. The plan for arrays that are apart is made at once, and
/// what any other call needs is made by the first such call. One thread at a time may use it.
class Transform {
 public:
  explicit Transform(const Request& request);

  /// `work_area` holds `work_bytes()`. A real transform ignores `direction`.
  void run(const void* input, void* output, Direction direction, Stream stream, void* work_area);

  [[nodiscard]] Kind kind() const { return problems_.apart.kind; }
  [[nodiscard]] Device device() const { return apart_.device(); }
  [[nodiscard]] std::size_t work_bytes() const { return work_bytes_; }

 private:
  /// Of a call's input, output and work area.
  using Addresses = std::array<const void*, 3>;

  void call(const Plan& plan, const void* input, void* output, Direction direction, Stream stream, void* area);
  void call_on_a_copy(const void* input, void* output, Direction direction, Stream stream, void* area);
  const Plan& in_place_plan();

  Request request_;
  Problems problems_;
  Plan apart_;
  std::size_t work_bytes_;
  Reach input_bytes_;
  Reach output_bytes_;
  std::optional<Plan> in_place_;
  std::optional<Workspace> input_copy_;
  /// Those of the latest calls that a plan has checked. Programs use a few arrays again and again.
  std::array<Addresses, 8> accepted_ = {};
  std::size_t accepted_calls_ = 0;
  Tally calls_apart_;
  Tally calls_in_place_;
};

}  // namespace texfft::detail::dropin
