// The module texfft._core.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <cstdint>
#include <memory>
#include <utility>

#include <texfft/conv/streaming.hpp>
#include <texfft/core/background.hpp>
#include <texfft/core/cuda.hpp>
#include <texfft/core/gpus.hpp>
#include <texfft/core/transfers.hpp>
#include <texfft/fft/fast_length.hpp>

#include "bound_job.hpp"
#include "errors.hpp"
#include "view.hpp"

namespace texfft::python {
namespace {

namespace nb = nanobind;

BoundJob transform(const Problem& problem, const Where& where) {
  return {where, [&] { return transform_job(problem, where); }};
}

Convolution typed_as(ElementType result, Convolution what) {
  what.precision = result.precision;
  what.domain = result.domain;
  what.output_format = result.format;
  return what;
}

BoundJob convolver(const Convolution& geometry, const View& filter, bool keeps_filter, int signal_format,
                   ElementType result, const Where& where) {
  Convolution what = typed_as(result, geometry);
  what.signal_format = static_cast<ElementFormat>(signal_format);
  what.filter_format = filter.type.format;
  const void* taps = keeps_filter ? filter.address() : nullptr;
  return {where, [&] { return convolution_job(what, taps, where); }};
}

/// A streaming convolver whose calls may come on any streams: each waits, on its own, for the one before. The caller
/// keeps other threads out from asking for a count until the call that writes that many outputs has returned.
struct Streaming {
  void in_turn(Stream stream, const auto& work) const {
    const Unlocked unlocked;
    if (!convolver.device().is_gpu()) return work();
    const detail::DeviceGuard current(context);
    const detail::RelaxedCapture relaxed;  // a border waits for the stream, while another may be being captured
    turns.take(stream, work);
  }

  StreamingConvolver convolver;
  const detail::Context* context = detail::Context::of(convolver.device());
  detail::Turns turns{convolver.device()};
};

void define_streaming(nb::module_& module) {
  struct Owner : std::unique_ptr<Streaming, DestroyJob> {};
  nb::class_<Owner>(module, "StreamingJob")
      .def("__init__",
           [](Owner* job, const Convolution& what, const View& filter, Where where) {
             const Unlocked unlocked;
             where.options.workspace = WorkspaceOwner::plan;
             auto* made =
                 new Streaming{StreamingConvolver(typed_as(filter.type, what), filter.address(), where.options)};
             new (job) Owner{{made, DestroyJob()}};
           })
      .def("push_count", [](const Owner& job, Index samples) { return job->convolver.push_count(samples); })
      .def("push",
           [](const Owner& job, const View& piece, std::uintptr_t output, std::uintptr_t handle) {
             const Stream stream = stream_of(handle);
             job->in_turn(
                 stream, [&] { job->convolver.push(piece.address(), piece.shape.back(), address_of(output), stream); });
           })
      .def("finish_count", [](const Owner& job) { return job->convolver.finish_count(); })
      .def("finish", [](const Owner& job, std::uintptr_t output, std::uintptr_t stream) {
        job->in_turn(stream_of(stream), [&] { job->convolver.finish(address_of(output), stream_of(stream)); });
      });
}

/// A function that gives the bytes of a dense array on a GPU. It waits for the work that the stream has now, and for
/// none that comes later.
nb::object download_later(const View& view, std::uintptr_t stream) {
  const detail::DeviceGuard guard(view.gpu);
  const auto ready = std::make_shared<detail::Event>(detail::make_event(view.gpu));
  detail::record(*ready, stream_of(stream));
  return nb::cpp_function([view, ready] {
    std::string bytes(view.array.nbytes(), 0);
    {
      const Unlocked unlocked;
      detail::run_now(view.gpu, "copying an array to the host", [&](Stream own) {
        detail::await(own, *ready);
        detail::enqueue_copy(bytes.data(), detail::kPageable, view.address(), view.gpu, bytes.size(), own);
      });
    }
    return nb::bytes(bytes.data(), bytes.size());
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
  module.def("await_compilations", [] {
    const Unlocked unlocked;
    detail::await_compilations();
  });
  module.def("download_later", download_later);
  module.def("drop_what_graphs_left", detail::drop_what_graphs_left);
}

void define(nb::module_& module) {
  nb::register_exception_translator(translate_error);
  nb::set_leak_warnings(false);  // graphs and daemon threads may hold jobs to the end
  Unlocked::await_at_exit();
  module.attr("version") = TEXFFT_VERSION;
  define_devices(module);
  module.def("next_fast_length",
             [](Index target, bool real) { return next_fast_length(target, real ? Domain::real : Domain::complex); });

  nb::class_<View>(module, "View")
      .def(nb::init<nb::ndarray<nb::ro>>())
      .def_ro("gpu", &View::gpu)
      .def_rw("needs_gradient", &View::needs_gradient)
      .def_prop_ro("address", &View::number)
      .def_prop_ro("dense", &View::dense)
      .def_prop_ro("layout", &View::layout)
      .def("overlaps", &View::overlaps)
      .def("overlaps_bytes", &View::overlaps_bytes)
      .def("as_pairs", &View::as_pairs)
      .def("as_bfloat16", &View::as_bfloat16);

  nb::class_<Where>(module, "Where")
      .def("__init__", [](Where* where, int gpu, std::vector<int> shared, const std::optional<std::string>& twiddles,
                          int threads, const std::optional<std::string>& kernels, bool usually_waits) {
        const Kernels chosen = detail::kernels_named(kernels.value_or(""), "kernels");
        new (where) Where{{.device = gpu < 0 ? Device::cpu() : Device::gpu(gpu),
                           .twiddles = twiddles.value_or(Options{}.twiddles),
                           .workspace = WorkspaceOwner::caller,
                           .threads = threads,
                           .kernels = detail::resolved(chosen, usually_waits ? Kernels::tuned : Kernels::background)},
                          std::move(shared)};
      });

  define_calls(module);
  define_problems(module);
  define_sharded(module);
  define_spectral(module);
  define_fusion(module);
  module.def("transform", transform);
  module.def("convolver", convolver);
  define_streaming(module);
}

}  // namespace

}  // namespace texfft::python

NB_MODULE(_core, module) { texfft::python::define(module); }
