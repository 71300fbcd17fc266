#pragma once

// The plain data that the host and the kernels exchange about a table.

#include <texfft/lut/device/staged.cuh>

namespace texfft {

/// Where a source keeps its table.
enum class Storage {
  none,                ///< computed, with no table
  global,              ///< read through the read-only cache
  shared,              ///< copied into shared memory by every block
  constant,            ///< at most kConstantBytes
  texture1d,           ///< a texture over linear memory
  texture2d,           ///< a texture over a CUDA array
  texture2d_pitched,   ///< a texture over pitched linear memory
  texture2d_filtered,  ///< as texture2d, through the linear filter: one or two floats an entry
};

struct Extent {
  int width = 0;
  int height = 1;
};

/// A table on a GPU. Pass it to a kernel by value.
struct TableHandle {
  const void* memory = nullptr;
  unsigned long long texture = 0;
  int zero = 0;  ///< which the compiler cannot know: see Twiddles::again
};

namespace detail {

inline constexpr int kConstantBytes = 65536;
inline constexpr int kTableThreads = 256;
inline constexpr int kTableSectorBytes = 32;  ///< the least that a cache reads

/// What a compiled source says of itself.
struct SourceFacts {
  Storage storage;
  int entry_bytes;
  Extent extents[kTwiddleStages + 1];  ///< by the number of stages served
  char refusal[256];
};

/// Part of a table: entry `first + i` is exp(-2 j pi i step / order), for i < count. With `squared`, i^2 stands for i.
struct RootRow {
  Index first;
  Index count;
  Index step;
  Index order;
  bool squared = false;
};

/// A block copies a table of `Storage::shared` in pieces of this size.
struct alignas(16) SharedPiece {
  int words[4];
};

}  // namespace detail
}  // namespace texfft
