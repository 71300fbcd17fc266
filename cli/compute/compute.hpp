#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <texfft/cli/array.hpp>
#include <texfft/cli/flags.hpp>
#include <texfft/conv/convolution.hpp>
#include <texfft/fft/problem.hpp>

/// Runs problems on host arrays. Nothing else in the command knows where the arithmetic happens.
namespace texfft::cli {

Options options_from(const EngineFlags& flags);

/// Where `fft` and `convolve` run.
struct Engine {
  Options options;
  /// For a list or `all`; else none. The device in `options` is then the first.
  std::vector<int> gpus;
};

Engine engine_from(const EngineFlags& flags);

/// For the user: "GPU 0 (...)", "the CPU", or "the CPU (CUDA finds no GPU)".
std::string describe(const Options& options);
/// Or "GPUs 0, 1".
std::string describe(const Engine& engine);

/// Two host arrays, which may be one, as a device sees them.
class Staging {
 public:
  /// Uploads the input if the device is a GPU.
  Staging(Device device, const Array& input, const Array& output);

  [[nodiscard]] const void* input() const { return input_; }
  [[nodiscard]] void* output() const { return output_; }

  /// Waits for the default stream, and brings the output to the host.
  void fetch() const;

 private:
  Device device_;
  const Array& result_;
  std::shared_ptr<void> source_;
  std::shared_ptr<void> target_;
  const void* input_;
  void* output_;
};

/// Calls `execute(input, output)` with addresses on `device`. The two arrays may be one.
template <class Execute>
void run_on(Device device, const Array& input, const Array& output, Execute execute) {
  const Staging staging(device, input, output);
  execute(staging.input(), staging.output());
  staging.fetch();
}

/// Gives an input. It is called last, once the plan is made and the output has its memory.
using ReadInput = std::function<Array()>;

/// Transforms an input that has the problem's size and input type. The output may take the input's memory.
using Transformer = std::function<Array(const ReadInput&)>;

Transformer transformer_for(Problem problem, bool inverse, const Engine& engine);

/// Both arrays have the convolution's sizes and element type.
Array convolve(const ReadInput& read_signal, const Array& filter, const Convolution& convolution, const Engine& engine);

/// For telling the user when a job leaves some of its GPUs or ranks with nothing to do.
struct Sharers {
  Index count = 1;
  std::string_view name;  ///< "GPUs" or "ranks"
};

/// Each says a line unless all have work, and returns how many have.
Index remark_on_idle(Sharers sharers, const Problem& problem);
Index remark_on_idle(Sharers sharers, const Convolution& convolution, const void* filter);

}  // namespace texfft::cli
