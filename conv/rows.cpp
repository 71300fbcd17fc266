#include <texfft/conv/rows.hpp>

#include <algorithm>
#include <cstring>

#include <texfft/core/transfers.hpp>
#include <texfft/core/workspace.hpp>

namespace texfft::detail {

Rows::Rows(Device device, Index rows, Index columns, ElementType type)
    : type_(type),
      rows_(rows),
      columns_(columns),
      element_bytes_(static_cast<Index>(type.bytes())),
      on_gpu_(device.is_gpu()),
      memory_(allocate_on(device, rows * columns * element_bytes_)),
      data_(static_cast<std::byte*>(memory_.get())) {}

void Rows::clear(Stream stream) const {
  const Index bytes = rows_ * columns_ * element_bytes_;
  if (on_gpu_) return check(cudaMemsetAsync(data_, 0, bytes, stream), "clearing a signal's window");
  std::fill_n(data_, bytes, std::byte{0});
}

void Rows::copy_in(Index at, const void* source, Index width, Index first, Index count, Stream stream) const {
  if (rows_ == 0) return;
  copy(data_ + at * element_bytes_, columns_, static_cast<const std::byte*>(source) + first * element_bytes_, width,
       count, stream);
}

void Rows::copy_out(void* target, Index width, Index at, Index count, Stream stream) const {
  if (rows_ == 0) return;
  copy(static_cast<std::byte*>(target) + at * element_bytes_, width, data_, columns_, count, stream);
}

void Rows::rearrange(const Shape& sources, Stream stream) const {
  std::vector<std::byte> before(rows_ * columns_ * element_bytes_);
  std::vector<std::byte> after(before.size());
  copy_out(before.data(), columns_, 0, columns_, stream);
  wait(stream);
  for (Index row = 0; row < rows_; ++row) {
    const auto at = [&](Index column) { return (row * columns_ + column) * element_bytes_; };
    for (Index c = 0; c < std::ssize(sources); ++c) {
      if (sources[c] >= 0) std::memcpy(&after[at(c)], &before[at(sources[c])], element_bytes_);
    }
  }
  copy_in(0, after.data(), columns_, 0, columns_, stream);
  wait(stream);
}

void Rows::copy(void* target, Index target_width, const void* source, Index source_width, Index count,
                Stream stream) const {
  if (count == 0) return;
  const Index target_pitch = target_width * element_bytes_;
  const Index source_pitch = source_width * element_bytes_;
  const Index bytes = count * element_bytes_;
  const char* const action = "copying a piece of a signal";
  if (on_gpu_ && std::max(target_pitch, source_pitch) <= kLargestPitch) {
    return check(cudaMemcpy2DAsync(target, target_pitch, source, source_pitch, bytes, rows_, cudaMemcpyDefault, stream),
                 action);
  }
  for (Index row = 0; row < rows_; ++row) {
    void* const to = static_cast<std::byte*>(target) + row * target_pitch;
    const void* const from = static_cast<const std::byte*>(source) + row * source_pitch;
    if (on_gpu_) {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), action);
    } else {
      std::memcpy(to, from, bytes);
    }
  }
}

void Rows::wait(Stream stream) const {
  if (on_gpu_) check(cudaStreamSynchronize(stream), "waiting for a piece of a signal");
}

}  // namespace texfft::detail
