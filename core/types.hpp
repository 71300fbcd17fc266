#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

struct CUstream_st;

namespace texfft {

using Index = std::int64_t;

/// Extents or strides, slowest axis first as in NumPy.
using Shape = std::vector<Index>;

/// A `cudaStream_t`. The CPU engine ignores it.
using Stream = CUstream_st*;

enum class Precision { f32, f64 };

enum class Domain { real, complex };

enum class Kind {
  complex,          ///< NumPy's `fftn` and `ifftn`
  real_to_complex,  ///< `rfftn`: runs forward only
  complex_to_real,  ///< `irfftn`: runs inverse only
  real_to_real,     ///< `dctn` and `dstn`, as `Problem::trigonometric` says: runs forward only
};

/// How an array stores a real number, or each part of a complex one. All but `native` are storage only: a load widens
/// them to the precision, and a store rounds to the nearest. Integers saturate, and NaN becomes 0.
enum class ElementFormat { native, f16, bf16, i8, i16 };

/// The type of an array's elements.
struct ElementType {
  Precision precision;
  Domain domain;
  ElementFormat format = ElementFormat::native;

  [[nodiscard]] constexpr std::size_t bytes() const {
    const std::size_t native = precision == Precision::f32 ? sizeof(float) : sizeof(double);
    const std::size_t narrow = format == ElementFormat::i8 ? 1 : 2;
    return (format == ElementFormat::native ? native : narrow) * (domain == Domain::complex ? 2 : 1);
  }
  constexpr bool operator==(const ElementType& other) const {
    return precision == other.precision && domain == other.domain && format == other.format;
  }
  constexpr bool operator!=(const ElementType& other) const { return !(*this == other); }
};

/// The first element of an array. Made from a `float`, `double` or `std::complex` pointer, it remembers the type so
/// that a plan can refuse the wrong one. Any other pointer (`void*`, `float2*`) is taken on trust.
template <class Void>
struct ArrayPointer {
  template <class T, class = std::enable_if_t<std::is_convertible_v<T*, Void*>>>
  ArrayPointer(T* pointer) : address(pointer) {
    using Plain = std::remove_const_t<T>;
    if (std::is_same_v<Plain, float>) type = {Precision::f32, Domain::real};
    if (std::is_same_v<Plain, double>) type = {Precision::f64, Domain::real};
    if (std::is_same_v<Plain, std::complex<float>>) type = {Precision::f32, Domain::complex};
    if (std::is_same_v<Plain, std::complex<double>>) type = {Precision::f64, Domain::complex};
  }

  template <class Other, class = std::enable_if_t<std::is_convertible_v<Other*, Void*>>>
  ArrayPointer(const ArrayPointer<Other>& other) : address(other.address), type(other.type) {}

  Void* address;
  std::optional<ElementType> type;
};

using InputPointer = ArrayPointer<const void>;
using OutputPointer = ArrayPointer<void>;

/// Scratch memory that the caller lends to one call: on the plan's device, aligned to 16 bytes.
struct WorkspaceView {
  void* address = nullptr;
  std::size_t bytes = 0;
};

}  // namespace texfft
