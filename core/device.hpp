#pragma once

#include <string>

namespace texfft {

/// How many GPUs CUDA can use: 0 when there is no driver.
int gpu_count();

/// Where a plan runs, and so where its arrays live.
class Device {
 public:
  /// The CPU engine, on host memory.
  static constexpr Device cpu() { return Device(kCpu); }
  /// The GPU that CUDA numbers `ordinal`.
  static Device gpu(int ordinal);
  /// The calling thread's current GPU when the plan is made, or the CPU when there is none.
  static constexpr Device automatic() { return Device(kAutomatic); }

  /// The CPU or GPU that this stands for now.
  [[nodiscard]] Device resolved() const;

  [[nodiscard]] constexpr bool is_gpu() const { return ordinal_ >= 0; }
  [[nodiscard]] constexpr int ordinal() const { return ordinal_; }
  /// "CPU", or for instance "GPU 0 (NVIDIA H100 80GB HBM3)".
  [[nodiscard]] std::string name() const;

  constexpr bool operator==(const Device& other) const { return ordinal_ == other.ordinal_; }
  constexpr bool operator!=(const Device& other) const { return ordinal_ != other.ordinal_; }

 private:
  static constexpr int kCpu = -1;
  static constexpr int kAutomatic = -2;

  explicit constexpr Device(int ordinal) : ordinal_(ordinal) {}

  int ordinal_;
};

}  // namespace texfft
