#pragma once

#include <array>
#include <limits>
#include <memory>
#include <mutex>
#include <unordered_map>

#include <texfft/core/captures.hpp>
#include <texfft/dropin/status.hpp>
#include <texfft/dropin/transform.hpp>

namespace texfft::detail::dropin {

/// What a cufftHandle stands for.
struct Handle {
  /// Throws Failure unless a make-plan call has succeeded.
  Transform& planned() {
    if (!transform) fail(CUFFT_INVALID_PLAN, "the handle has no plan yet");
    return *transform;
  }

  std::mutex mutex;
  std::shared_ptr<Transform> transform;
  Stream stream = nullptr;
  bool allocates = true;
  WorkArea work_area;
  /// By cufftProperty, from 1. They steer cuFFT's planner, and are only kept here.
  std::array<long long, 4> properties = {};
};

struct Registry {
  std::mutex mutex;
  std::unordered_map<cufftHandle, std::shared_ptr<Handle>> handles;
  cufftHandle last = 0;

  auto find(cufftHandle number) {
    const auto found = handles.find(number);
    if (found == handles.end()) fail(CUFFT_INVALID_PLAN, number, " is no handle");
    return found;
  }
};

/// Numbers start at 1 and are not used again, so a stale one is refused.
inline cufftHandle add_handle(std::shared_ptr<Handle> handle) {
  Registry& all = immortal<Registry>();
  const std::scoped_lock lock(all.mutex);
  if (all.last == std::numeric_limits<cufftHandle>::max()) fail(CUFFT_ALLOC_FAILED, "every handle has been used");
  all.handles.emplace(++all.last, std::move(handle));
  return all.last;
}

/// These throw Failure for a number that is not in use.
inline std::shared_ptr<Handle> find_handle(cufftHandle number) {
  Registry& all = immortal<Registry>();
  const std::scoped_lock lock(all.mutex);
  return all.find(number)->second;
}

inline void remove_handle(cufftHandle number) {
  Registry& all = immortal<Registry>();
  std::unique_lock lock(all.mutex);
  const auto removed = all.handles.extract(all.find(number));
  lock.unlock();  // the plan's destructor may wait for the GPU
  drop_what_graphs_left();
}

/// As `guarded`, with `work(Handle&)` run under the handle's lock.
template <class Work>
cufftResult with_handle(const char* function, cufftHandle number, Work work) noexcept {
  return guarded(function, [&] {
    const std::shared_ptr<Handle> handle = find_handle(number);
    const std::scoped_lock lock(handle->mutex);
    work(*handle);
  });
}

}  // namespace texfft::detail::dropin
