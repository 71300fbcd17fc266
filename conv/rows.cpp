#include <texfft/conv/rows.hpp>

#include <algorithm>

#include <texfft/core/transfers.hpp>
#include <texfft/core/workspace.hpp>

namespace texfft::detail {
namespace {

ByteBlock block_of(const Rows& matrix, Index first, Index count) {
  const auto size = static_cast<Index>(matrix.type.bytes());
  return {static_cast<std::byte*>(matrix.data) + first * size, matrix.device.ordinal(), count * size, matrix.rows,
          matrix.columns * size};
}

}  // namespace

Rows Rows::allocate(Device device, const Shape& shape, ElementType type) {
  const std::shared_ptr<void> memory = allocate_on(device, element_count(shape) * type.bytes());
  return {device, type, element_count(shape) / shape.back(), shape.back(), memory.get(), memory};
}

void Rows::clear(Stream stream) const {
  const ByteBlock all = block_of(*this, 0, columns);
  if (device.is_gpu()) return check(cudaMemsetAsync(data, 0, all.bytes(), stream), "clearing a signal's window");
  std::fill_n(all.address, all.bytes(), std::byte{0});
}

void Rows::copy(Index at, const Rows& source, Index first, Index count, Stream stream) const {
  if (rows == 0 || count == 0) return;
  const ByteBlock to = block_of(*this, at, count);
  const ByteBlock from = block_of(source, first, count);
  if (device.is_gpu()) return enqueue_copy(to, from, stream);
  for (Index row = 0; row < rows; ++row)
    std::copy_n(from.address + row * from.pitch, from.width, to.address + row * to.pitch);
}

void Rows::rearrange(const Shape& sources, Stream stream) const {
  const auto copy_and_wait = [&](const Rows& target, const Rows& source) {
    target.copy(0, source, 0, columns, stream);
    if (device.is_gpu()) check(cudaStreamSynchronize(stream), "waiting for a piece of a signal");
  };
  const Rows before = allocate(Device::cpu(), {rows, columns}, type);
  const Rows after = allocate(Device::cpu(), {rows, columns}, type);
  copy_and_wait(like(before.data, columns), *this);
  after.clear(stream);
  for (Index c = 0; c < std::ssize(sources); ++c) {
    if (sources[c] >= 0) after.copy(c, before, sources[c], 1, stream);
  }
  copy_and_wait(*this, like(after.data, columns));
}

}  // namespace texfft::detail
