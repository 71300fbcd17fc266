#pragma once

// How a line's number becomes a place in memory. The planner fixes all extents and strides but the outermost at compile
// time, so divisions become shifts or multiplications, and a thread's points lie at constant distances.

#include <texfft/core/device/hardware.cuh>
#include <texfft/fft/device/arguments.cuh>

namespace texfft::detail {

using LineNumber = unsigned long;

/// The extent of an axis whose end no point passes. Any negative extent means the same, and this one can be halved.
inline constexpr int kEndless = -2;

/// One digit of a line's number, times its weight. The outermost digit has `Extent` 0.
template <LineNumber Divisor, LineNumber Extent, Index Weight>
struct Term {
  static TEXFFT_DEVICE Index of(LineNumber line) {
    if constexpr (Extent == 0) {
      return static_cast<Index>(line / Divisor) * Weight;
    } else {
      return static_cast<Index>(line / Divisor % Extent) * Weight;
    }
  }
};

/// A term that is the same for every line.
template <Index Value>
struct Origin {
  static TEXFFT_DEVICE Index of(LineNumber /*line*/) { return Value; }
};

template <class... Terms>
struct Form {
  static TEXFFT_DEVICE Index of([[maybe_unused]] LineNumber line) { return (Index{0} + ... + Terms::of(line)); }
};

/// Position `first + ahead` along the transformed axis. `first` is the thread's own, and `ahead` a constant.
struct Position {
  int first;
  int ahead;

  [[nodiscard]] TEXFFT_DEVICE int value() const { return first + ahead; }
  /// For first >= 0, which lets the compiler drop the points that no thread has.
  template <int Extent>
  [[nodiscard]] TEXFFT_DEVICE bool below() const {
    return Extent < 0 || (ahead < Extent && first < Extent - ahead);
  }
};

/// Point j of a line stands at position `Positions(line) + j Step` of the axis that starts at `Offsets(line)`.
template <class Offsets, class Positions, int Step>
struct Where {
  static constexpr int kStep = Step;

  static TEXFFT_DEVICE Index offset(const auto& worker) { return Offsets::of(worker.line); }
  static TEXFFT_DEVICE int line_position(const auto& worker) { return static_cast<int>(Positions::of(worker.line)); }

  /// Of the thread's point `i`.
  template <class Worker>
  static TEXFFT_DEVICE Position position(const Worker& worker, int i) {
    return {line_position(worker) + worker.seat.thread * Step, i * Worker::Tile::kLineThreads * Step};
  }
};

/// What the caches should do with an access.
enum class Cache {
  streaming,  ///< nobody comes back for it
  shared,     ///< it passes between the blocks of one launch, through L2
  ordinary,   ///< no hint
  reused,     ///< it is read again, and this launch does not write it
};

/// An axis of the array in slot `Name`: `Extent` elements, `Stride` apart. Zeros stand beyond it, and stores are
/// dropped.
template <Slot Name, Index Stride, int Extent = kEndless>
struct Axis {
  static constexpr Index kStride = Stride;
  static constexpr int kExtent = Extent;

  template <class T>
  static TEXFFT_DEVICE T* start(const Arguments& arguments, Index offset) {
    return static_cast<T*>(arguments.arrays[static_cast<int>(Name)]) + offset;
  }

  template <Cache Use, class T>
  static TEXFFT_DEVICE T load(const T* start, Position at) {
    if (!at.below<Extent>()) return T{};
    const T* address = start + at.first * Stride + at.ahead * Stride;
    if constexpr (Use == Cache::streaming) return load_streaming(address);
    if constexpr (Use == Cache::shared) return load_coherent(address);
    if constexpr (Use == Cache::reused) return load_read_only(address);
    return *address;
  }

  template <Cache Use, class T>
  static TEXFFT_DEVICE void store(T* start, Position at, T value) {
    if (!at.below<Extent>()) return;
    T* address = start + at.first * Stride + at.ahead * Stride;
    if constexpr (Use == Cache::streaming) {
      store_streaming(address, value);
    } else {
      *address = value;
    }
  }

  template <class T>
  static TEXFFT_DEVICE void request(const T* start, int position) {
    if (Position{position, 0}.below<Extent>()) prefetch(start + position * Stride);
  }

  /// A unit-stride axis of reals, seen as half as many complex numbers.
  using Paired = Axis<Name, 1, Extent / 2>;
};

}  // namespace texfft::detail
