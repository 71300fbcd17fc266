#pragma once

// What a compiled kernel and the emulator know of each other.

namespace texfft::emulator {

/// The running thread's view of the GPU.
struct Hardware {
  int thread_index;
  int block_threads;
  unsigned block_index;
  unsigned grid_blocks;
  char* shared_memory;

  void (*block_barrier)();
  void (*cluster_barrier)();
  void (*init_mbarrier)();
  void (*await_stores)(int round, int bytes);
  /// Where to store `bytes` at `local`, but in block `rank`, whose mbarrier counts them.
  void* (*cluster_address)(void* local, int bytes, int rank);
  unsigned (*increment)(unsigned* counter);
  unsigned (*poll)(const unsigned* counter);
  void (*fetch)(unsigned long long texture, int axes, int x, int y, void* result, int bytes);
  void (*sample)(unsigned long long texture, float x, float y, void* result, int bytes);
  void (*misaligned)(const void* address, int bytes);
  bool has_peers;
  void (*require_own)(const void* address, const char* access);
  void (*require_reachable)(const void* address);
};

/// Exported as `texfft_module`.
struct Module {
  const char* name;
  const Hardware** hardware;  ///< pointed at the block whose turn it is
  const int* argument_bytes;  ///< ends with 0
  /// Zeroes the arguments' padding, where stale bytes could look like an address.
  void (*clear_padding)(void** arguments);
  void (*run)(void** arguments);
};

}  // namespace texfft::emulator
