#include <texfft/fft/runtime/program.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/prebuilt.hpp>
#include <texfft/core/side_by_side.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/methods/source_tuning.hpp>
#include <texfft/fft/runtime/generic_program.hpp>
#include <texfft/fft/runtime/prime_tables.hpp>
#include <texfft/fft/runtime/saved_tuning.hpp>

namespace texfft::detail {

Target target_for(Precision precision, const Options& options, const Limits& limits) {
  Target target = {.limits = limits, .precision = precision, .fetch = options.fetch};
  target.tuning =
      tuning_for_source(options.tuning.empty() ? saved_tuning(limits) : read_tuning(options.tuning), options.twiddles);
  target.limits.slowness = target.tuning.slowness.value_or(limits.slowness);
  if (const Source source = find_source(options.twiddles); !source.only_binary.empty()) {
    target.only_binary =
        concat("twiddle source '", source.name, "' needs Bluestein's chirp here: ", source.only_binary);
  }
  return target;
}

Target target_on_device(Precision precision, const Options& options, std::shared_ptr<const void>& source) {
  const int gpu = options.device.ordinal();
  Target target = target_for(precision, options, limits_of(gpu));
  const TableRoom room = Table::room_of(find_source(options.twiddles), precision, gpu);
  target.twiddle_stages = room.stages;
  target.table_shared_bytes = room.shared_bytes;
  source = room.builder;
  return target;
}

// A dependent launch whose kernel divides L1 and shared memory otherwise than the one before it must wait for an idle
// multiprocessor, and the first few then take all the blocks that fit. That measured up to 2.9 times as slow. Asking
// for more shared memory leaves each room for its share alone. Where many are idle anyway, doing so measured up to 10%
// slower.
Grid as_dependent(Grid grid, const Grid& before, const Limits& limits) {
  grid.dependent = true;
  if (grid.cluster_blocks > 1 || 4 * before.blocks < Index{3} * limits.multiprocessors) return grid;
  const Index share = ceil_div(grid.blocks, limits.multiprocessors);
  const Index room = std::min(limits.shared_bytes_per_multiprocessor / share, limits.shared_bytes_per_block * 3 / 4);
  grid.shared_bytes =
      std::max(grid.shared_bytes, room / kCacheLineBytes * kCacheLineBytes - limits.reserved_shared_bytes);
  return grid;
}

Program::Program(Schedule schedule, const Options& options)
    : context_(Context::of(options.device.ordinal())),
      gpu_(context_.gpu()),
      source_(find_source(options.twiddles)),
      schedule_(std::move(schedule)),
      table_(Table::get(source_, schedule_.precision, schedule_.table_stages, gpu_)) {
  const Limits& limits = limits_of(gpu_);
  const Index available = limits.shared_bytes_per_block;
  for (const Launch& launch : schedule_.launches) {
    Grid grid = launch.grid;
    grid.shared_bytes += table_->shared_bytes();
    if (grid.shared_bytes > available) {
      throw Unsupported(concat("twiddle source '", source_.name, "' cannot serve this size: its table takes ",
                               table_->shared_bytes(), " bytes of shared memory and the transform ",
                               launch.grid.shared_bytes, ", but a block has ", available));
    }
    if (limits.planned_architecture >= 90 && !loaded_.empty() && !launch.trails())
      grid = as_dependent(grid, loaded_.back().grid, limits);
    loaded_.push_back({grid, render(schedule_, launch, source_)});
  }
  // NVRTC takes far longer over the generic kernel than over a tuned one.
  const bool wants_generic = options.kernels == Kernels::generic ||
                             (options.kernels == Kernels::background && has_prebuilt_kernels(limits.architecture));
  if (wants_generic && source_.name == Options{}.twiddles && has_generic_form(schedule_))
    start_on_generic_kernels(options.kernels);
  for (std::size_t i = 0; i < loaded_.size(); ++i) build_tables(schedule_.launches[i], loaded_[i]);
  if (const int cluster = generic_ ? 0 : load_kernels(); cluster > 0) throw NoRoomForCluster(cluster);
}

Program::~Program() = default;

// The schedule decides the bits, so its clusters are judged now, and alike whatever the cache holds.
void Program::start_on_generic_kernels(Kernels kernels) {
  std::vector<std::vector<GenericLeg>> launches;
  std::vector<KernelSource> sources;
  Index bytes = 0;
  for (std::size_t i = 0; i < loaded_.size(); ++i) {
    auto legs = generic_legs(schedule_.launches[i], loaded_[i].rendered.tables);
    if (!legs) return;
    launches.push_back(std::move(*legs));
    sources.push_back(loaded_[i].rendered.kernel);
    bytes = std::max(bytes, schedule_.launches[i].bytes());
  }
  generic_ = std::make_unique<GenericProgram>(std::move(launches), schedule_, gpu_);
  for (const Launch& launch : schedule_.launches) {
    if (!generic_->has_room_for(launch.grid)) throw NoRoomForCluster(launch.grid.cluster_blocks);
  }
  late_.emplace(kernels, sources, gpu_, bytes, [this] { return load_kernels() == 0; });
}

// They compile side by side.
int Program::load_kernels() {
  std::vector<std::shared_ptr<const Kernel>> kernels(loaded_.size());
  side_by_side(kernels.size(), kernels.size(), [&](std::size_t i) {
    const ContextGuard guard(context_);
    const RelaxedCapture relaxed;
    kernels[i] = table_->load_reader(loaded_[i].rendered.kernel);
  });
  kernels_ = std::move(kernels);
  for (std::size_t i = 0; i < loaded_.size(); ++i) {
    if (!kernels_[i]->can_launch(loaded_[i].grid)) return loaded_[i].grid.cluster_blocks;
  }
  return 0;
}

void Program::build_tables(const Launch& launch, Loaded& loaded) const {
  const Precision precision = schedule_.precision;
  const auto& [own_roots, phases, rader] = loaded.rendered.tables;
  if (!own_roots.rows().empty() && table_->storage() != Storage::none)
    loaded.roots = root_table(own_roots.rows(), table_->storage(), precision, gpu_);
  const auto array_of = [&](const std::vector<RootRow>& rows) {
    const auto table = root_table(rows, Storage::global, precision, gpu_);
    return std::shared_ptr<const void>(table, table->handle().memory);
  };
  if (!phases.rows().empty()) loaded.arrays[Slot::phases] = array_of(phases.rows());
  if (!rader.empty()) loaded.arrays[Slot::rader] = rader_table(rader, precision, gpu_);
  for (const auto& [slot, contents] : launch.tables) {
    const auto* row = std::get_if<RootRow>(&contents);
    loaded.arrays[slot] = row ? array_of({*row}) : chirp_table(std::get<ChirpSpectrum>(contents), precision, gpu_);
  }
}

void Program::run(Arguments& arguments, void* workspace, Stream stream) const {
  for (const auto& [slot, bytes] : schedule_.regions) {
    arguments.array(slot) = static_cast<std::byte*>(workspace) + schedule_.region_start(slot);
  }
  arguments.array(Slot::interim) = arguments.array(Slot::output);
  arguments.table = table_->handle();
  const bool tuned = !late_ || late_->serve(stream);

  for (std::size_t i = 0; i < loaded_.size(); ++i) {
    const Launch& launch = schedule_.launches[i];
    const Loaded& loaded = loaded_[i];
    arguments.roots = loaded.roots ? loaded.roots->handle() : TableHandle{};
    arguments.units = launch.units;
    arguments.lag_tiles = launch.pace.lag_tiles;
    arguments.chirp_length = static_cast<int>(launch.chirp_length);
    std::ranges::copy(loaded.rendered.values, arguments.values);
    std::ranges::copy(loaded.rendered.divisors, arguments.divisors);
    for (const auto& [slot, array] : loaded.arrays) arguments.array(slot) = const_cast<void*>(array.get());
    if (!tuned) {
      const bool tiled = schedule_.arguments_type == "ConvArguments";
      generic_->run(
          i, launch,
          tiled ? static_cast<ConvArguments&>(arguments) : ConvArguments{static_cast<PortArguments&>(arguments)},
          stream);
      continue;
    }
    if (launch.trails()) {
      check(cudaMemsetAsync(arguments.array(Slot::counters), 0, launch.pace.counters * sizeof(unsigned), stream),
            "clearing counters");
    }
    kernels_[i]->launch(loaded.grid, stream, arguments);
  }
}

Index Program::root_bytes() const {
  Index bytes = 0;
  for (const Loaded& loaded : loaded_) bytes += loaded.roots ? loaded.roots->bytes() : 0;
  return bytes;
}

Resources Program::resources() const {
  Resources most;
  for (const auto& kernel : kernels_) {
    most.registers = std::max(most.registers, kernel->resources().registers);
    most.local_bytes = std::max(most.local_bytes, kernel->resources().local_bytes);
  }
  return most;
}

std::string Program::describe_tables() const {
  return concat("twiddles: ", source_.name, ", ", table_->bytes() + root_bytes(), " bytes\n");
}

}  // namespace texfft::detail
