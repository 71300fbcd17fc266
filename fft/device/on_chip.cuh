#pragma once

// Two passes of a block whose points are not the same, such as a real transform and a complex one, meet in an array in
// shared memory. The first stores to it and the second loads from it, as they would in global memory.

#include <texfft/fft/device/address.cuh>

namespace texfft::detail {

/// As `Accessor`.
template <class T>
struct SharedAccessor {
  T* address;

  TEXFFT_DEVICE SharedAccessor operator+(Index elements) const { return {address + static_cast<int>(elements)}; }

  template <Cache>
  [[nodiscard]] TEXFFT_DEVICE T load() const {
    return *address;
  }
  template <Cache>
  TEXFFT_DEVICE void store(T value) const {
    *address = value;
  }

  [[nodiscard]] TEXFFT_DEVICE auto pairs() const {
    return SharedAccessor<Complex<T>>{reinterpret_cast<Complex<T>*>(address)};
  }
};

/// As `Axis`, of the array that starts `Start` bytes into the exchange.
template <int Start, int Stride>
struct SharedAxis {
  template <class T, class Where, int Width = 1>
  static TEXFFT_DEVICE auto of(const auto& worker, Index /*offset*/ = 0) {
    const SharedAccessor<T> array = {reinterpret_cast<T*>(worker.block.exchange.memory + Start)};
    return AxisView<SharedAccessor<T>, Endless::kMost>{array + Where::offset(worker), Stride, 0};
  }
};

/// Comes between the stores to that array and the loads, and between those loads and the next stores.
struct Barrier {
  static TEXFFT_DEVICE void apply(auto& worker) {
    block_barrier();
    worker.block.exchange.in_use = false;
  }
};

}  // namespace texfft::detail
