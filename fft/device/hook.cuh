#pragma once

// How a user's function is called. fft/hook_source.cpp writes the lines around it.

#include <texfft/fft/device/elementwise.cuh>

namespace texfft::detail {

/// What a hook is told besides the value. It knows this type as `texfft::Element`.
template <class Real, int Rank>
struct HookElement {
  const PortValues& values;
  Index flat;  ///< the element's number in C order, over the whole batch
  Index batch;
  Index index[Rank];

  template <class T>
  [[nodiscard]] TEXFFT_DEVICE const T* array(int i) const {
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
TEXFFT_DEVICE const T* array(const auto& at, int i) {
  return at.template array<T>(i);
}

}  // namespace texfft
