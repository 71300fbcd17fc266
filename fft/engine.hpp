#pragma once

#include <memory>
#include <string>

#include <texfft/core/options.hpp>
#include <texfft/fft/steps.hpp>

namespace texfft::detail {

struct PortValues;

enum class Direction { forward, inverse };

/// One execution, its arguments checked.
struct Call {
  const void* input = nullptr;
  void* output = nullptr;
  void* workspace = nullptr;
  Stream stream = nullptr;
  Direction direction = Direction::forward;
  double scale = 1;
  const PortValues* values = nullptr;  ///< where the steps' adaptors need any
};

/// What runs behind a Plan: kernels on a GPU, or loops on the CPU.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Safe from several threads, given different workspaces. On a GPU, that GPU must be current.
  virtual void run(const Call& call) const = 0;
  [[nodiscard]] virtual std::size_t workspace_bytes() const = 0;
  /// Of the tables that it keeps, as far as they grow in proportion to a length.
  [[nodiscard]] virtual std::size_t held_bytes() const = 0;
  /// Lines of text, each ending in a newline.
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// At most: Bluestein keeps a chirp and turns of its points, and a spectrum of the padded length.
std::size_t chirp_bytes(const Steps& steps);

/// What the device and the twiddle source of `options` can serve.
Radices radices_for(const Options& options);

/// `options.device` is resolved.
std::unique_ptr<Engine> make_cpu_engine(const Steps& steps, const Options& options);
std::unique_ptr<Engine> make_gpu_engine(const Steps& steps, const Options& options);

}  // namespace texfft::detail
