#pragma once

#include <cstddef>
#include <vector>

#include <texfft/core/cuda.hpp>
#include <texfft/core/device.hpp>
#include <texfft/core/types.hpp>

namespace texfft::detail {

/// A dense matrix on the CPU or a GPU, moved by whole columns. On a GPU, that GPU must be current, and operations are
/// enqueued on the stream.
class Rows {
 public:
  /// Uninitialised.
  Rows(Device device, Index rows, Index columns, ElementType type);

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }

  void clear(Stream stream) const;

  /// `count` columns, from column `first` of a matrix of `width` with as many rows, to column `at`.
  void copy_in(Index at, const void* source, Index width, Index first, Index count, Stream stream) const;
  /// The first `count` columns to column `at` of a matrix of `width`.
  void copy_out(void* target, Index width, Index at, Index count, Stream stream) const;

  /// Column c becomes what column `sources[c]` was, or zeros where that is negative or beyond the list. It goes
  /// through the host, and waits for the stream.
  void rearrange(const Shape& sources, Stream stream) const;

 private:
  void copy(void* target, Index target_width, const void* source, Index source_width, Index count, Stream stream) const;
  void wait(Stream stream) const;

  ElementType type_;
  Index rows_;
  Index columns_;
  Index element_bytes_;
  bool on_gpu_;
  std::shared_ptr<void> memory_;
  std::byte* data_;
};

}  // namespace texfft::detail
