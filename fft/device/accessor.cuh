#pragma once

// Every load and store of a transform or a convolution goes through an `Accessor`. The slot tells the user's arrays
// from intermediates, so whatever should happen to each of the user's elements belongs here.

#include <texfft/core/device/hardware.cuh>
#include <texfft/fft/device/arguments.cuh>

namespace texfft::detail {

/// Points to an element of type `T` in the array of slot `Name`.
template <Slot Name, class T>
struct Accessor {
  T* address;

  static TEXFFT_DEVICE Accessor at(const Arguments& arguments, Index offset) {
    return {static_cast<T*>(arguments.arrays[static_cast<int>(Name)]) + offset};
  }

  TEXFFT_DEVICE Accessor operator+(Index elements) const { return {address + elements}; }
  [[nodiscard]] TEXFFT_DEVICE Accessor pin() const { return {pinned(address)}; }

  template <Cache Use>
  [[nodiscard]] TEXFFT_DEVICE T load() const {
    if constexpr (Use == Cache::streaming) return load_streaming(address);
    if constexpr (Use == Cache::shared) return load_coherent(address);
    if constexpr (Use == Cache::reused) return load_read_only(address);
    return *address;
  }

  template <Cache Use>
  TEXFFT_DEVICE void store(T value) const {
    if constexpr (Use == Cache::streaming) {
      store_streaming(address, value);
    } else {
      *address = value;
    }
  }

  TEXFFT_DEVICE void request() const { prefetch(address); }

  /// Whether this real and the next can move as one: a view need only be aligned to its element.
  [[nodiscard]] TEXFFT_DEVICE bool starts_a_pair() const {
    return reinterpret_cast<unsigned long>(address) % (2 * sizeof(T)) == 0;
  }
  [[nodiscard]] TEXFFT_DEVICE auto pairs() const {
    return Accessor<Name, Complex<T>>{reinterpret_cast<Complex<T>*>(address)};
  }
};

}  // namespace texfft::detail
