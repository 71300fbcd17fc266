// The module texfft._core. texfft/_core.pyi lists what it defines.

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <utility>

#include <texfft/core/cuda.hpp>
#include <texfft/core/gpus.hpp>
#include <texfft/fft/fast_length.hpp>

#include "errors.hpp"
#include "graphs.hpp"
#include "job.hpp"
#include "streaming_job.hpp"
#include "unlocked.hpp"
#include "view.hpp"

namespace texfft::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

/// Destroying a job can wait for its GPU, and other threads should run meanwhile. A forked child leaves its parent's
/// jobs alone, as it has neither their CUDA context nor the threads that may hold their locks.
struct DestroyJob {
  pid_t maker = getpid();

  void operator()(auto* job) const {
    if (getpid() != maker) return;
    const Unlocked unlocked;
    delete job;
  }
};

struct BoundJob {
  /// Calls `make`, which returns a Job, without the GIL.
  template <class Make>
  explicit BoundJob(const Make& make) {
    drop_what_graphs_left();
    {
      const Unlocked unlocked;
      job.reset(new Job(make()));
    }
    output_shape = nb::tuple(nb::cast(job->output_shape));
  }

  std::unique_ptr<Job, DestroyJob> job;
  nb::tuple output_shape;
};

struct BoundStreamingJob {
  std::unique_ptr<StreamingJob, DestroyJob> job;
};

Stream stream_of(std::uintptr_t handle) { return reinterpret_cast<Stream>(handle); }

Device device_of(int gpu) { return gpu < 0 ? Device::cpu() : Device::gpu(gpu); }

/// The whole array is a batch of one.
Shape batch_strides(const View& view) {
  Shape strides = view.strides;
  strides.insert(strides.begin(), 0);
  return strides;
}

BoundJob transform(const View& input, const View* output, int kind, const std::vector<int>& axes, const Shape& lengths,
                   int norm, const std::vector<int>& gpus, const std::string& twiddles, int threads) {
  const bool in_place = output != nullptr && output->address() == input.address() && input.array.size() > 0;
  const Problem problem = {.shape = input.shape,
                           .precision = input.type.precision,
                           .kind = static_cast<Kind>(kind),
                           .axes = axes,
                           .lengths = lengths,
                           .norm = static_cast<Norm>(norm),
                           .placement = in_place ? Placement::in_place : Placement::out_of_place,
                           .input_strides = batch_strides(input),
                           .output_strides = output != nullptr ? batch_strides(*output) : Shape{}};
  return BoundJob([&] { return transform_job(problem, {device_of(input.gpu), gpus, twiddles, threads}); });
}

/// Its type is set later, from the filter. Throws InvalidArgument as a convolver would.
Convolution checked_convolution(const Shape& signal, const Shape& filter, const std::vector<int>& axes, int mode,
                                int boundary, const Shape& anchor, bool correlate) {
  Convolution convolution = {.signal = signal,
                             .filter = filter,
                             .axes = axes,
                             .mode = static_cast<Mode>(mode),
                             .boundary = static_cast<Boundary>(boundary),
                             .anchor = anchor,
                             .operation = correlate ? Operation::correlate : Operation::convolve};
  output_shape(convolution);
  return convolution;
}

Convolution typed_as(const View& filter, Convolution what) {
  what.precision = filter.type.precision;
  what.domain = filter.type.domain;
  return what;
}

BoundJob convolver(const Convolution& what, const View& filter, bool keeps_filter, int gpu,
                   const std::vector<int>& gpus, const std::string& twiddles) {
  const void* taps = keeps_filter ? filter.address() : nullptr;
  return BoundJob([&] { return convolution_job(typed_as(filter, what), taps, {device_of(gpu), gpus, twiddles}); });
}

bool capturing(int gpu, std::uintptr_t stream) {
  if (stream == 0) return false;
  // Every other handle names its GPU itself.
  if (stream_of(stream) != cudaStreamPerThread) return detail::capturing(stream_of(stream));
  const detail::DeviceGuard guard(gpu);
  return detail::capturing(cudaStreamPerThread);
}

/// Returns whether the call went into a graph.
bool run(const BoundJob& bound, const View& input, std::uintptr_t output, std::uintptr_t workspace,
         std::uintptr_t stream, bool inverse, const View* filter) {
  drop_what_graphs_left();
  const Unlocked unlocked;
  Call call = {.input = input.address(),
               .output = reinterpret_cast<void*>(output),
               .stream = stream_of(stream),
               .inverse = inverse};
  if (workspace != 0) call.workspace = {reinterpret_cast<void*>(workspace), bound.job->workspace_bytes};
  if (filter != nullptr) call.filter = filter->address();
  bound.job->run(call);
  return capturing(input.gpu, stream);
}

