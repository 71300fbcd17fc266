// Contexts, each thread's stack of them, and what ends with one.

#include <array>
#include <cstdlib>
#include <deque>
#include <iostream>

#include <texfft/tests/emulator/memory.hpp>
#include <texfft/tests/emulator/streams.hpp>
#include <texfft/tests/emulator/textures.hpp>

namespace texfft::emulator {
namespace {

/// The current context is at `depth`. It has no destructor, as a program's own statics may push while it exits.
struct Stack {
  std::array<Context*, 64> contexts{};
  std::size_t depth = 0;
};
thread_local Stack stack;

void start(Context& context) {
  context.id = ++state().next_handle;
  if (const char* trace = std::getenv("TEXFFT_EMULATED_TRACE"); trace != nullptr && *trace == '1') {
    std::cerr << detail::concat("context on GPU ", context.gpu, "\n");
  }
}

}  // namespace

Context& add_context(Context context) { return immortal<std::deque<Context>>().emplace_back(context); }

Context*& current_context() { return stack.contexts.at(stack.depth); }

int current_gpu() { return current_context() != nullptr ? current_context()->gpu : 0; }

std::uint64_t current_owner() { return current_context() != nullptr ? current_context()->owner().id : 0; }

Context& start_primary(int gpu) {
  Context& primary = *gpu_at(gpu).primary;
  if (primary.id == 0) start(primary);
  return primary;
}

void switch_to(Context& context) {
  if (++state().counts.device_switches != state().dropped_switch) current_context() = &context;
}

void push_context(Context& context) {
  require(context.id != 0, cudaErrorContextIsDestroyed, "the context has ended");
  Context* before = current_context();
  stack.contexts.at(++stack.depth) = before;
  switch_to(context);
}

void pop_context() {
  require(stack.depth > 0, cudaErrorDeviceUninitialized, "no context was pushed");
  --stack.depth;
}

void bind_context() {
  Context*& current = current_context();
  if (current == nullptr || current == gpu_at(current->gpu).primary) current = &start_primary(current_gpu());
  require(current->id != 0, cudaErrorContextIsDestroyed, "the current context has ended");
}

void end_context(Context& context) {
  if (context.id == 0) return;
  drain(context.gpu);
  remove_regions_of(context.id);
  for (const auto& remove : immortal<Removers>()) remove(context.id);
  context.id = 0;
}

Context& create_context(Context context) {
  Context& made = add_context(context);
  start(made);
  return made;
}

}  // namespace texfft::emulator

using namespace texfft::emulator;

cudaError_t cudaDeviceReset() {
  return api_without_context([] { end_context(*gpu_at(current_gpu()).primary); });
}
