#pragma once

// What the loads and stores of overlap-save share. In the first and the last pass, a thread's points differ only along
// the tile's slowest axis.

#include <texfft/fft/device/conv/tiling.cuh>
#include <texfft/fft/device/hook.cuh>
#include <texfft/fft/device/pass.cuh>

namespace texfft::detail {

/// `value` where it lies within [low, high], and else the nearer end.
template <class T>
TEXFFT_DEVICE T clamped(T value, T low, T high) {
  return lesser(greater(value, low), high);
}

/// A point of a complex signal is one sample, and a point of a real signal is two.
template <int Parts, class Real>
struct Sampling {
  using Sample = Complex<Real>;
};
template <class Real>
struct Sampling<2, Real> {
  using Sample = Real;
};

/// `Tiling`, for a dense array of those extents whose samples go through a user's hook.
template <class Tiling, class Caller, Index... Extents>
struct HookedTiles : Tiling {
  using Tiling::Tiling;

  static TEXFFT_DEVICE auto hooked(const PortValues& values, auto sample, Index flat) {
    constexpr Index kExtents[] = {Extents...};
    typename Caller::Element at = {values, flat, 0, {}};
#pragma unroll
    for (int axis = int{sizeof...(Extents)} - 1; axis >= 0; flat /= kExtents[axis--])
      at.index[axis] = flat % kExtents[axis];
    return converted<decltype(sample)>(Caller::call(sample, at));
  }
};

/// As the accessor `Inner`, with the hook of `Tiling`.
template <class Inner, class Tiling>
struct HookedAccessor {
  const ConvArguments* arguments = nullptr;
  typename Inner::Moved* address = nullptr;

  static TEXFFT_DEVICE HookedAccessor at(const ConvArguments& arguments, Index offset) {
    return {&arguments, Inner::at(arguments, offset).address};
  }
  TEXFFT_DEVICE HookedAccessor operator+(Index elements) const { return {arguments, address + elements}; }
  TEXFFT_DEVICE void request() const { Inner{address}.request(); }

  template <Cache Use>
  [[nodiscard]] TEXFFT_DEVICE auto load() const {
    return hooked(Inner{address}.template load<Use>());
  }
  template <Cache Use>
  TEXFFT_DEVICE void store(auto sample) const {
    Inner{address}.template store<Use>(hooked(sample));
  }

 private:
  [[nodiscard]] TEXFFT_DEVICE auto hooked(auto sample) const {
    return Tiling::hooked(*arguments, sample, address - Inner::at(*arguments, 0).address);
  }
};

template <class Inner, class Tiling>
TEXFFT_DEVICE Inner through(const Tiling*);
template <class Inner, class Tiling, class Caller, Index... Extents>
TEXFFT_DEVICE HookedAccessor<Inner, HookedTiles<Tiling, Caller, Extents...>> through(
    const HookedTiles<Tiling, Caller, Extents...>*);

/// Points to a sample of the array in slot `Name`.
template <Slot Name, class Real, class Tiling>
using Samples =
    decltype(through<Accessor<Name, typename Sampling<Tiling::kParts, Real>::Sample,
                              typename Sampling<Tiling::kParts, typename Tiling::template Number<Real>>::Sample>>(
        static_cast<Tiling*>(nullptr)));

template <int Parts, class Real>
TEXFFT_DEVICE auto& part_of(Complex<Real>& point, int part) {
  if constexpr (Parts == 1) {
    return point;
  } else {
    return part == 0 ? point.re : point.im;
  }
}

/// How far a thread's point `i` lies beyond its first, along the tile's slowest axis. It grows with `i`.
template <class Where, class Tiling>
TEXFFT_DEVICE int distance_of(const auto& worker, int i) {
  return Tiling::coordinate(Where::position(worker, i).ahead, 0);
}

/// Calls `action(point, i, sample)` for each of a thread's points, whose first is at `sample`.
template <class Where, class Tiling, class Worker>
TEXFFT_DEVICE void each_sample(Worker& worker, auto sample, int stride, auto action) {
#pragma unroll
  for (int i = 0; i < Worker::kPoints; ++i) {
    if (Worker::Layout::holds(worker.seat.thread, i)) action(worker.points[i], i, sample);
    const int step = distance_of<Where, Tiling>(worker, i + 1) - distance_of<Where, Tiling>(worker, i);
    sample = sample + step * Tiling::stride(stride, 0);
  }
}

}  // namespace texfft::detail
