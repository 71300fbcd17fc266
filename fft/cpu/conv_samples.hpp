#pragma once

#include <complex>

#include <texfft/core/elements.hpp>

namespace texfft::detail::cpu {

/// Points into a host array of any format, whose elements are loaded and stored as `T`, a row at a time.
template <class T>
class Samples {
 public:
  /// Only an array that the caller may write is stored to.
  Samples(const void* array, ElementType type)
      : address_(static_cast<std::byte*>(const_cast<void*>(array))), bytes_(static_cast<Index>(type.bytes())) {
    with_number_type(type, [&]<class Number>(Number) {
      load_ = load_row<Number>;
      store_ = store_row<Number>;
    });
  }

  Samples operator+(Index elements) const {
    Samples moved = *this;
    moved.address_ += elements * bytes_;
    return moved;
  }

  T operator[](Index element) const {
    T value;
    load_(address_ + element * bytes_, 1, 1, &value);
    return value;
  }

  /// `count` elements, `stride` apart in the array and dense in `row`.
  void load(Index stride, Index count, T* row) const { load_(address_, stride, count, row); }
  void store(Index stride, Index count, const T* row) const { store_(address_, stride, count, row); }

 private:
  using Real = decltype(std::real(T{}));
  static constexpr Index kParts = std::is_same_v<T, Real> ? 1 : 2;

  template <class To, class From>
  static void convert(const From* from, Index from_stride, To* to, Index to_stride, Index count) {
    if (from_stride == 1 && to_stride == 1) {
      for (Index i = 0; i < count * kParts; ++i) to[i] = converted<To>(from[i]);
      return;
    }
    for (Index i = 0; i < count; ++i) {
      for (Index part = 0; part < kParts; ++part) {
        to[i * to_stride * kParts + part] = converted<To>(from[i * from_stride * kParts + part]);
      }
    }
  }

  template <class Number>
  static void load_row(const void* first, Index stride, Index count, T* row) {
    convert(static_cast<const Number*>(first), stride, reinterpret_cast<Real*>(row), 1, count);
  }

  template <class Number>
  static void store_row(void* first, Index stride, Index count, const T* row) {
    convert(reinterpret_cast<const Real*>(row), 1, static_cast<Number*>(first), stride, count);
  }

  std::byte* address_;
  Index bytes_;
  void (*load_)(const void*, Index, Index, T*) = nullptr;
  void (*store_)(void*, Index, Index, const T*) = nullptr;
};

}  // namespace texfft::detail::cpu
