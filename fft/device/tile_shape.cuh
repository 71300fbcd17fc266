#pragma once

// The geometry of a tile, which the kernels evaluate at compile time and the planner at run time.
//
// A tile is what one block transforms: several lines of one length, T threads to a line. A line goes through runs, one
// for each radix. A run of radix R has B = length / R butterflies, which the threads take in turns:
//
//     in turn u, thread t has butterfly b = t + u T, if b < B, and reads points b, b + B, b + 2 B, ...
//
// With D points done by earlier runs, and k = b mod D, it writes points (b - k) R + k, + D, + 2 D, ... This is
// Stockham's order, so the last run leaves the spectrum in natural order.
//
// A line of reals of odd length has Hermitian partial spectra. It keeps only k <= D / 2, which halves every later run.
//
// One run may be a large prime's, which goes from exchange to exchange by Rader's algorithm (rader.cuh). If that would
// be the first or the last, a run of radix 1 stands before or after it.

#include <texfft/core/device/integers.cuh>

namespace texfft::detail {

inline constexpr int kLargestRadix = 32;
/// A prime up to this may also be a radix, and one butterfly.
inline constexpr int kLargestDirectPrime = 61;
/// Of the transforms within Rader's algorithm, where one run saves two exchanges.
inline constexpr int kLargestInnerRadix = 64;
inline constexpr int kMostRuns = 16;
inline constexpr int kMostThreads = 1024;  ///< of a block

/// Which way neighbouring threads lie, and so which way memory should be contiguous.
enum class Order { along_line, across_lines };

/// Shared memory has `points` of padding after every `period`, which spreads an exchange's stores over the banks.
struct Padding {
  int period;
  int points;

  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int slot(int i) const {
    return i + static_cast<int>(static_cast<unsigned>(i) / period) * points;
  }
};

/// The place of real `i` in a row with a gap after every 32: see `SkewedRow`.
template <class Integer>
TEXFFT_HOST_DEVICE constexpr Integer skewed(Integer i) {
  return i + i / 32;
}

struct TileShape {
  int point_bytes = 8;
  int lines = 1;
  int line_threads = 1;
  Order in = Order::along_line;   ///< of the threads as they load
  Order out = Order::along_line;  ///< and as they store
  bool real = false;
  int rader_run = 0;  ///< 0 for none
  int runs = 0;
  int radices[kMostRuns] = {};

  /// The tile of a transform that starts from this one's output: its runs come in the opposite order.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr TileShape back() const {
    TileShape other = *this;
    for (int run = 0; run < runs && !uniform(); ++run) other.radices[run] = radices[runs - 1 - run];
    return other;
  }

  /// Whether Rader's algorithm is given the reals of a real line.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr bool convolves_reals() const { return real && done(rader_run) == 1; }

  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr bool lies_across() const {
    return in == Order::across_lines || out == Order::across_lines;
  }

  /// The points that the runs before `run` have done.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int done(int run) const {
    int points = 1;
    for (int i = 0; i < run; ++i) points *= radices[i];
    return points;
  }
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int length() const { return done(runs); }
  /// How many of those are kept.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int kept(int run) const { return real ? done(run) / 2 + 1 : done(run); }

  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int butterflies(int run) const {
    return length() / done(run + 1) * kept(run);
  }
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int turns(int run) const {
    return ceil_div(butterflies(run), line_threads);
  }

  /// Whether all is a power of two and every thread always holds one first radix of points. Thread and point then have
  /// no bit in common, and their places in shared memory simply add.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr bool uniform() const {
    for (int run = 1; run < runs; ++run) {
      if (run + 1 < runs ? radices[run] != radices[0] : radices[run] > radices[0]) return false;
    }
    return is_power_of_two(length()) && is_power_of_two(lines) && line_threads * radices[0] == length();
  }

  /// Whether shared memory holds point j of all lines together. Otherwise it holds line after line.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr bool interleaved() const {
    return !uniform() && in == Order::across_lines && out == Order::across_lines;
  }

  /// Of the exchange after `run`.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr Padding padding(int run) const {
    if (uniform()) return {greater(radices[0], lesser(line_threads, 16)), 1};
    // Threads write in groups of `kept(run)`, a period apart. Each group should start in the bank after the last.
    const int period = kept(run + 1);
    if (interleaved() && lines >= bank_points()) return {period, 0};
    if (run == 0) return {period, 1 - period % 2};
    const int points = (bank_points() - (period - kept(run)) % bank_points()) % bank_points();
    return {period, !interleaved() && kept(run) <= bank_points() / 2 && 4 * points <= period ? points : 0};
  }

  /// The room of one line in shared memory, which starts neighbouring lines in different banks.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int pitch() const {
    int room = uniform() ? padding(0).slot(length()) : length();
    for (int run = 0; run + 1 < runs; ++run) {
      room = greater(room, padding(run).slot(length() / done(run + 1) * kept(run + 1)));
    }
    if (lines == 1 || interleaved()) return room;
    if (lies_across()) {
      const int apart = greater(bank_points() / lines, 1);
      return (ceil_div(room, apart) | 1) * apart;
    }
    if (uniform()) return room;
    if (line_threads == 1) return room | 1;
    // Neighbouring threads of Rader's algorithm take the butterflies of one line, and then those of the next.
    const int step = rader_run > 0 ? butterflies(rader_run) : 1;
    const int apart = rader_run > 0 ? (line_threads / step | 1) * step : line_threads;
    return room + (bank_points() - (room - apart) % bank_points()) % bank_points();
  }

  /// The points that span the 32 banks.
  [[nodiscard]] TEXFFT_HOST_DEVICE constexpr int bank_points() const { return 128 / point_bytes; }
};

}  // namespace texfft::detail
