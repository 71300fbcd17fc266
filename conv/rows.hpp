#pragma once

#include <algorithm>

#include <texfft/core/transfers.hpp>
#include <texfft/core/workspace.hpp>
#include <texfft/fft/graph/operand.hpp>

namespace texfft::detail {

/// A dense matrix on the CPU or a GPU, moved by whole columns. On a GPU, that GPU must be current, and operations are
/// enqueued on the stream.
struct Rows {
  Device device;
  ElementType type;
  Index rows;
  Index columns;
  void* data;
  std::shared_ptr<void> owner;

  /// Uninitialised. The last axis of `shape` makes the columns.
  static Rows allocate(Device device, const Shape& shape, ElementType type) {
    const std::shared_ptr<void> memory = allocate_on(device, element_count(shape) * type.bytes());
    return {device, type, element_count(shape) / shape.back(), shape.back(), memory.get(), memory};
  }

  /// Someone else's matrix, with as many rows.
  [[nodiscard]] Rows like(const void* address, Index width) const {
    return {device, type, rows, width, const_cast<void*>(address)};
  }

  [[nodiscard]] Operand operand(std::string_view role) const {
    return {role, type, {0, element_count({rows, columns}, role)}};
  }

  [[nodiscard]] ByteBlock block(Index first, Index count) const {
    const auto size = static_cast<Index>(type.bytes());
    return {static_cast<std::byte*>(data) + first * size, device.ordinal(), count * size, rows, columns * size};
  }

  void clear(Stream stream) const {
    const ByteBlock all = block(0, columns);
    if (device.is_gpu()) return check(cudaMemsetAsync(data, 0, all.bytes(), stream), "clearing a signal's window");
    std::fill_n(all.address, all.bytes(), std::byte{0});
  }

  /// `count` columns, from column `first` of `source` to column `at`.
  void copy(Index at, const Rows& source, Index first, Index count, Stream stream) const {
    if (rows == 0 || count == 0) return;
    const ByteBlock to = block(at, count);
    const ByteBlock from = source.block(first, count);
    if (device.is_gpu()) return enqueue_copy(to, from, stream);
    for (Index row = 0; row < rows; ++row)
      std::copy_n(from.address + row * from.pitch, from.width, to.address + row * to.pitch);
  }

  /// Column c becomes what column `sources[c]` was, or zeros where that is negative or beyond the list. It goes
  /// through the host, and waits for the stream.
  void rearrange(const Shape& sources, Stream stream) const {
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
};

}  // namespace texfft::detail
