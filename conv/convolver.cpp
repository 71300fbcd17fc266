#include <texfft/conv/convolver.hpp>

#include <ostream>

#include <texfft/conv/engine.hpp>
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
  if (!options.device.is_gpu()) return make_cpu_engine(geometry, options);
  const detail::DeviceGuard guard(options.device.ordinal());
  const detail::RelaxedCapture relaxed;
  return make_gpu_engine(geometry, options);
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
        signal(operand_of("signal", geometry.signal_type, convolution.signal)),
        filter(operand_of("filter", geometry.filter_type, convolution.filter)),
        output(operand_of("output", geometry.output_type, geometry.output_shape)),
        engine(make_engine(geometry, options)),
        workspace(device, engine ? engine->workspace_bytes() : 0, options.workspace) {}

  /// Transforms the first filter, and waits until that is done.
  void load_filter(const void* taps, const detail::Workspace& scratch) {
    if (!device.is_gpu()) return set_filter(taps, scratch, nullptr, {});
    const detail::DeviceGuard guard(device.ordinal());
    const detail::RelaxedCapture relaxed;
    const detail::DeviceBuffer staged = stage_filter(device.ordinal(), taps, filter.reach.end * filter.type.bytes());
    const detail::OwnedStream stream = detail::make_stream(device.ordinal());
    set_filter(staged.get(), scratch, stream.get(), {});
    detail::check(cudaStreamSynchronize(stream.get()), "transforming the filter");
  }

  void set_filter(const void* taps, const detail::Workspace& scratch, Stream stream, WorkspaceView lent) {
    scratch.use(lent, stream, [&](void* address) { engine->set_filter({taps, nullptr, address, stream}); });
  }

  Convolution convolution;
  Device device;
  detail::Operand signal;
  detail::Operand filter;
  detail::Operand output;
  std::unique_ptr<detail::ConvEngine> engine;
  detail::Workspace workspace;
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
  const detail::OnDevice current(device());
  state_->signal.check(signal, device());
  state_->output.check(output, device());
  if (!state_->engine) return;
  check_apart(state_->signal, signal.address, state_->output, output.address);
  state_->workspace.use(workspace, stream,
                        [&](void* scratch) { state_->engine->run({signal.address, output.address, scratch, stream}); });
}

void Convolver::set_filter(InputPointer filter, Stream stream, WorkspaceView workspace) {
  const detail::OnDevice current(device());
  state_->filter.check(filter, device());
  if (state_->engine) state_->set_filter(filter.address, state_->workspace, stream, workspace);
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
