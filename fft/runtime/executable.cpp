#include <texfft/fft/runtime/executable.hpp>

#include <algorithm>

#include <texfft/core/background.hpp>
#include <texfft/core/driver.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/side_by_side.hpp>
#include <texfft/core/text.hpp>
#include <texfft/core/transfers.hpp>
#include <texfft/fft/runtime/program.hpp>
#include <texfft/lut/catalogue.hpp>

namespace texfft::detail {
namespace {

constexpr int kMaxThreads = 1024;
constexpr ElementType kBytes = {Precision::f32, Domain::real, ElementFormat::i8};

/// Only the hook knows how far its array reaches, so the first byte stands for it.
Operand hook_array() { return {"array of a hook", kBytes, {0, 1}}; }

void refuse_what_needs_a_gpu(const Graph& graph, const Options& options) {
  if (!find_source(options.twiddles).exact) {
    throw Unsupported(concat("twiddle source '", options.twiddles,
                             "' needs a GPU: the CPU engine reads a table of exactly rounded values, and this source "
                             "has values of its own"));
  }
  for (const Node& node : graph.nodes) {
    if (const auto* code = std::get_if<UserCode>(&node.action)) {
      throw Unsupported(concat("the hook ", code->function, " needs a GPU: the CPU engine runs no code of the user's"));
    }
  }
}

std::size_t aligned(std::size_t bytes) { return round_up(bytes, kRegionAlignment); }

}  // namespace

Options resolved(Options options) {
  if (options.threads < 0 || options.threads > kMaxThreads) {
    throw InvalidArgument(concat(options.threads, " threads were asked for, but 0 to ", kMaxThreads, " are allowed"));
  }
  options.device = options.device.resolved();
  options.kernels = resolved(options.kernels, Kernels::tuned);
  return options;
}

Executable::Executable(Graph graph, const Options& options, const Scheduler& scheduler)
    : graph_(std::move(graph)), options_(resolved(options)) {
  const Planning planning(device());
  given_ = std::ranges::count_if(graph_.operands, [](const Operand& operand) { return operand.use < Use::kept; });
  load(scheduler);
  for (const Operand& operand : graph_.operands) {
    const bool uploads = operand.elements && device().is_gpu();
    constants_.push_back(uploads ? upload(device().ordinal(), operand.elements.get(), operand.bytes().end)
                                 : operand.elements);
  }
  std::size_t most = 0;
  for (std::size_t i = 0; i < loaded_.size(); ++i) {
    const Engine& engine = *loaded_[i].engine;
    const int factors = routine_.sections[i].arrays.factors.operand;
    const bool keeps = factors >= 0 && graph_.operands[factors].use == Use::kept;
    if (keeps) loaded_[i].spectrum = allocate_on(device(), engine.spectrum_bytes());
    most = std::max(most, (keeps ? 0 : aligned(engine.spectrum_bytes())) + engine.workspace_bytes());
  }
  kept_arrays_ = allocate_on(device(), routine_.kept_bytes);
  workspace_.emplace(device(), routine_.array_bytes + most, options.workspace);
}

/// It plans again, with smaller clusters, while the GPU has no room for those that were asked for.
void Executable::load(const Scheduler& scheduler) {
  std::optional<Target> gpu;
  std::shared_ptr<const void> source;  // stays loaded meanwhile
  if (device().is_gpu()) gpu = target_on_device(graph_.precision, options_, source);
  while (true) {
    loaded_.clear();
    routine_ = plan(graph_, gpu, scheduler);
    if (!gpu && !routine_.sections.empty()) refuse_what_needs_a_gpu(graph_, options_);
    try {
      return make_engines();
    } catch (const NoRoomForCluster& cluster) {
      gpu->limits.cluster_blocks = cluster.blocks / 2;
    }
  }
}

/// The many sections of a whole program compile side by side.
void Executable::make_engines() {
  loaded_.resize(routine_.sections.size());
  side_by_side(loaded_.size(), graph_.of_expressions && device().is_gpu() ? loaded_.size() : 1, [&](std::size_t i) {
    const Section& section = routine_.sections[i];
    if (device().is_gpu()) {
      const DeviceGuard current(context_);
      const RelaxedCapture relaxed;
      loaded_[i].engine = make_gpu_engine(section, options_);
    } else {
      loaded_[i].engine = std::visit([&](const auto& work) { return make_cpu_engine(work, options_); }, section.work);
    }
  });
}

void Executable::check_outside(const Operand& operand, const void* address, WorkspaceView workspace) const {
  if (workspace.address == nullptr) return;
  const auto used = static_cast<Index>(std::min(workspace.bytes, workspace_bytes()));
  check_apart(operand, address, {"workspace", kBytes, {0, used}}, workspace.address);
}

void Executable::check(Arrays arrays, const Invocation& invocation) const {
  const std::vector<Operand>& operands = graph_.operands;
  for (std::size_t i = 0; i < given_; ++i) operands[i].check(arrays[i], device(), invocation.stream);
  if (loaded_.empty()) return;

  // `own` is the array's place among the operands, if it has one.
  const auto check_others_write_elsewhere = [&](const Operand& array, const void* address, std::size_t own) {
    check_outside(array, address, invocation.workspace);
    for (std::size_t i = 0; i < given_; ++i) {
      if (i == own || operands[i].use != Use::written) continue;
      if (own != 0 || i != 1 || address != arrays[1].address || graph_.of_expressions) {
        check_apart(array, address, operands[i], arrays[i].address);
      } else if (!graph_.in_place) {
        throw InvalidArgument(
            concat("the ", array.role, " overlaps the ", operands[1].role,
                   ": the output is the input, which only a Problem with Placement::in_place allows"));
      }
    }
  };
  for (std::size_t i = 0; i < given_; ++i) check_others_write_elsewhere(operands[i], arrays[i].address, i);
  if (invocation.hooks == nullptr) return;
  for (const void* array : invocation.hooks->arrays) {
    if (array == nullptr) continue;
    hook_array().check(array, device(), invocation.stream);
    check_others_write_elsewhere(hook_array(), array, given_);
  }
}

const void* Executable::address_of(Binding array, Arrays arrays, void* workspace) const {
  if (array.kept) return static_cast<std::byte*>(kept_arrays_.get()) + array.offset;
  if (array.operand < 0) return array.offset < 0 ? nullptr : static_cast<std::byte*>(workspace) + array.offset;
  return std::cmp_less(array.operand, std::min(given_, arrays.size())) ? arrays[array.operand].address
                                                                       : constants_[array.operand].get();
}

Call Executable::call_of(std::size_t number, Arrays arrays, const Invocation& invocation, void* workspace) const {
  const Section& section = routine_.sections[number];
  const auto& [engine, kept_spectrum] = loaded_[number];
  const auto address_of = [&](Binding array) { return this->address_of(array, arrays, workspace); };
  std::byte* own = static_cast<std::byte*>(workspace) + routine_.array_bytes;
  const Direction direction = section.direction.value_or(invocation.direction);
  Call call = {.input = address_of(section.arrays.input),
               .output = const_cast<void*>(address_of(section.arrays.output)),
               .workspace = kept_spectrum ? own : own + aligned(engine->spectrum_bytes()),
               .stream = invocation.stream,
               .direction = direction,
               .scale = section.scales[static_cast<int>(direction)],
               .values = section.values,
               .spectrum = kept_spectrum ? kept_spectrum.get() : own,
               .operands = arrays};
  call.values.multiplier = address_of(section.arrays.factors);
  call.values.framing.window = address_of(section.arrays.window);
  call.values.framing.trends = call.values.framing.weights = address_of(section.arrays.per_frame);
  if (invocation.shards != nullptr) call.values.shards = *invocation.shards;
  if (invocation.hooks != nullptr) {
    static_assert(std::tuple_size_v<decltype(invocation.hooks->arrays)> == kHookArguments);
    std::ranges::copy(invocation.hooks->arrays, call.values.hook_arrays);
    std::ranges::copy(invocation.hooks->scalars, call.values.hook_scalars);
  }
  return call;
}

void Executable::run(Arrays arrays, const Invocation& invocation) const {
  const DeviceGuard current(context_);
  check(arrays, invocation);
  workspace_->use(invocation.workspace, invocation.stream,
                  [&](void* workspace) { run_sections(arrays, invocation, workspace); });
}

void Executable::run_unchecked(Arrays arrays, const Invocation& invocation) const {
  const DeviceGuard current(context_);
  run_sections(arrays, invocation, invocation.workspace.address);
}

void Executable::run_sections(Arrays arrays, const Invocation& invocation, void* workspace) const {
  for (std::size_t i = 0; i < loaded_.size(); ++i) {
    if (routine_.sections[i].arrays.output.kept) continue;
    Call call = call_of(i, arrays, invocation, workspace);
    std::array<FormulaWord, kMostFormulaWords> words;
    const auto resolved = [&](const PlannedWord& word) -> FormulaWord {
      if (word.array < 0) return word.constant;
      return {const_cast<char*>(static_cast<const char*>(address_of(routine_.arrays[word.array], arrays, workspace))) +
              word.shift};
    };
    call.words = {words.begin(), std::ranges::transform(routine_.sections[i].words, words.begin(), resolved).out};
    if (!loaded_[i].spectrum) loaded_[i].engine->transform_filter(call.values.multiplier, call);
    loaded_[i].engine->run(call);
  }
}

void Executable::keep(InputPointer elements, const Invocation& invocation) const {
  const DeviceGuard current(context_);
  kept().check(elements, device(), invocation.stream);
  check_outside(kept(), elements.address, invocation.workspace);
  workspace_->use(invocation.workspace, invocation.stream, [&](void* workspace) {
    for (std::size_t i = 0; i < loaded_.size(); ++i) {
      const Bindings& arrays = routine_.sections[i].arrays;
      Call call = call_of(i, {}, invocation, workspace);
      if (!arrays.input.kept) call.input = elements.address;
      if (arrays.output.kept) loaded_[i].engine->run(call);
      if (loaded_[i].spectrum) loaded_[i].engine->transform_filter(elements.address, call);
    }
  });
}

void Executable::keep_now(InputPointer elements) const {
  kept().check(elements, Device::cpu());
  if (loaded_.empty()) return;
  const Planning planning(device());
  const std::size_t lent = options_.workspace == WorkspaceOwner::caller ? workspace_bytes() : 0;
  const std::shared_ptr<void> scratch = allocate_on(device(), lent);
  if (!device().is_gpu()) return keep(elements, {.workspace = {scratch.get(), lent}});
  await_users_of(memory_of(elements.address));  // they may still be arriving on a default stream
  const DeviceBuffer copy = upload(device().ordinal(), elements.address, kept().bytes().end);
  run_now(device().ordinal(), "transforming the filter",
          [&](Stream stream) { keep(copy.get(), {stream, {scratch.get(), lent}}); });
}

std::size_t Executable::held_bytes() const {
  std::size_t bytes = routine_.kept_bytes;
  for (const Section& section : routine_.sections) {
    if (const auto* steps = std::get_if<Steps>(&section.work)) bytes += steps->chirp_bytes();
  }
  for (const auto& [engine, spectrum] : loaded_) {
    bytes += (engine->program() ? engine->program()->table().bytes() : 0) + (spectrum ? engine->spectrum_bytes() : 0);
  }
  for (const Operand& operand : graph_.operands) bytes += operand.elements ? operand.bytes().end : 0;
  return bytes;
}

std::string Executable::describe() const {
  std::string text = concat(graph_.title, ", on ", device().name(), "\n", routine_.describe());
  for (std::size_t i = 0; i < loaded_.size(); ++i) {
    const std::string own = routine_.sections[i].arrays.output.kept ? "" : loaded_[i].engine->describe();
    if (text.find(own) == std::string::npos) text += own;
  }
  return concat(text, "workspace: ", workspace_bytes(), " bytes\n");
}

}  // namespace texfft::detail
