#pragma once

// How a user's function is called. fft/codegen/hook_source.cpp writes the lines around it.

#include <texfft/fft/device/elementwise.cuh>

struct __half;
struct __nv_bfloat16;

namespace texfft::detail {

/// Equal for types that hold the same numbers in the same way, such as `long` and `long long`.
struct NumberType {
  int bytes = 0;  ///< of one real number; 0 for a type that is not known to hold numbers
  enum { unsigned_integer, signed_integer, floating, bfloat } kind = unsigned_integer;
  enum { real, complex, vector } parts = real;
};

constexpr NumberType number_type(const __half* /*tag*/) { return {2, NumberType::floating}; }
constexpr NumberType number_type(const __nv_bfloat16* /*tag*/) { return {2, NumberType::bfloat}; }

template <class T>
constexpr NumberType number_type(const T* /*tag*/) {
  const auto made_of = []<class Part>(Part* tag, auto parts) {
    return NumberType{number_type(tag).bytes, number_type(tag).kind, parts};
  };
  if constexpr (requires { T::re; }) {
    return made_of(static_cast<decltype(T::re)*>(nullptr), NumberType::complex);
  } else if constexpr (requires(const T z) { z.real(); }) {
    return made_of(static_cast<typename T::value_type*>(nullptr), NumberType::complex);
  } else if constexpr (requires { T::x; }) {
    return made_of(static_cast<decltype(T::x)*>(nullptr), NumberType::vector);
  } else if constexpr (!__is_class(T) && requires { T(0.5) * 2; }) {
    if (T(0.5) * 2 == 1) return {sizeof(T), NumberType::floating};
    return {sizeof(T), T(-1) < 0 ? NumberType::signed_integer : NumberType::unsigned_integer};
  }
  return {};
}

/// Whether an array of `Held` may be read as one of `T`. A vector such as `float2` reads reals or their pairs.
template <class T, class Held>
inline constexpr bool kMayRead = [] {
  const NumberType read = number_type(static_cast<const T*>(nullptr));
  const NumberType held = number_type(static_cast<const Held*>(nullptr));
  if (read.bytes == 0) return true;
  return read.bytes == held.bytes && read.kind == held.kind &&
         (read.parts == held.parts || read.parts == NumberType::vector);
}();

/// What a hook is told besides the value. It knows this type as `texfft::Element`.
template <class Real, int Rank, class ArrayTypes>
struct HookElement {
  const PortValues& values;
  Index flat;  ///< the element's number in C order, over the whole batch
  Index batch;
  Index index[Rank];

  template <class T>
  [[nodiscard, gnu::always_inline]] TEXFFT_DEVICE const T* array(int i) const {
    ArrayTypes::template check<T>(i);
    return static_cast<const T*>(values.hook_arrays[i]);
  }
  [[nodiscard]] TEXFFT_DEVICE Real scalar(int i) const { return static_cast<Real>(values.hook_scalars[i]); }
};

/// `Sums` give the members of `Caller::Element` in their order. The compiler drops those that the hook does not read.
template <class Caller, class... Sums>
struct Hooked {
  const PortValues& values;
  Index starts[sizeof...(Sums)];
  Index steps[sizeof...(Sums)];

  static TEXFFT_DEVICE Hooked of(const auto& worker) {
    return {worker.block.arguments, {Sums::of(worker).start...}, {Sums::of(worker).step...}};
  }

  TEXFFT_DEVICE auto operator()(auto value, Position position) const {
    const auto sum = [&](int i) { return starts[i] + position.value() * steps[i]; };
    typename Caller::Element at = {values, sum(0), sum(1), {}};
#pragma unroll
    for (int i = 2; i < int{sizeof...(Sums)}; ++i) at.index[i - 2] = sum(i);
    return Caller::call(value, at);
  }
};

}  // namespace texfft::detail

namespace texfft {

/// For a hook whose `at` is `auto`, where the member would need the word `template`.
template <class T>
[[gnu::always_inline]] TEXFFT_DEVICE const T* array(const auto& at, int i) {
  return at.template array<T>(i);
}

}  // namespace texfft
