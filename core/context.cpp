#include <texfft/core/context.hpp>

#include <map>
#include <mutex>

#include <texfft/core/cuda.hpp>
#include <texfft/core/driver.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/lifetime.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

/// By the id of a context, or of a green context of it.
struct Known {
  std::mutex mutex;
  std::map<std::uint64_t, const Context*> contexts;
};

}  // namespace

const Context* Context::current() {
  thread_local std::uint64_t latest_id = 0;
  thread_local const Context* latest = nullptr;
  const std::uint64_t id = context_id(nullptr);
  if (id == 0) return nullptr;
  if (id == latest_id) return latest;

  auto& [mutex, contexts] = immortal<Known>();
  const std::scoped_lock lock(mutex);
  if (!contexts.contains(id)) {
    const RelaxedCapture relaxed;
    Context met;
    check_allocation(cudaMalloc(&met.byte_, 1), 1);
    const Allocation byte = allocation_at(met.byte_);
    met.gpu_ = current_gpu();
    met.handle_ = byte.owner;
    met.id_ = context_id(byte.owner);
    met.byte_id_ = byte.id;
    if (contexts.contains(met.id_)) {
      cudaFree(met.byte_);
    } else {
      contexts[met.id_] = new Context(met);
    }
    contexts[id] = contexts[met.id_];
  }
  latest_id = id;
  return latest = contexts[id];
}

const Context& Context::primary(int gpu) {
  push_context(primary_context(gpu));
  const struct Popping {
    ~Popping() { pop_context(); }
  } popping;
  const Context* started = current();
  if (started == nullptr) throw DeviceError(concat("GPU ", gpu, " was reset while texfft was starting it"));
  return *started;
}

const Context& Context::of(int gpu) {
  const Context* own = current_gpu() == gpu ? current() : nullptr;
  return own != nullptr ? *own : primary(gpu);
}

bool Context::alive() const noexcept { return allocation_at(byte_).id == byte_id_; }

ContextGuard::ContextGuard(const Context& context) {
  if (context_id(nullptr) == context.id()) return;
  if (!context.alive()) {
    hold_while_exiting();
    throw DeviceError(concat("the CUDA context on GPU ", context.gpu(),
                             " that this was made in has been destroyed or reset: make it again"));
  }
  push_context(context.handle());
  pushed_ = true;
}

ContextGuard::~ContextGuard() {
  if (pushed_) pop_context();
}

DeviceGuard::DeviceGuard(const Context* context) {
  if (context == nullptr || context_id(nullptr) == context->id()) return;
  if (current_gpu() != context->gpu() || Context::current() != context) guard_.emplace(*context);
}

}  // namespace texfft::detail
