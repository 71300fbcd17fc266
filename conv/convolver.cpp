#include <texfft/conv/convolver.hpp>

#include <algorithm>
#include <ostream>

#include <texfft/conv/engine.hpp>
#include <texfft/conv/rows.hpp>
#include <texfft/core/driver.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/transfers.hpp>
#include <texfft/fft/calls.hpp>

namespace texfft {
namespace {

detail::Operand operand_of(std::string_view role, ElementType type, const Shape& shape) {
  return {role, type, {0, detail::element_count(shape)}};
}

/// Null when there is nothing to compute.
std::unique_ptr<detail::ConvEngine> make_engine(const detail::Geometry& geometry, const Options& options) {
  if (detail::element_count(geometry.output_shape) == 0) return nullptr;
  const detail::Planning planning(options.device);
  return options.device.is_gpu() ? make_gpu_engine(geometry, options) : make_cpu_engine(geometry, options);
}

/// A copy on the GPU of a filter anywhere, which may still be arriving on a default stream.
detail::DeviceBuffer stage_filter(int gpu, const void* filter, std::size_t bytes) {
  detail::await_users_of(detail::memory_of(filter));
  return detail::upload(gpu, filter, bytes);
}

}  // namespace

struct Convolver::State {
  State(Convolution given, const detail::Geometry& geometry, const Options& options)
      : convolution(std::move(given)),
        device(options.device),
        context(detail::Context::of(device)),
        signal(operand_of("signal", geometry.signal_type, convolution.signal)),
        filter(operand_of("filter", geometry.filter_type, convolution.filter)),
        output(operand_of("output", geometry.output_type, geometry.output_shape)),
        engine(make_engine(geometry, options)),
        workspace(device, engine ? engine->workspace_bytes() : 0, options.workspace) {}

  /// Transforms the first filter, and waits until that is done.
  void load_filter(const void* taps, const detail::Workspace& scratch) {
    if (!device.is_gpu()) return transform_filter(taps, allocate_spectrum(), scratch, nullptr, {});
    const detail::Planning planning(device);
    const detail::DeviceBuffer staged = stage_filter(device.ordinal(), taps, filter.reach.end * filter.type.bytes());
    const detail::OwnedStream stream = detail::make_stream(device.ordinal());
    transform_filter(staged.get(), allocate_spectrum(), scratch, stream.get(), {});
    detail::check(cudaStreamSynchronize(stream.get()), "transforming the filter");
  }

  void* allocate_spectrum() {
    const ElementType point = {convolution.precision, Domain::complex};
    return spectrum = own_spectrum.emplace(device, 1, engine->spectrum_bytes() / point.bytes(), point).data();
  }

  void transform_filter(const void* taps, void* to, const detail::Workspace& scratch, Stream stream,
                        WorkspaceView lent) const {
    scratch.use(lent, stream, [&](void* address) { engine->transform_filter({taps, to, address, stream}); });
  }

  void check_apart_from(WorkspaceView lent, const detail::Operand& operand, const void* address) const {
    check_apart(operand, address, detail::workspace_operand(std::min(lent.bytes, workspace.bytes())), lent.address);
  }

  void set_filter(InputPointer taps, void* to, Stream stream, WorkspaceView lent) const {
    const detail::DeviceGuard current(context);
    filter.check(taps, device, stream);
    check_apart_from(lent, filter, taps.address);
    if (engine) transform_filter(taps.address, to, workspace, stream, lent);
  }

  void execute(InputPointer from, const void* by, OutputPointer to, Stream stream, WorkspaceView lent) const {
    const detail::DeviceGuard current(context);
    signal.check(from, device, stream);
    output.check(to, device, stream);
    if (!engine) return;
    check_apart(signal, from.address, output, to.address);
    check_apart_from(lent, signal, from.address);
    check_apart_from(lent, output, to.address);
    workspace.use(lent, stream, [&](void* scratch) { engine->run({from.address, to.address, scratch, stream}, by); });
  }

  Convolution convolution;
  Device device;
  const detail::Context* context;
  detail::Operand signal;
  detail::Operand filter;
  detail::Operand output;
  std::unique_ptr<detail::ConvEngine> engine;
  detail::Workspace workspace;
  std::optional<detail::Rows> own_spectrum;
  void* spectrum = nullptr;  ///< its address
};

Convolver::Convolver(const Convolution& convolution, InputPointer filter, const Options& options) {
  const detail::Geometry geometry = detail::geometry_of(convolution);
  operand_of("filter", geometry.filter_type, convolution.filter).check(filter, Device::cpu());
  state_ = std::make_unique<State>(convolution, geometry, detail::resolved(options));
  if (!state_->engine) return;
  if (options.workspace == WorkspaceOwner::plan) {
    state_->load_filter(filter.address, state_->workspace);
  } else {
    state_->load_filter(filter.address, detail::Workspace(device(), workspace_bytes(), WorkspaceOwner::plan));
  }
}

Convolver detail::convolver_without_filter(const Convolution& convolution, const Options& options) {
  return Convolver(std::make_unique<Convolver::State>(convolution, geometry_of(convolution), resolved(options)));
}

Convolver::Convolver(std::unique_ptr<State> state) : state_(std::move(state)) {}
Convolver::Convolver(Convolver&& other) noexcept = default;
Convolver& Convolver::operator=(Convolver&& other) noexcept = default;
Convolver::~Convolver() = default;

void Convolver::execute(InputPointer signal, OutputPointer output, Stream stream, WorkspaceView workspace) const {
  state_->execute(signal, state_->spectrum, output, stream, workspace);
}

void Convolver::set_filter(InputPointer filter, Stream stream, WorkspaceView workspace) {
  state_->set_filter(filter, state_->spectrum, stream, workspace);
}

void detail::convolve_with(const Convolver& convolver, InputPointer filter, void* spectrum, InputPointer signal,
                           OutputPointer output, Stream stream, WorkspaceView workspace) {
  convolver.state_->set_filter(filter, spectrum, stream, workspace);
  convolver.state_->execute(signal, spectrum, output, stream, workspace);
}

const Convolution& Convolver::convolution() const { return state_->convolution; }

Device Convolver::device() const { return state_->device; }

std::size_t Convolver::workspace_bytes() const { return state_->workspace.bytes(); }

std::size_t detail::spectrum_bytes(const Convolver& convolver) {
  return convolver.state_->engine ? convolver.state_->engine->spectrum_bytes() : 0;
}

std::string Convolver::describe() const {
  using detail::shape_text;
  const auto other_type = [&](const detail::Operand& array) {
    return array.type == state_->signal.type ? "" : detail::concat(detail::name_of(array.type), " ");
  };
  return detail::concat(detail::name_of(state_->signal.type), " signal ", shape_text(convolution().signal), " and ",
                        other_type(state_->filter), "filter ", shape_text(convolution().filter), " to ",
                        other_type(state_->output), shape_text(output_shape(convolution())), ", on ", device().name(),
                        "\n", state_->engine ? state_->engine->describe() : "nothing to compute\n",
                        "workspace: ", workspace_bytes(), " bytes\n");
}

std::ostream& operator<<(std::ostream& stream, const Convolver& convolver) { return stream << convolver.describe(); }

}  // namespace texfft
