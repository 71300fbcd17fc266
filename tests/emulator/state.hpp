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

#include <texfft/core/lifetime.hpp>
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

/// Its address is its handle. A primary context keeps that when it is reset and started again.
struct Context {
  int gpu = 0;
  std::uint64_t id = 0;      ///< 0 before it is started and after it has ended
  Context* whole = nullptr;  ///< the primary context that a green one is a part of
  int largest_cluster = 16;

  /// Of the memory that is allocated in it.
  [[nodiscard]] Context& owner() { return whole != nullptr ? *whole : *this; }
};

struct Gpu {
  Model model;
  std::set<int> enabled_peers;
  std::optional<Failure> fault;  ///< not yet reported
  bool fail_next_launch = false;
  bool has_imports = false;
  Context* primary = nullptr;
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

using detail::immortal;

State& state();

/// Not started. It is never destroyed.
Context& add_context(Context context);
/// The same, started.
Context& create_context(Context context);
Context& start_primary(int gpu);
/// Its work runs first, and all that it owns is released.
void end_context(Context& context);

/// The calling thread's, or null.
Context*& current_context();
int current_gpu();
/// The id of the context that owns what is allocated now, or 0.
std::uint64_t current_owner();

/// Makes a context current, unless this is the switch that a test has dropped.
void switch_to(Context& context);
void push_context(Context& context);
void pop_context();

/// What the runtime does first: a thread with no context, or with a primary one that was reset, gets a primary one.
void bind_context();

Gpu& gpu_at(int ordinal);

/// Refuses `what` ("the stream"), which belongs to GPU `owner`, on any other GPU.
void require_on(int gpu, int owner, const char* what);

/// Refuses `what`, which belongs to the context with the id `owner`, in any other.
void require_in_context(std::uint64_t owner, const char* what);

inline bool one_in(unsigned n) { return state().random() % n == 0; }

/// Makes the failure the calling thread's last error.
cudaError_t report(const Failure& failure);

/// The frame of a runtime function that needs no context on the current GPU.
template <class Body>
cudaError_t api_without_context(Body body) {
  if (state().forked) return report({cudaErrorInitializationError, "initialization error"});
  const std::scoped_lock lock(state().mutex);
  ++state().counts.calls;
  try {
    body();
    return cudaSuccess;
  } catch (const Failure& failure) {
    ++state().counts.failed_calls;
    return report(failure);
  }
}

/// The frame of every other runtime function. CUDA lets any of them make a context on the current GPU, so all do.
template <class Body>
cudaError_t api(Body body) {
  return api_without_context([&] {
    if (!state().gpus.empty()) bind_context();
    body();
  });
}

/// Each releases the handles of one type that belong to the context with that id.
using Removers = std::vector<void (*)(std::uint64_t)>;

/// The live objects behind one type of CUDA handle. Queued work may keep an object past its handle.
template <class Handle, class T>
class Handles {
 public:
  /// The handle ends with the context `owner`. With 0 it belongs to none.
  static Handle add(std::shared_ptr<T> object, std::uint64_t owner = current_context()->id) {
    [[maybe_unused]] static const auto listed = immortal<Removers>().emplace_back(remove_all_of);
    const auto handle = std::bit_cast<Handle>(++state().next_handle);
    owners().emplace(handle, owner);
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
    if (!all().contains(handle)) ++state().counts.stale_releases;
    at(handle);
    all().erase(handle);
    owners().erase(handle);
    --state().live_objects;
  }

  static auto& all() { return immortal<std::map<Handle, std::shared_ptr<T>>>(); }
  static auto& owners() { return immortal<std::pair<Handles, std::map<Handle, std::uint64_t>>>().second; }

 private:
  static void remove_all_of(std::uint64_t context) {
    for (const auto& [handle, owner] : std::map(owners())) {
      if (owner == context) remove(handle);
    }
  }
};

}  // namespace texfft::emulator
