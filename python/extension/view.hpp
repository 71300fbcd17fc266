#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <optional>
#include <utility>

#include <texfft/core/device.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/types.hpp>
#include <texfft/fft/graph/layout.hpp>

namespace texfft::python {

namespace nb = nanobind;
using Borrowed = nb::ndarray<nb::ro>;

inline ElementType type_of(const Borrowed& array) {
  using enum nb::dlpack::dtype_code;
  const auto code = static_cast<nb::dlpack::dtype_code>(array.dtype().code);
  const Domain domain = code == Complex ? Domain::complex : Domain::real;
  const int bits = array.dtype().bits / (code == Complex ? 2 : 1);
  const bool ieee = code == Float || code == Complex;
  if (ieee && (bits == 32 || bits == 64)) return {bits == 32 ? Precision::f32 : Precision::f64, domain};
  if (ieee && bits == 16) return {Precision::f32, domain, ElementFormat::f16};
  if (code == Bfloat && bits == 16) return {Precision::f32, domain, ElementFormat::bf16};
  if (code == Int && bits == 16) return {Precision::f32, domain, ElementFormat::i16};
  if (code == Int && bits == 8) return {Precision::f32, domain, ElementFormat::i8};
  throw InvalidArgument("an array must hold real or complex numbers of 16 to 64 bits, int8 or int16");
}

inline int gpu_of(const Borrowed& array) {
  const int place = array.device_type();
  if (place == nb::device::cpu::value || place == nb::device::cuda_host::value) return -1;
  if (place == nb::device::cuda::value || place == nb::device::cuda_managed::value) return array.device_id();
  throw Unsupported("an array must be in host memory or on a CUDA GPU");
}

/// CuPy divides a stride in bytes as an unsigned number, which spoils a negative one. Multiplying back restores it.
inline Index signed_stride(Index stride, std::size_t element_bytes) {
  return static_cast<Index>(static_cast<std::size_t>(stride) * element_bytes) / static_cast<Index>(element_bytes);
}

/// An array whose elements a plan can read and write, borrowed by DLPack.
struct View {
  explicit View(Borrowed borrowed)
      : array(std::move(borrowed)),
        type(type_of(array)),
        gpu(gpu_of(array)),
        shape(array.shape_ptr(), array.shape_ptr() + array.ndim()),
        strides(array.stride_ptr(), array.stride_ptr() + array.ndim()) {
    for (Index& stride : strides) stride = signed_stride(stride, type.bytes());
  }

  [[nodiscard]] void* address() const { return const_cast<void*>(array.data()); }
  [[nodiscard]] std::uintptr_t number() const { return reinterpret_cast<std::uintptr_t>(address()); }

  /// Whether it is in C order with no gaps.
  [[nodiscard]] bool dense() const {
    Index expected = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; expected *= shape[axis]) {
      if (shape[axis] > 1 && strides[axis] != expected) return array.size() == 0;
    }
    return true;
  }

  /// Equal for two arrays exactly when one plan serves both.
  [[nodiscard]] nanobind::bytes layout() const {
    Shape words = {static_cast<int>(type.precision), static_cast<int>(type.domain), static_cast<int>(type.format), gpu};
    words.reserve(words.size() + 2 * shape.size());
    for (const Shape* part : {&shape, &strides}) words.insert(words.end(), part->begin(), part->end());
    return nb::bytes(words.data(), words.size() * sizeof(Index));
  }

  /// The addresses of its first byte, and of the one after its last.
  [[nodiscard]] std::pair<std::intptr_t, std::intptr_t> span() const {
    const auto bytes = static_cast<Index>(type.bytes());
    const auto first = reinterpret_cast<std::intptr_t>(address());
    const detail::Reach reach = detail::reach_of(shape, strides, "array");
    return {first + reach.begin * bytes, first + reach.end * bytes};
  }

  /// Whether the ranges of memory that the two span meet.
  [[nodiscard]] bool overlaps(const View& other) const {
    const auto [first, end] = other.span();
    return other.array.size() > 0 && overlaps_bytes(first, end - first);
  }

  [[nodiscard]] bool overlaps_bytes(std::intptr_t first, std::intptr_t count) const {
    const auto [own_first, own_end] = span();
    return array.size() > 0 && own_first < first + count && first < own_end;
  }

  /// An array of reals whose last axis holds I and Q, as one of complex numbers. None unless each pair lies in memory
  /// as a complex number does.
  [[nodiscard]] std::optional<View> as_pairs() const {
    if (type.domain != Domain::real || shape.empty() || shape.back() != 2) {
      throw InvalidArgument("I/Q pairs must be reals along a last axis of length 2");
    }
    View pairs = *this;
    pairs.type.domain = Domain::complex;
    pairs.shape.pop_back();
    pairs.strides.pop_back();
    bool whole = strides.back() == 1 && number() % pairs.type.bytes() == 0;
    for (std::size_t axis = 0; axis < pairs.shape.size(); ++axis) {
      whole = whole && (shape[axis] == 1 || strides[axis] % 2 == 0);
      pairs.strides[axis] /= 2;
    }
    return whole || array.size() == 0 ? std::optional(pairs) : std::nullopt;
  }

  /// An array of 16-bit numbers as one of bfloat16, which NumPy cannot export.
  [[nodiscard]] View as_bfloat16() const {
    if (array.itemsize() != 2) throw InvalidArgument("a bfloat16 takes two bytes");
    View view = *this;
    view.type.format = ElementFormat::bf16;
    return view;
  }

  Borrowed array;
  ElementType type;  ///< a narrow format has the precision f32
  int gpu;           ///< -1 for host memory
  Shape shape;
  Shape strides;
  bool needs_gradient = false;  ///< only a call that tells autograd may read it
};

/// The strides of a batch of one, which is the whole array.
inline Shape batch_strides(const View& view) {
  Shape strides = view.strides;
  strides.insert(strides.begin(), 0);
  return strides;
}

}  // namespace texfft::python
