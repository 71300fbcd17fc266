#include <texfft/core/lifetime.hpp>

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

/// glibc's own way to give a thread a destructor; `module` is any address in the caller's library. A C++ library that
/// was built for an older glibc, as the wheel's is, makes a `thread_local`'s destructor an ordinary exit handler.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __cxa_thread_atexit_impl(void (*destructor)(void*), void* object, void* module);

namespace texfft::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// Longer than CUDA takes to shut down.
constexpr std::chrono::seconds kExitTime(3);

enum class Phase { running, draining, exiting };

std::atomic<Phase> phase = Phase::running;
std::atomic<Clock::time_point> held_until;
std::atomic<int> busy_threads = 0;
thread_local int open_scopes = 0;
thread_local bool ends_process = false;

void nap() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

void begin_exit() {
  if (phase != Phase::running) return;
  ends_process = true;
  phase = Phase::draining;
  while (busy_threads > (open_scopes > 0 ? 1 : 0)) nap();
  held_until = Clock::now() + kExitTime;
  phase = Phase::exiting;
}

/// NVRTC makes static objects as it compiles, and those are destroyed before any exit handler that is older. Only the
/// exiting thread's own destructors run before all handlers, so the main thread gets one as the library loads.
[[maybe_unused]] const bool kWatching = [] {
  pthread_atfork(nullptr, nullptr, [] { busy_threads = open_scopes > 0 ? 1 : 0; });
  if (syscall(SYS_gettid) == getpid()) __cxa_thread_atexit_impl([](void*) { begin_exit(); }, nullptr, &phase);
  return true;
}();

}  // namespace

Busy::Busy() {
  if (open_scopes == 0) {
    // For an exit from another thread.
    [[maybe_unused]] static const int registered = std::atexit(begin_exit);
    ++busy_threads;
    if (phase != Phase::running) {
      --busy_threads;
      while (phase == Phase::draining) nap();
      hold_while_exiting();
      ++busy_threads;
    }
  }
  ++open_scopes;
}

Busy::~Busy() {
  if (--open_scopes == 0) --busy_threads;
}

bool is_exiting() { return phase != Phase::running; }

void hold_while_exiting() {
  if (phase == Phase::exiting && !ends_process) std::this_thread::sleep_until(held_until.load());
}

}  // namespace texfft::detail
