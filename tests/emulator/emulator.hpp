#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

/// The CUDA runtime and NVRTC on the CPU. A program linked with `texfft_emulated` runs the library's real host code and
/// real kernel source, in the least convenient order that CUDA allows: work runs only when something waits for it, and
/// threads, blocks and streams take seeded random turns. New memory holds NaN.
///
/// Misuse comes back as a CUDA error whose string says what happened. A kernel's fault is printed, and returned once by
/// the next synchronisation of its GPU.
///
/// The machine is one H100 unless a `ScopedMachine` says otherwise, or `$TEXFFT_EMULATED_GPUS`, `_SEED`, `_DRIVER` or
/// `_ARCHITECTURE`. A process that was forked after its parent's first call can make none.
namespace texfft::emulator {

struct Model {
  std::string name;
  int architecture = 0;
  int multiprocessors = 0;
  std::size_t shared_bytes_per_block = 0;
  std::size_t shared_bytes_per_multiprocessor = 0;
  int l2_bytes = 0;
  std::size_t memory_bytes = 0;
  int largest_cluster = 1;  ///< the most blocks that the occupancy query admits; clusters need architecture 90
  int clock_khz = 0;
  int memory_clock_khz = 0;
  int bus_bits = 0;
  int f64_ratio = 0;
};

Model t4();
Model a100();
Model h100();
Model rtx5090();

struct Machine {
  std::vector<Model> gpus = {h100()};
  /// Whether GPU `from` can be given access to the memory of GPU `to`.
  std::function<bool(int from, int to)> can_reach = [](int, int) { return true; };
  unsigned seed = 1;
  /// The latest CUDA that the driver supports, as 12040 for 12.4, and 0 for no driver. By default it is the toolkit's.
  std::optional<int> driver_version;
  /// Streams take turns after each copy, fill or kernel, so that calls on different streams run in among each other.
  bool interleaves = false;
  /// Whether processes can open each other's memory, as they cannot across containers.
  bool has_ipc = true;
  /// What `$TEXFFT_LIMITS` is while this is the machine.
  std::string limits;
};

/// Replaces the machine while in scope, and makes GPU 0 current. Plans and buffers must not cross the scope's ends.
class ScopedMachine {
 public:
  explicit ScopedMachine(Machine machine = {});
  ~ScopedMachine();
  ScopedMachine(const ScopedMachine&) = delete;
  ScopedMachine& operator=(const ScopedMachine&) = delete;

 private:
  Machine previous_;
};

/// While in scope, new kernels are compiled with every `old_text` in one of the library's device headers replaced.
/// Throws std::invalid_argument if there is none.
class Plant {
 public:
  Plant(const std::string& header, const std::string& old_text, const std::string& new_text);
  ~Plant();
  Plant(const Plant&) = delete;
  Plant& operator=(const Plant&) = delete;
};

/// `const auto fault = plant("texfft/fft/device/block_fft.cuh", "block_barrier();", "");`
[[nodiscard]] inline Plant plant(const std::string& header, const std::string& old_text, const std::string& new_text) {
  return {header, old_text, new_text};
}

/// The `n`-th allocation of device or pinned memory from now (1 is the next) finds no memory.
void fail_allocation(int n);

/// The next kernel to run on `gpu` faults.
void fail_next_launch(int gpu);

/// The `n`-th `cudaStreamWaitEvent`, or switch to a GPU, from now succeeds and does nothing, as if it had been left
/// out.
void drop_stream_wait(int n);
void drop_device_switch(int n);

/// Totals since the machine was set.
struct Counts {
  long allocations = 0;
  long synchronisations = 0;  ///< calls that block the host
  long stream_waits = 0;
  long device_switches = 0;
  long launches = 0;
  long graph_launches = 0;
  long calls = 0;  ///< of CUDA's functions
  long failed_calls = 0;
  long faults = 0;
  long stale_releases = 0;  ///< of what is gone already; on a GPU, its address may by then be another object's
  long direct_peer_copies = 0;
  long staged_peer_copies = 0;  ///< between GPUs with no access enabled
  std::size_t peak_bytes = 0;   ///< the most that any one GPU has held
};

Counts counts();

/// A kernel or a copy, as it was enqueued.
struct Operation {
  enum class Kind { kernel, copy };

  Kind kind = Kind::kernel;
  int gpu = 0;     ///< of its stream
  int source = 0;  ///< the GPU of a copy's end, or -1 for the host
  int target = 0;
  /// For each earlier operation, whether CUDA promises that it ends before this one starts: by the order of a stream,
  /// by events, or because the host had waited for it.
  std::vector<bool> after;
  std::size_t shared_bytes = 0;  ///< that a kernel's blocks ask for
};

/// Lists the operations that are enqueued while it is in scope. Their order is exact, and does not depend on the seed.
class History {
 public:
  History();
  ~History();
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  [[nodiscard]] const Operation& operator[](std::size_t number) const;
  /// The numbers of the operations of a kind on a GPU's streams, in the order that they were enqueued.
  [[nodiscard]] std::vector<std::size_t> find(Operation::Kind kind, int gpu) const;
  [[nodiscard]] bool precedes(std::size_t first, std::size_t second) const;
  /// Whether neither has to wait for the other.
  [[nodiscard]] bool may_overlap(std::size_t a, std::size_t b) const { return !precedes(a, b) && !precedes(b, a); }
  [[nodiscard]] bool host_waited_for(std::size_t number) const;
};

/// The GPUs whose primary context is started, in order. `cudaSetDevice` makes one, and so does any call on the current
/// GPU that is more than a question about the machine. With `$TEXFFT_EMULATED_TRACE` set to 1, each new one is printed.
std::vector<int> contexts();

/// Allocations, arrays, textures, streams, events, graphs and libraries that have not been destroyed. It first
/// unloads the modules that no plan holds, and it leaves out the byte by which the library watches each context.
long live_objects();

}  // namespace texfft::emulator
