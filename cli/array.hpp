#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>

#include <texfft/core/types.hpp>
#include <texfft/fft/graph/layout.hpp>
#include <texfft/multigpu/sharing.hpp>

namespace texfft::cli {

inline constexpr ElementType kFloat32{Precision::f32, Domain::real};
inline constexpr ElementType kFloat64{Precision::f64, Domain::real};

using detail::element_count;

/// The product of all extents but the last.
inline Index rows_of(const Shape& shape) { return element_count({shape.begin(), shape.end() - 1}); }

/// A dense array in C order, in host memory.
class Array {
 public:
  /// The elements are uninitialised. Throws OutOfMemory.
  Array(Shape shape, ElementType type);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] int rank() const { return static_cast<int>(shape_.size()); }
  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] Index size() const { return bytes_ / static_cast<Index>(type_.bytes()); }
  [[nodiscard]] Index bytes() const { return bytes_; }
  [[nodiscard]] char* data() const { return data_.get(); }

  /// The same elements under another shape of the same size.
  void reshape(Shape shape) { shape_ = std::move(shape); }

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {reinterpret_cast<T*>(data()), static_cast<std::size_t>(bytes_) / sizeof(T)};
  }

 private:
  Shape shape_;
  ElementType type_;
  Index bytes_;
  std::unique_ptr<char[]> data_;
};

/// Calls `visit` with the array's numbers as a span of float or double. A complex element is two of them.
template <class Visit>
auto visit_numbers(const Array& array, Visit visit) {
  return array.type().precision == Precision::f32 ? visit(array.as<float>()) : visit(array.as<double>());
}

/// The array with elements of `type`, which must be complex if the array is. It is copied only if the type differs.
Array converted(Array array, ElementType type);

/// A copy with the axes in reverse order.
Array transposed(const Array& array);

/// The share that is all of an array.
inline Share all_of(const Shape& shape) { return {.extent = 1, .inner = element_count(shape), .count = 1}; }

/// Calls `visit(start, data, bytes)` for each run of a share that `part` holds. `start` counts the whole array's bytes.
void for_each_run(const Share& share, const Array& part, const auto& visit) {
  const auto element = static_cast<Index>(part.type().bytes());
  const Index run = share.count * share.inner * element;
  for (Index row = 0; row * run < part.bytes(); ++row)
    visit(share.start_of_run(row) * element, part.data() + row * run, run);
}

/// As a vector, a share of a whole array, of which `array` holds the elements from `offset` on.
Array share_of(const Array& array, Index offset, const Share& share);

/// How many elements are NaN or infinite, or become so when they are stored in `precision`.
Index count_not_finite(const Array& array, Precision precision = Precision::f64);

}  // namespace texfft::cli
