#pragma once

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
  static Rows allocate(Device device, const Shape& shape, ElementType type);
  /// Someone else's matrix, with as many rows.
  [[nodiscard]] Rows like(const void* address, Index width) const {
    return {device, type, rows, width, const_cast<void*>(address)};
  }

  [[nodiscard]] Operand operand(std::string_view role) const {
    return {role, type, {0, element_count({rows, columns}, role)}};
  }

  void clear(Stream stream) const;
  /// `count` columns, from column `first` of `source` to column `at`.
  void copy(Index at, const Rows& source, Index first, Index count, Stream stream) const;
  /// Column c becomes what column `sources[c]` was, or zeros where that is negative or beyond the list. It goes
  /// through the host, and waits for the stream.
  void rearrange(const Shape& sources, Stream stream) const;
};

}  // namespace texfft::detail
