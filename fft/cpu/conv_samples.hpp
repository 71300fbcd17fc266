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
      : address_(static_cast<std::byte*>(const_cast<void*>(array))), type_(type) {}

  Samples operator+(Index elements) const { return {address_ + elements * static_cast<Index>(type_.bytes()), type_}; }

  T operator[](Index element) const {
    T value;
    (*this + element).load(1, 1, &value);
    return value;
  }

  /// `count` elements, `stride` apart in the array and dense in `row`.
  void load(Index stride, Index count, T* row) const {
    with_number_type(type_, [&]<class Number>(Number) {
      convert(reinterpret_cast<const Number*>(address_), stride, reinterpret_cast<Real*>(row), 1, count);
    });
  }

  void store(Index stride, Index count, const T* row) const {
    with_number_type(type_, [&]<class Number>(Number) {
      convert(reinterpret_cast<const Real*>(row), 1, reinterpret_cast<Number*>(address_), stride, count);
    });
  }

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

  std::byte* address_;
  ElementType type_;
};

}  // namespace texfft::detail::cpu
