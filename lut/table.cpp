#include <texfft/lut/table.hpp>

#include <algorithm>
#include <chrono>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/core/shared_pool.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {

/// A source's `build_table` kernel, and what it says of the source.
struct TableBuilder {
  TableBuilder(const KernelSource& source, int gpu) : kernel(Kernel::load(source, gpu)) {
    const DeviceBuffer answer = allocate(gpu, sizeof(SourceFacts));
    run_now(gpu, "describing a twiddle source",
            [&](Stream stream) { kernel->launch({}, stream, answer.get(), Extent{0, 0}, Index{0}); });
    copy_now(gpu, &facts, answer.get(), sizeof(SourceFacts));
  }

  std::shared_ptr<const Kernel> kernel;
  SourceFacts facts{};
};

namespace {

/// Why this GPU cannot hold the table; empty if it can.
std::string obstacle(const SourceFacts& facts, Extent extent, const Limits& limits) {
  const Storage storage = facts.storage;
  if (facts.refusal[0] != '\0' || storage == Storage::none) return facts.refusal;
  if (extent.width < 1 || extent.height < 1) return concat("its table is ", extent.width, " by ", extent.height);
  const Index entries = Index{extent.width} * extent.height;
  const Index bytes = entries * facts.entry_bytes;
  if (storage == Storage::constant && bytes > kConstantBytes) {
    return concat("its table takes ", bytes, " bytes, and constant memory holds ", kConstantBytes);
  }
  if (storage == Storage::shared && bytes > limits.shared_bytes_per_block) {
    return concat("its table takes ", bytes, " bytes, and shared memory holds ", limits.shared_bytes_per_block);
  }
  if (storage == Storage::texture1d && entries > limits.texture1d_width) {
    return concat("its table has ", entries, " entries, and a 1D texture holds ", limits.texture1d_width);
  }
  if (is_texture2d(storage) && (extent.width > limits.texture2d_width || extent.height > limits.texture2d_height)) {
    return concat("its table is ", extent.width, " by ", extent.height, ", and a 2D texture is at most ",
                  limits.texture2d_width, " by ", limits.texture2d_height);
  }
  const int widest_texel = storage == Storage::texture2d_filtered ? 8 : 16;
  if (is_texture(storage) &&
      (!is_power_of_two(facts.entry_bytes) || facts.entry_bytes < 4 || facts.entry_bytes > widest_texel)) {
    return concat("its texture cannot hold entries of ", facts.entry_bytes, " bytes");
  }
  return {};
}

Index shared_bytes_of(const SourceFacts& facts, Extent extent) {
  return facts.storage == Storage::shared ? round_up(Index{extent.width} * extent.height * facts.entry_bytes, 128) : 0;
}

std::shared_ptr<const TableBuilder> builder_of(const Source& source, Precision precision, int gpu) {
  const KernelSource kernel = table_builder(source, precision);
  return shared_on<TableBuilder>(gpu, fingerprint(kernel, limits_of(gpu).architecture),
                                 [&] { return std::make_shared<TableBuilder>(kernel, gpu); });
}

}  // namespace

TableRoom Table::room_of(const Source& source, Precision precision, int gpu) {
  TableRoom room = {.stages = kTwiddleStages, .builder = builder_of(source, precision, gpu)};
  const SourceFacts& facts = room.builder->facts;
  Limits limits = limits_of(gpu);
  limits.shared_bytes_per_block /= 3;  // the rest is for the largest tile
  while (room.stages > 0 && !obstacle(facts, facts.extents[room.stages], limits).empty()) --room.stages;
  for (const Extent extent : facts.extents) room.shared_bytes.push_back(shared_bytes_of(facts, extent));
  return room;
}

std::shared_ptr<const Table> Table::get(const Source& source, Precision precision, int stages, int gpu) {
  const auto builder = builder_of(source, precision, gpu);
  const Extent extent = builder->facts.extents[std::max(stages, 1)];
  if (const std::string why = obstacle(builder->facts, extent, limits_of(gpu)); !why.empty()) {
    throw Unsupported(concat("twiddle source '", source.name, "' cannot serve 2^", stages, " points in ",
                             name_of(precision), ": ", why));
  }
  // A table holds its builder, so that address stands for the source while the table lives.
  return shared_on<Table>(gpu, concat(builder.get(), " ", extent.width, " ", extent.height),
                          [&] { return std::make_shared<Table>(builder, extent, gpu); });
}

Table::Table(std::shared_ptr<const TableBuilder> builder, Extent extent, int gpu)
    : builder_(std::move(builder)), gpu_(gpu), extent_(extent) {
  const SourceFacts& facts = builder_->facts;
  if (facts.storage == Storage::none) return;
  const auto start = std::chrono::steady_clock::now();
  const Grid grid = {.blocks = ceil_div(Index{extent.width} * extent.height, kTableThreads), .threads = kTableThreads};
  build(gpu, facts.storage, extent, facts.entry_bytes, [&](void* entries, Index pitch, Stream stream) {
    builder_->kernel->launch(grid, stream, entries, extent, pitch);
  });
  build_milliseconds_ = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

std::shared_ptr<const Kernel> Table::load_reader(const KernelSource& source) const {
  std::shared_ptr<const Kernel> kernel = Kernel::load(source, gpu_);
  // A kernel that is shared, and perhaps running, gets the same bytes again.
  if (builder_->facts.storage == Storage::constant) {
    copy_now(gpu_, kernel->variable("texfft_constant_bank"), handle().memory, bytes());
  }
  return kernel;
}

Storage Table::storage() const { return builder_->facts.storage; }

Index Table::shared_bytes() const { return shared_bytes_of(builder_->facts, extent_); }

std::shared_ptr<const TableMemory> root_table(const std::vector<RootRow>& rows, Storage storage, Precision precision,
                                              int gpu) {
  Shape key = {static_cast<int>(storage), static_cast<int>(precision)};
  for (const RootRow& row : rows)
    key.insert(key.end(), {row.first, row.count, row.step, row.order, row.squared ? 1 : 0});
  return shared_on<TableMemory>(gpu, {reinterpret_cast<const char*>(key.data()), key.size() * sizeof(Index)}, [&] {
    const auto fill =
        Kernel::load({{"texfft/lut/device/kernels.cuh"}, concat("fill_rows<", real_type(precision), ">")}, gpu);
    const Index count = rows.back().first + rows.back().count;
    const Index width = is_texture2d(storage) ? std::min<Index>(count, kTwiddleColumns) : count;
    const Extent extent = {static_cast<int>(width), static_cast<int>(ceil_div(count, width))};
    const DeviceBuffer listed = upload(gpu, rows.data(), rows.size() * sizeof(RootRow));
    const auto entry_bytes = static_cast<int>(ElementType{precision, Domain::complex}.bytes());
    auto table = std::make_shared<TableMemory>();
    table->build(gpu, storage, extent, entry_bytes, [&](void* entries, Index /*pitch*/, Stream stream) {
      fill->launch({.blocks = ceil_div(count, kTableThreads), .threads = kTableThreads}, stream, entries, listed.get(),
                   static_cast<int>(rows.size()));
    });
    return table;
  });
}

KernelSource table_builder(const Source& source, Precision precision) {
  return source.added_to({{"texfft/lut/device/kernels.cuh"}, concat("build_table<", source.type(precision), ">")});
}

std::string twiddles_type(const Source& source, Precision precision, int stages) {
  return concat("Twiddles<", source.type(precision), ", ", std::max(stages, 1), ">");
}

}  // namespace texfft::detail
