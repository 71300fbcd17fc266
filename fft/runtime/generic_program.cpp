#include <texfft/fft/runtime/generic_program.hpp>

#include <algorithm>

#include <texfft/fft/planner/passes/target.hpp>

namespace texfft::detail {
namespace {

constexpr Index kTileBytes = 32 << 10;
constexpr Index kMostLines = 256;
constexpr int kThreadPoints = 4;
/// Of the tiles of one launch that lie in global memory.
constexpr Index kOutsideBytes = Index{64} << 20;

int threads_of(const AnyPass& pass) {
  return std::min(round_up(ceil_div(pass.room, kThreadPoints), kWarpThreads), kGenericThreads);
}

std::vector<RootRow> constant_rows() {
  std::vector<RootRow> rows;
  for (int order = 1; order <= kMostConstantOrder; ++order) rows.push_back({constants_row(order), order, 1, order});
  return rows;
}

}  // namespace

GenericProgram::GenericProgram(std::vector<std::vector<GenericLeg>> launches, const Schedule& schedule, int gpu)
    : limits_(limits_of(gpu)),
      point_bytes_(static_cast<int>(ElementType{schedule.precision, Domain::complex}.bytes())),
      launches_(std::move(launches)),
      kernel_(Kernel::load(generic_source("generic", schedule.precision), gpu)),
      constants_(root_table(constant_rows(), Storage::global, schedule.precision, gpu)),
      scratch_(ScratchPool::get(gpu, ScratchPool::Purpose::generic_kernel)) {
  for (std::vector<GenericLeg>& legs : launches_) {
    for (GenericLeg& leg : legs) {
      for (GenericPass& pass : leg.passes) fit(pass, leg.most_sets * pass.set_places);
    }
  }
}

// Columns want a sector or two of lines, and a small problem wants a few blocks on every multiprocessor.
void GenericProgram::fit(GenericPass& pass, Index places) const {
  AnyPass& data = pass.data;
  const Index step = data.order.count > 1 ? 2 : 1;
  const Index least = data.load.across || data.store.across ? std::max(2 * kSectorBytes / point_bytes_, step) : step;
  const Index most = std::min({kTileBytes / point_bytes_ / std::max(pass.line_points - 1, 1), kMostLines,
                               places / limits_.multiprocessors / 2});
  for (Index lines = std::min(std::max(most, least), places) / step * step;; lines = round_up(lines / 2, step)) {
    data.lines = FastDivisor::of(lines);
    data.room = static_cast<int>(round_up(lines * pass.line_points * 17 / 16 + 1, 2));
    data.aside_bytes = static_cast<int>(round_up(lines * pass.line_aside_bytes, 16));
    if (lines == step || outside_bytes(data) == 0) break;
  }
  for (AnyPort* port : {&data.load, &data.store}) {
    const Index neighbours = port->across ? 1 : kSectorBytes / point_bytes_;
    port->strands = FastDivisor::of(std::max<Index>(threads_of(data) / data.lines.divisor, neighbours));
  }
}

Index GenericProgram::outside_bytes(const AnyPass& pass) const {
  const Index tile = pass.tile_bytes(point_bytes_);
  if (pass.header_bytes() + tile <= limits_.shared_bytes_per_block) return 0;
  return std::clamp<Index>(kOutsideBytes / tile, 1, Index{2} * limits_.multiprocessors) * tile;
}

bool GenericProgram::has_room_for(Grid grid) const {
  grid.threads = kGenericThreads;
  return kernel_->can_launch(grid);
}

// Units that pass through a ring take turns with it.
void GenericProgram::run(std::size_t number, const Launch& launch, ConvArguments arguments, Stream stream) const {
  const Index together = launch.pace.ring_groups > 0 ? launch.pace.ring_groups * launch.pace.group_units : launch.units;
  for (Index unit = 0; unit < launch.units; unit += together) {
    for (const GenericLeg& leg : launches_[number])
      run(leg, unit * leg.unit_sets, std::min(unit + together, launch.units) * leg.unit_sets, arguments, stream);
  }
}

void GenericProgram::run(const GenericLeg& leg, Index first_set, Index end_set, ConvArguments& arguments,
                         Stream stream) const {
  const auto run_in = [&](void* scratch) {
    arguments.array(Slot::on_chip) = scratch;
    for (Index set = first_set; set < end_set; set += leg.most_sets) {
      for (const GenericPass& pass : leg.passes) {
        const AnyPass& data = pass.data;
        const Index tile_bytes = data.tile_bytes(point_bytes_);
        const Index outside = outside_bytes(data);
        const Index places = std::min(leg.most_sets, end_set - set) * pass.set_places;
        const Index tiles = ceil_div(places, data.lines.divisor);
        const AnyShare share = {
            set * pass.set_places,        set * pass.set_places + places,
            static_cast<unsigned>(tiles), pass.binary ? arguments.table.texture : arguments.roots.texture,
            constants_->handle().memory,  outside > 0 ? static_cast<char*>(scratch) + leg.scratch_bytes : nullptr};
        const Grid grid = {outside > 0 ? std::min(tiles, outside / tile_bytes) : tiles, threads_of(data),
                           data.header_bytes() + (outside > 0 ? 0 : tile_bytes)};
        kernel_->launch(grid, stream, arguments, data, share);
      }
    }
  };
  Index bytes = leg.scratch_bytes;
  for (const GenericPass& pass : leg.passes) bytes = std::max(bytes, leg.scratch_bytes + outside_bytes(pass.data));
  bytes > 0 ? scratch_->use(bytes, stream, run_in) : run_in(nullptr);
}

}  // namespace texfft::detail
