#include <texfft/dropin/handles.hpp>

#include <limits>
#include <unordered_map>

#include <texfft/core/captures.hpp>

namespace texfft::detail::dropin {
namespace {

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

}  // namespace

Transform& Handle::planned() {
  if (!transform) fail(CUFFT_INVALID_PLAN, "the handle has no plan yet");
  return *transform;
}

cufftHandle add_handle(std::shared_ptr<Handle> handle) {
  Registry& all = immortal<Registry>();
  const std::scoped_lock lock(all.mutex);
  if (all.last == std::numeric_limits<cufftHandle>::max()) fail(CUFFT_ALLOC_FAILED, "every handle has been used");
  all.handles.emplace(++all.last, std::move(handle));
  return all.last;
}

std::shared_ptr<Handle> find_handle(cufftHandle number) {
  Registry& all = immortal<Registry>();
  const std::scoped_lock lock(all.mutex);
  return all.find(number)->second;
}

void remove_handle(cufftHandle number) {
  Registry& all = immortal<Registry>();
  std::unique_lock lock(all.mutex);
  const auto removed = all.handles.extract(all.find(number));
  lock.unlock();  // the plan's destructor may wait for the GPU
  drop_what_graphs_left();
}

}  // namespace texfft::detail::dropin
