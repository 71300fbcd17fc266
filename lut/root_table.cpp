#include <texfft/lut/root_table.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/core/shared_pool.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {

std::shared_ptr<const RootTable> RootTable::get(const std::vector<RootRow>& rows, Storage storage, Precision precision,
                                                int gpu) {
  static SharedPool<RootTable> tables;
  Shape key = {static_cast<Index>(Context::of(gpu).id()), static_cast<int>(storage), static_cast<int>(precision)};
  for (const RootRow& row : rows)
    key.insert(key.end(), {row.first, row.count, row.step, row.order, row.squared ? 1 : 0});
  return tables.get(std::string(reinterpret_cast<const char*>(key.data()), key.size() * sizeof(Index)),
                    [&] { return std::make_shared<RootTable>(rows, storage, precision, gpu); });
}

RootTable::RootTable(const std::vector<RootRow>& rows, Storage storage, Precision precision, int gpu)
    : fill_(Kernel::load({{"texfft/lut/device/kernels.cuh"}, concat("fill_rows<", real_type(precision), ">")}, gpu)) {
  const Index count = rows.back().first + rows.back().count;
  const Index width = is_texture2d(storage) ? std::min<Index>(count, kTwiddleColumns) : count;
  const Extent extent = {static_cast<int>(width), static_cast<int>(ceil_div(count, width))};
  const DeviceBuffer listed = upload(gpu, rows.data(), rows.size() * sizeof(RootRow));
  const auto entry_bytes = static_cast<int>(ElementType{precision, Domain::complex}.bytes());
  build(gpu, storage, extent, entry_bytes, [&](void* entries, Index /*pitch*/, Stream stream) {
    fill_->launch({.blocks = ceil_div(count, kTableThreads), .threads = kTableThreads}, stream, entries, listed.get(),
                  static_cast<int>(rows.size()));
  });
}

}  // namespace texfft::detail
