#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>

#include <texfft/core/device.hpp>

namespace texfft::detail {

/// A CUDA context. Memory, textures, streams, events and loaded kernels belong to one, and end with it. There is one
/// object for each context that texfft has met, and it outlives that context, so addresses compare them.
///
/// A green context is a part of the primary context and owns no memory, so it stands for the primary one here.
class Context {
 public:
  /// The context in which this thread works on that GPU: its current one if that is the GPU's, else the primary one.
  static const Context& of(int gpu);
  /// Null for the CPU.
  static const Context* of(Device device) { return device.is_gpu() ? &of(device.ordinal()) : nullptr; }

  /// False once the program has destroyed or reset it.
  [[nodiscard]] bool alive() const noexcept;

  [[nodiscard]] int gpu() const { return gpu_; }
  [[nodiscard]] CUcontext handle() const { return handle_; }
  /// Unlike the handle, it is never given to another context. The key of whatever plans share starts with it.
  [[nodiscard]] std::uint64_t id() const { return id_; }

 private:
  friend class DeviceGuard;

  /// Null if the thread has none, or has one that has ended.
  static const Context* current();
  static const Context& primary(int gpu);

  int gpu_ = 0;
  CUcontext handle_ = nullptr;
  std::uint64_t id_ = 0;
  // The handle of a destroyed context dangles. A byte of its memory can still be asked about, and CUDA never gives
  // that allocation's number to another.
  void* byte_ = nullptr;
  std::uint64_t byte_id_ = 0;
};

/// Makes a context current for a scope, and then brings back the thread's own, or its having none.
class ContextGuard {
 public:
  /// Throws DeviceError if the context has ended.
  explicit ContextGuard(const Context& context);
  ~ContextGuard();
  ContextGuard(const ContextGuard&) = delete;
  ContextGuard& operator=(const ContextGuard&) = delete;

 private:
  bool pushed_ = false;
};

/// As a ContextGuard, for work on the caller's streams: a thread in a green context of that context stays there, with
/// its default stream. With no context, or for the CPU, it does nothing.
class DeviceGuard {
 public:
  explicit DeviceGuard(const Context* context);
  explicit DeviceGuard(int gpu) : DeviceGuard(&Context::of(gpu)) {}
  explicit DeviceGuard(Device device) : DeviceGuard(Context::of(device)) {}

 private:
  std::optional<ContextGuard> guard_;
};

}  // namespace texfft::detail
