#pragma once

#include <array>
#include <memory>
#include <mutex>

#include <texfft/dropin/status.hpp>
#include <texfft/dropin/transform.hpp>

namespace texfft::detail::dropin {

/// What a cufftHandle stands for.
struct Handle {
  /// Throws Failure unless a make-plan call has succeeded.
  Transform& planned();

  std::mutex mutex;
  std::shared_ptr<Transform> transform;
  Stream stream = nullptr;
  bool allocates = true;
  WorkArea work_area;
  /// By cufftProperty, from 1. They steer cuFFT's planner, and are only kept here.
  std::array<long long, 4> properties = {};
};

/// Numbers start at 1 and are not used again, so a stale one is refused.
cufftHandle add_handle(std::shared_ptr<Handle> handle);

/// These throw Failure for a number that is not in use.
std::shared_ptr<Handle> find_handle(cufftHandle number);
void remove_handle(cufftHandle number);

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
