#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <texfft/cli/array.hpp>
#include <texfft/cli/flags.hpp>
#include <texfft/cli/messages.hpp>
#include <texfft/conv/convolution.hpp>
#include <texfft/conv/convolver.hpp>
#include <texfft/core/background.hpp>
#include <texfft/core/cuda.hpp>
#include <texfft/core/gpus.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/fft/plan.hpp>
#include <texfft/fft/problem.hpp>
#include <texfft/multigpu/multi_convolver.hpp>
#include <texfft/multigpu/multi_plan.hpp>

/// Runs problems on host arrays. Nothing else in the command knows where the arithmetic happens.
namespace texfft::cli {

inline Device device_named(const std::string& name) {
  if (name == "auto") return Device::automatic().resolved();
  if (name == "cpu") return Device::cpu();
  const std::optional<int> ordinal = detail::integer_in(name);
  if (!ordinal) refuse("--device ", name, " is not auto, cpu or a GPU's number");
  return Device::gpu(*ordinal);
}

inline Options options_from(const EngineFlags& flags) {
  return {.device = device_named(flags.device), .twiddles = flags.twiddles, .tuning = flags.tuning};
}

/// Where `fft` and `convolve` run.
struct Engine {
  Options options;
  /// For a list or `all`; else none. The device in `options` is then the first.
  std::vector<int> gpus;
};

inline std::vector<int> gpus_named(const std::string& name) {
  std::vector<int> gpus;
  if (name == "all") {
    const detail::GpuCensus census = detail::count_gpus();
    if (census.count == 0) {
      refuse("--device all needs a GPU, and CUDA finds none", census.obstacle.empty() ? "" : ": ", census.obstacle);
    }
    for (int gpu = 0; gpu < gpu_count(); ++gpu) gpus.push_back(gpu);
    return gpus;
  }
  for (const std::string_view word : detail::split(name, ',')) {
    const std::optional<int> ordinal = detail::integer_in(word);
    if (!ordinal) refuse("--device ", name, " is not a list of GPUs' numbers, such as 0,1,2");
    gpus.push_back(Device::gpu(*ordinal).ordinal());
  }
  return gpus;
}

inline Engine engine_from(const EngineFlags& flags) {
  const bool several = flags.device == "all" || flags.device.find(',') != std::string::npos;
  const std::vector<int> gpus = several ? gpus_named(flags.device) : std::vector<int>{};
  const Device device = several ? Device::gpu(gpus.front()) : device_named(flags.device);
  return {{.device = device,
           .twiddles = flags.twiddles,
           .tuning = flags.tuning,
           .kernels = detail::resolved(Kernels::automatic, Kernels::background)},
          gpus};
}

/// For the user: "GPU 0 (...)", "the CPU", or "the CPU (CUDA finds no GPU)".
inline std::string describe(const Options& options) {
  if (options.device.is_gpu()) return options.device.name();
  return gpu_count() > 0 ? "the CPU" : "the CPU (CUDA finds no GPU)";
}

/// Or "GPUs 0, 1".
inline std::string describe(const Engine& engine) {
  return engine.gpus.size() > 1 ? "GPUs " + detail::join(engine.gpus) : describe(engine.options);
}

/// For telling the user when a job leaves some of its GPUs or ranks with nothing to do.
struct Sharers {
  Index count = 1;
  std::string_view name;  ///< "GPUs" or "ranks"
};

/// Each says a line unless all have work, and returns how many have.
Index remark_on_idle(Sharers sharers, const Problem& problem);
Index remark_on_idle(Sharers sharers, const Convolution& convolution, const void* filter);

/// Two host arrays, which may be one, as a device sees them.
class Staging {
 public:
  /// Uploads the input if the device is a GPU.
  Staging(Device device, const Array& input, const Array& output)
      : device_(device), result_(output), input_(input.data()), output_(output.data()) {
    if (!device.is_gpu()) return;
    source_ = detail::upload(device.ordinal(), input.data(), input.bytes());
    target_ = &input == &output ? source_ : detail::allocate(device.ordinal(), output.bytes());
    input_ = source_.get();
    output_ = target_.get();
  }

  [[nodiscard]] const void* input() const { return input_; }
  [[nodiscard]] void* output() const { return output_; }

  /// Waits for the default stream, and brings the output to the host.
  void fetch() const {
    if (!device_.is_gpu()) return;
    const detail::DeviceGuard guard(device_.ordinal());
    detail::check(cudaStreamSynchronize(nullptr), "running the kernels");
    detail::copy_now(device_.ordinal(), result_.data(), output_, result_.bytes());
  }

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

inline Transformer transformer_for(Problem problem, bool inverse, const Engine& engine) {
  // Working in place halves the memory that a large array needs.
  Shape shape = output_shape(problem);
  if (problem.kind == Kind::complex && shape == problem.shape) problem.placement = Placement::in_place;
  shape.insert(shape.begin(), problem.batch);

  const auto with_plan = [&](auto plan, Device device) -> Transformer {
    return [=](const ReadInput& read) {
      std::optional<Array> apart;
      if (problem.placement == Placement::out_of_place) apart.emplace(shape, detail::output_type(problem));
      Array input = read();
      Array& output = apart ? *apart : input;
      run_on(device, input, output,
             [&](const void* from, void* to) { inverse ? plan->inverse(from, to) : plan->forward(from, to); });
      return std::move(output);
    };
  };
  if (engine.gpus.empty()) return with_plan(std::make_shared<Plan>(problem, engine.options), engine.options.device);
  remark_on_idle({std::ssize(engine.gpus), "GPUs"}, problem);
  return with_plan(std::make_shared<MultiPlan>(problem, GpuList{engine.gpus}, engine.options), Device::cpu());
}

/// Both arrays have the convolution's sizes and element type.
inline Array convolve(const ReadInput& read_signal, const Array& filter, const Convolution& convolution,
                      const Engine& engine) {
  Array output(output_shape(convolution), filter.type());
  if (engine.gpus.empty()) {
    const Convolver convolver(convolution, filter.data(), engine.options);
    run_on(convolver.device(), read_signal(), output, [&](const void* from, void* to) { convolver.execute(from, to); });
  } else {
    remark_on_idle({std::ssize(engine.gpus), "GPUs"}, convolution, filter.data());
    const MultiConvolver convolver(convolution, filter.data(), {engine.gpus}, engine.options);
    convolver.execute(read_signal().data(), output.data());
  }
  return output;
}

}  // namespace texfft::cli
