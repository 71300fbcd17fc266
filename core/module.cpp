#include <texfft/core/module.hpp>

#include <list>
#include <mutex>

#include <texfft/core/driver.hpp>
#include <texfft/core/limits.hpp>
#include <texfft/core/shared_pool.hpp>

namespace texfft::detail {
namespace {

constexpr std::size_t kKeptModules = 64;

using Modules = std::list<std::shared_ptr<const Module>>;

/// The latest first.
struct Kept {
  std::mutex mutex;
  Modules modules;
};

/// Puts `latest` first, if there is one, and keeps at most `count`.
void keep(const std::shared_ptr<const Module>& latest, std::size_t count) {
  Modules leaving;  // unloading waits for the GPU, so they outlive the lock
  auto& [mutex, modules] = immortal<Kept>();
  const std::scoped_lock lock(mutex);
  modules.remove(latest);
  if (latest) modules.push_front(latest);
  while (modules.size() > count) leaving.splice(leaving.end(), modules, std::prev(modules.end()));
}

std::shared_ptr<Module> load(const Binary& binary, int gpu) {
  const ContextGuard guard(Context::of(gpu));
  const RelaxedCapture relaxed;
  Drain drain(gpu);
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, binary.image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "loading a kernel");
  return std::make_shared<Module>(Module{{library, unload_library}, binary.symbol, std::move(drain)});
}

}  // namespace

std::shared_ptr<const Module> load_module(const KernelSource& source, int gpu) {
  const int architecture = limits_of(gpu).architecture;
  auto module = shared_on<Module>(gpu, fingerprint(source, architecture),
                                  [&] { return load(*compile_once(source, architecture), gpu); });
  keep(module, kKeptModules);
  return module;
}

void unload_idle_modules() { keep(nullptr, 0); }

}  // namespace texfft::detail
