#pragma once

#include <texfft/conv/streaming.hpp>
#include <texfft/core/workspace.hpp>
#include <texfft/fft/graph/operand.hpp>

namespace texfft::python {

/// A streaming convolver whose calls may come on any streams: each waits, on its own, for the one before. The caller
/// keeps other threads out from asking for a count until the call that writes that many outputs has returned.
class StreamingJob {
 public:
  /// `filter` is in host memory.
  StreamingJob(const Convolution& convolution, const void* filter, const Options& options)
      : convolver_(convolution, filter, options), turns_(options.device) {}

  [[nodiscard]] Index push_count(Index samples) const { return convolver_.push_count(samples); }
  [[nodiscard]] Index finish_count() const { return convolver_.finish_count(); }

  void push(const void* piece, Index samples, void* output, Stream stream) {
    in_turn(stream, [&] { convolver_.push(piece, samples, output, stream); });
  }

  void finish(void* output, Stream stream) {
    in_turn(stream, [&] { convolver_.finish(output, stream); });
  }

 private:
  template <class Work>
  void in_turn(Stream stream, Work work) {
    if (!convolver_.device().is_gpu()) return work();
    const detail::DeviceGuard current(context_);
    const detail::RelaxedCapture relaxed;  // a border waits for the stream, while another may be being captured
    turns_.take(stream, work);
  }

  StreamingConvolver convolver_;
  const detail::Context* context_ = detail::Context::of(convolver_.device());
  detail::Turns turns_;
};

}  // namespace texfft::python
