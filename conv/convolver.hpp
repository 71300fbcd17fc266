#pragma once

#include <iosfwd>
#include <memory>
#include <string>

#include <texfft/conv/convolution.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/options.hpp>

namespace texfft {

class Convolver;

namespace detail {
/// The memory that the filter's spectrum takes.
std::size_t spectrum_bytes(const Convolver& convolver);
/// A convolver that keeps no filter, and serves `convolve_with` alone. Making it waits for no stream.
Convolver convolver_without_filter(const Convolution& convolution, const Options& options);
/// As `set_filter` and `execute`, but the spectrum goes to `spectrum`, which has `spectrum_bytes` on the convolver's
/// device and is aligned to 16 bytes. The convolver does not change.
void convolve_with(const Convolver& convolver, InputPointer filter, void* spectrum, InputPointer signal,
                   OutputPointer output, Stream stream, WorkspaceView workspace);
}  // namespace detail

/// A convolution made ready to run: it keeps the filter's spectrum. `execute` makes the same promises as a Plan's
/// calls.
class Convolver {
 public:
  /// `filter` may be in host memory or on the device, and is not needed once this returns.
  Convolver(const Convolution& convolution, InputPointer filter, const Options& options = {});
  Convolver(Convolver&& other) noexcept;
  Convolver& operator=(Convolver&& other) noexcept;
  ~Convolver();

  /// Signal and output live on the convolver's device and must not overlap.
  void execute(InputPointer signal, OutputPointer output, Stream stream = nullptr, WorkspaceView workspace = {}) const;

  /// Replaces the filter by another of the same shape, which lives on the convolver's device. It is enqueued like
  /// `execute`, and the caller orders it against executions on other streams.
  void set_filter(InputPointer filter, Stream stream = nullptr, WorkspaceView workspace = {});

  [[nodiscard]] const Convolution& convolution() const;
  [[nodiscard]] Device device() const;
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// The chosen segment or tile and its schedule, for people to read.
  [[nodiscard]] std::string describe() const;

 private:
  friend std::size_t detail::spectrum_bytes(const Convolver& convolver);
  friend Convolver detail::convolver_without_filter(const Convolution& convolution, const Options& options);
  friend void detail::convolve_with(const Convolver& convolver, InputPointer filter, void* spectrum,
                                    InputPointer signal, OutputPointer output, Stream stream, WorkspaceView workspace);

  struct State;
  explicit Convolver(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

std::ostream& operator<<(std::ostream& stream, const Convolver& convolver);

}  // namespace texfft
