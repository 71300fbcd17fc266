#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <texfft/core/context.hpp>
#include <texfft/core/lifetime.hpp>

namespace texfft::detail {

/// Shares one immutable `T` among all who ask for the same key, for as long as any of them holds it.
template <class T>
class SharedPool {
 public:
  /// `make` returns a `std::shared_ptr<T>`. Different keys are made in parallel, and one key only once.
  template <class Make>
  std::shared_ptr<const T> get(const std::string& key, Make make) {
    const std::shared_ptr<Entry> entry = find(key);
    const std::scoped_lock lock(entry->making);
    if (!entry->value) entry->value = make();
    return {entry, entry->value.get()};
  }

 private:
  struct Entry {
    std::mutex making;
    std::shared_ptr<const T> value;
  };

  std::shared_ptr<Entry> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [](const auto& item) { return item.second.expired(); });
    std::shared_ptr<Entry> entry = entries_[key].lock();
    if (!entry) entries_[key] = entry = std::make_shared<Entry>();
    return entry;
  }

  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<Entry>> entries_;
};

/// From the one pool of a `T` that holds anything of CUDA's, which only those in the same context can share.
template <class T>
std::shared_ptr<const T> shared_on(int gpu, const std::string& key, const auto& make) {
  return immortal<SharedPool<T>>().get(std::to_string(Context::of(gpu).id()) + " " + key, make);
}

}  // namespace texfft::detail