void set_filter(const BoundJob& bound, const View& filter, std::uintptr_t workspace, std::uintptr_t stream) {
  const Unlocked unlocked;
  bound.job->set_filter({.stream = stream_of(stream),
                         .workspace = {reinterpret_cast<void*>(workspace), bound.job->workspace_bytes},
                         .filter = filter.address()});
}

void define_streaming(nb::module_& module) {
  using Bound = BoundStreamingJob;
  nb::class_<Bound>(module, "StreamingJob")
      .def("__init__",
           [](Bound* bound, const Convolution& what, const View& filter, int gpu, const std::string& twiddles) {
             const Unlocked unlocked;
             const Options options = {.device = device_of(gpu), .twiddles = twiddles};
             auto* job = new StreamingJob(typed_as(filter, what), filter.address(), options);
             new (bound) Bound{{job, DestroyJob()}};
           })
      .def("push_count", [](const Bound& bound, Index samples) { return bound.job->push_count(samples); })
      .def("push",
           [](const Bound& bound, const View& piece, std::uintptr_t output, std::uintptr_t stream) {
             const Unlocked unlocked;
             bound.job->push(piece.address(), piece.shape.back(), reinterpret_cast<void*>(output), stream_of(stream));
           })
      .def("finish_count", [](const Bound& bound) { return bound.job->finish_count(); })
      .def("finish", [](const Bound& bound, std::uintptr_t output, std::uintptr_t stream) {
        const Unlocked unlocked;
        bound.job->finish(reinterpret_cast<void*>(output), stream_of(stream));
      });
}

void define_devices(nb::module_& module) {
  module.def("gpu_count", gpu_count, "How many GPUs CUDA can use: 0 when there is no driver.");
  module.def("current_gpu", detail::current_gpu);
  module.def("check_gpu", [](int gpu) { Device::gpu(gpu); });
  module.def("choose_device", [] {
    const detail::AutomaticChoice choice = detail::choose_device();
    return std::pair(choice.gpu, choice.warning);
  });
  module.def("capturing", capturing);
  module.def("keep_for_graph", [](int gpu, std::uintptr_t stream, nb::handle objects) {
    if (capturing(gpu, stream)) keep_for_graph(gpu, stream_of(stream), objects);
  });
  module.def("drop_what_graphs_left", drop_what_graphs_left);
}

void define(nb::module_& module) {
  nb::register_exception_translator(translate_error);
  nb::set_leak_warnings(false);  // graphs and daemon threads may hold jobs to the end
  Unlocked::await_at_exit();
  module.attr("version") = TEXFFT_VERSION;
  module.attr("default_twiddles") = Options{}.twiddles;
  define_devices(module);
  module.def("next_fast_length",
             [](Index target, bool real) { return next_fast_length(target, real ? Domain::real : Domain::complex); });

  nb::class_<View>(module, "View")
      .def(nb::init<nb::ndarray<nb::ro>>())
      .def_ro("gpu", &View::gpu)
      .def_prop_ro("address", [](const View& view) { return reinterpret_cast<std::uintptr_t>(view.address()); })
      .def_prop_ro("dense", &View::dense)
      .def_prop_ro("layout", &View::layout);

  nb::class_<BoundJob>(module, "Job")
      .def("run", run, "input"_a, "output"_a, "workspace"_a, "stream"_a, "inverse"_a, "filter"_a.none())
      .def("set_filter", set_filter)
      .def("describe", [](const BoundJob& bound) { return bound.job->describe(); })
      .def_ro("output_shape", &BoundJob::output_shape)
      .def_prop_ro("workspace_bytes", [](const BoundJob& bound) { return bound.job->workspace_bytes; })
      .def_prop_ro("held_bytes", [](const BoundJob& bound) { return bound.job->held_bytes; });

  nb::class_<Convolution>(module, "Geometry").def_prop_ro("output_shape", [](const Convolution& what) {
    return output_shape(what);
  });
  module.def("geometry", checked_convolution);

  module.def("transform", transform, "input"_a, "output"_a.none(), "kind"_a, "axes"_a, "lengths"_a, "norm"_a, "gpus"_a,
             "twiddles"_a, "threads"_a);
  module.def("convolver", convolver);
  define_streaming(module);
}

}  // namespace
}  // namespace texfft::python

NB_MODULE(_core, module) { texfft::python::define(module); }
