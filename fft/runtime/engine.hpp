#pragma once

#include <memory>
#include <span>
#include <string>

#include <texfft/core/options.hpp>
#include <texfft/fft/planner/routine.hpp>

namespace texfft::detail {

class Program;

/// One run of a section, its arrays checked.
struct Call {
  const void* input = nullptr;
  void* output = nullptr;
  void* workspace = nullptr;
  Stream stream = nullptr;
  Direction direction = Direction::forward;
  double scale = 1;
  PortValues values;         ///< with the other arrays of the section
  void* spectrum = nullptr;  ///< of a convolution's filter; aligned to 16 bytes
  std::span<const InputPointer> operands;
  std::span<const FormulaWord> words;
};

/// What runs one section: kernels on a GPU, or loops on the CPU. Any number of threads may call it, given different
/// workspaces. On a GPU, its context must be current.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual void run(const Call& call) const = 0;
  /// Of a convolution: from `filter` to `call.spectrum`.
  virtual void transform_filter(const void* /*filter*/, const Call& /*call*/) const {}

  [[nodiscard]] virtual std::size_t workspace_bytes() const { return 0; }
  [[nodiscard]] virtual std::size_t spectrum_bytes() const { return 0; }
  /// What the routine's own description leaves out. Each line ends in a newline.
  [[nodiscard]] virtual std::string describe() const { return {}; }
  /// The kernels and tables of its schedule, if it has one.
  [[nodiscard]] virtual const Program* program() const { return nullptr; }
};

/// The sweep's arguments, with the arrays of the call.
inline SweepArguments arguments_of(const Sweep& sweep, const Call& call) {
  SweepArguments arguments = sweep.arguments;
  arguments.from = call.input;
  arguments.to = call.output;
  arguments.weights = call.values.multiplier;
  arguments.framing.window = call.values.framing.window;
  arguments.framing.weights = call.values.framing.weights;
  return arguments;
}

// `options.device` is resolved. fft/cpu/ defines the CPU's. A GPU's must not outlive its section.
std::unique_ptr<Engine> make_cpu_engine(const Steps& steps, const Options& options);
std::unique_ptr<Engine> make_cpu_engine(const Sweep& sweep, const Options& options);
std::unique_ptr<Engine> make_cpu_engine(const OverlapSave& work, const Options& options);
std::unique_ptr<Engine> make_cpu_engine(const CausalSchedule& work, const Options& options);
std::unique_ptr<Engine> make_cpu_engine(const DirectSum& work, const Options& options);
std::unique_ptr<Engine> make_cpu_engine(const DirectCausal& work, const Options& options);
std::unique_ptr<Engine> make_cpu_engine(const FormulaLoop& loop, const Options& options);
std::unique_ptr<Engine> make_gpu_engine(const Section& section, const Options& options);

}  // namespace texfft::detail
