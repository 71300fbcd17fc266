#pragma once

#include <cuda_runtime_api.h>

#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <texfft/core/text.hpp>
#include <texfft/tests/emulator/emulator.hpp>

namespace texfft::emulator {

/// Thrown inside the emulator; `api` turns it into an error code.
struct Failure {
  cudaError_t code;
  std::string message;
};

template <class... Parts>
void require(bool condition, cudaError_t code, const Parts&... message) {
  if (!condition) throw Failure{code, detail::concat(message...)};
}

struct Gpu {
  Model model;
  std::set<int> enabled_peers;
  std::optional<Failure> fault;  ///< not yet reported
  bool fail_next_launch = false;
  int context_holders = 0;  ///< with none, the GPU has no context
};

/// What every part of the emulator shares, under one lock.
struct State {
  std::recursive_mutex mutex;
  Machine machine;
  std::vector<Gpu> gpus;
  std::mt19937 random;
  Counts counts;
  bool forked = false;
  long live_objects = 0;
  long failing_allocation = 0;                        ///< by its number in `counts`
  long dropped_wait = 0;                              ///< likewise
  long dropped_switch = 0;                            ///< likewise
  std::uint64_t next_handle = 0x7e57'0000'0000'0000;  ///< like no address, and never used twice

  void reset(Machine next);
};

/// One `T` that is never destroyed, as a program's own statics may call CUDA while it exits.
template <class T>
T& immortal() {
  static T& instance = *new T;
  return instance;
}

State& state();

/// The calling thread's current GPU.
int& current_gpu();

/// Makes `gpu` current, unless this is the switch that a test has dropped.
void switch_to(int gpu);

Gpu& gpu_at(int ordinal);

/// Refuses `what` ("the stream"), which belongs to GPU `owner`, on any other GPU.
void require_on(int gpu, int owner, const char* what);

inline bool one_in(unsigned n) { return state().random() % n == 0; }

/// Makes the failure the calling thread's last error.
cudaError_t report(const Failure& failure);

/// Makes the GPU's context, with one holder, unless it has one.
void make_context(int gpu);

/// The frame of a runtime function that needs no context on the current GPU.
template <class Body>
cudaError_t api_without_context(Body body) {
  if (state().forked) return report({cudaErrorInitializationError, "initialization error"});
  const std::scoped_lock lock(state().mutex);
  try {
    body();
    return cudaSuccess;
  } catch (const Failure& failure) {
    return report(failure);
  }
}

/// The frame of every other runtime function. CUDA lets any of them make a context on the current GPU, so all do.
template <class Body>
cudaError_t api(Body body) {
  return api_without_context([&] {
    if (current_gpu() < std::ssize(state().gpus)) make_context(current_gpu());
    body();
  });
}

/// The live objects behind one type of CUDA handle. Queued work may keep an object past its handle.
template <class Handle, class T>
class Handles {
 public:
  static Handle add(std::shared_ptr<T> object) {
    const auto handle = std::bit_cast<Handle>(++state().next_handle);
    all().emplace(handle, std::move(object));
    ++state().live_objects;
    return handle;
  }

  static const std::shared_ptr<T>& at(Handle handle) {
    const auto found = all().find(handle);
    require(found != all().end(), cudaErrorInvalidResourceHandle, T::kKind, " was destroyed or never made");
    return found->second;
  }

  static void remove(Handle handle) {
    at(handle);
    all().erase(handle);
    --state().live_objects;
  }

  static auto& all() { return immortal<std::map<Handle, std::shared_ptr<T>>>(); }
};

}  // namespace texfft::emulator
