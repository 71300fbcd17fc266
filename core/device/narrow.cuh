#pragma once

// The narrow formats of `ElementFormat`, for the host and the kernels alike. Each is made from a `float` by rounding to
// the nearest, ties to even, and `value` gives it back exactly.

#include <texfft/core/device/complex.cuh>

namespace texfft::detail {

#ifdef __CUDA_ARCH__
TEXFFT_HOST_DEVICE unsigned bits_of(float x) { return __float_as_uint(x); }
TEXFFT_HOST_DEVICE float float_of(unsigned bits) { return __uint_as_float(bits); }
#else
TEXFFT_HOST_DEVICE unsigned bits_of(float x) { return __builtin_bit_cast(unsigned, x); }
TEXFFT_HOST_DEVICE float float_of(unsigned bits) { return __builtin_bit_cast(float, bits); }
#endif

/// `bits` without its lowest `count`, rounded.
TEXFFT_HOST_DEVICE unsigned rounded_off(unsigned bits, int count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

inline constexpr unsigned kFloatInfinity = 0x7f800000;

/// IEEE 754's binary16.
struct Float16 {
  unsigned short bits;

  static TEXFFT_HOST_DEVICE Float16 of(float x) {
    Float16 result;
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(x));
#else
    const unsigned size = bits_of(x) & 0x7fffffff;
    unsigned bits = size > kFloatInfinity ? 0x7fff : 0x7c00;
    if (size < bits_of(65520.0F)) bits = rounded_off(size - (112 << 23), 13);
    // Added to a half, a subnormal number is rounded to the last place that it has.
    if (size < bits_of(0x1p-14F)) bits = bits_of(float_of(size) + 0.5F) - bits_of(0.5F);
    result.bits = static_cast<unsigned short>(bits | (bits_of(x) >> 16 & 0x8000));
#endif
    return result;
  }

  [[nodiscard]] TEXFFT_HOST_DEVICE float value() const {
#ifdef __CUDA_ARCH__
    float x = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
#else
    const unsigned size = (bits & 0x7fffU) << 13;
    const unsigned wide = size >= 0x7c00U << 13 ? size | kFloatInfinity : bits_of(float_of(size) * 0x1p112F);
    return float_of(wide | (bits & 0x8000U) << 16);
#endif
  }
};

/// The upper half of a `float`.
struct BFloat16 {
  unsigned short bits;

  static TEXFFT_HOST_DEVICE BFloat16 of(float x) {
    BFloat16 result;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result.bits) : "f"(x));
#else
    const bool is_nan = (bits_of(x) & 0x7fffffff) > kFloatInfinity;
    result.bits = static_cast<unsigned short>(is_nan ? 0x7fff : rounded_off(bits_of(x), 16));
#endif
    return result;
  }

  [[nodiscard]] TEXFFT_HOST_DEVICE float value() const { return float_of(unsigned{bits} << 16); }
};

/// An integer that saturates. NaN becomes 0.
template <class Integer>
struct Saturating {
  Integer number;

  static TEXFFT_HOST_DEVICE Saturating of(float x) {
    constexpr float kMost = (1 << (8 * sizeof(Integer) - 1)) - 1;
    const float within = x > kMost ? kMost : x >= -kMost - 1 ? x : x < 0 ? -kMost - 1 : 0;
    // The last place of this sum is 1, so its lowest bits are the rounded integer's.
    return {static_cast<Integer>(bits_of(within + 0x1.8p23F))};
  }

  [[nodiscard]] TEXFFT_HOST_DEVICE float value() const { return number; }
};

using Int8 = Saturating<signed char>;
using Int16 = Saturating<short>;

template <class T>
inline constexpr bool kIsComplex = false;
template <class Part>
inline constexpr bool kIsComplex<Complex<Part>> = true;

/// `from` in another format or domain. A real gains the imaginary part 0, and a complex number loses its own.
template <class To, class From>
TEXFFT_HOST_DEVICE To converted(From from) {
  if constexpr (kIsComplex<To> && kIsComplex<From>) {
    return {converted<decltype(To::re)>(from.re), converted<decltype(To::re)>(from.im)};
  } else if constexpr (kIsComplex<To>) {
    return {converted<decltype(To::re)>(from), {}};
  } else if constexpr (kIsComplex<From>) {
    return converted<To>(from.re);
  } else if constexpr (requires { from.value(); }) {
    return converted<To>(from.value());
  } else if constexpr (requires { To::of(0); }) {
    return To::of(static_cast<float>(from));
  } else {
    return static_cast<To>(from);
  }
}

}  // namespace texfft::detail
