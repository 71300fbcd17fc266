#pragma once

#include <texfft/core/device/complex.cuh>

namespace texfft::detail {

/// Position `first + ahead` along a line or an axis. `first` is the thread's own and not negative, and `ahead` a
/// constant. While the two stay apart, a thread's points share one address and differ in the offsets of their
/// instructions.
struct Position {
  int first;
  int ahead;

  [[nodiscard]] TEXFFT_HOST_DEVICE int value() const { return first + ahead; }

  [[nodiscard]] TEXFFT_HOST_DEVICE bool is_below(int bound) const { return first < bound - ahead; }
  [[nodiscard]] TEXFFT_HOST_DEVICE bool is(int position) const { return first == position - ahead; }

  friend TEXFFT_HOST_DEVICE Position operator+(Position at, int more) { return {at.first, at.ahead + more}; }
  friend TEXFFT_HOST_DEVICE Position operator-(int from, Position at) { return {from - at.first, -at.ahead}; }
  friend TEXFFT_HOST_DEVICE Position operator*(int factor, Position at) {
    return {factor * at.first, factor * at.ahead};
  }

  template <class T>
  friend TEXFFT_HOST_DEVICE T* operator+(T* array, Position at) {
    return array + at.first + at.ahead;
  }
};

}  // namespace texfft::detail
