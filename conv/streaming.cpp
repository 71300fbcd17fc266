#include <texfft/conv/streaming.hpp>

#include <algorithm>

#include <texfft/conv/graph_of.hpp>
#include <texfft/conv/rows.hpp>
#include <texfft/core/context.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/device/conv/border.cuh>

namespace texfft {
namespace {

using namespace detail;

/// Throws unless the convolution can stream.
Geometry streamed_geometry(const Convolution& convolution) {
  Geometry geometry = geometry_of(convolution);
  if (!runs_along_last_axis(geometry)) {
    throw Unsupported(concat("only a convolution along the last axis alone can stream: set axes to (-1) for signal ",
                             shape_text(convolution.signal), " and filter ", shape_text(convolution.filter)));
  }
  if (geometry.border == Border::wrap) {
    throw Unsupported("mode circular and boundary wrap cannot stream: their first outputs need the signal's end");
  }
  if (!convolution.load_hook.empty() || !convolution.store_hook.empty())
    throw Unsupported("a convolution with hooks cannot stream");
  return geometry;
}

/// The `valid` convolution of one window. With 2 taps outputs or more, a window holds both borders of a short signal.
Convolution window_convolution(Convolution convolution) {
  const Index taps = convolution.filter.back();
  convolution.signal.back() = std::max(convolution.signal.back(), 2 * taps) + taps - 1;
  convolution.mode = Mode::valid;
  convolution.anchor.clear();
  return convolution;
}

}  // namespace

/// The window holds the signal, borders included, from the first position that the next output needs; zeros follow.
class StreamingConvolver::State {
 public:
  State(const Convolution& convolution, const Geometry& geometry, InputPointer filter, const Options& options)
      : convolver_(window_convolution(convolution), filter, options),
        mode_(convolution.mode),
        border_(geometry.border),
        taps_(convolution.filter.back()),
        shift_(mode_ == Mode::valid ? taps_ - 1 : geometry.convolved[0].shift),
        window_(rows_of(convolver_.convolution().signal, convolution.signal_format)),
        next_window_(rows_of(convolver_.convolution().signal, convolution.signal_format)),
        result_(rows_of(output_shape(convolver_.convolution()), convolution.output_format)) {}

  [[nodiscard]] Device device() const { return convolver_.device(); }

  [[nodiscard]] Index push_count(Index samples) const {
    if (samples < 0 || samples > kMaxElements)
      throw InvalidArgument(concat("a piece cannot have ", samples, " samples"));
    if (border_ == Border::zero) return std::max<Index>(received_ + samples - shift_, 0) - emitted_;
    // A mirror reaches one sample further into the signal than it stands outside it, at either end.
    return received_ + samples > left_border() ? std::max<Index>(received_ + samples - shift_ - 1, 0) - emitted_ : 0;
  }

  [[nodiscard]] Index finish_count() const {
    if (received_ == 0) return 0;
    if (mode_ == Mode::valid) return received_ < taps_ ? taps_ - received_ + 1 : 0;
    return received_ + (mode_ == Mode::full ? taps_ - 1 : 0) - emitted_;
  }

  Index push(InputPointer piece, Index samples, OutputPointer output, Stream stream) {
    const DeviceGuard current(context_);
    const Index total = push_count(samples);
    const Rows from = checked("piece", piece, window_, samples, stream);
    const Rows to = checked("output", output, result_, total, stream);
    check_apart(from.operand("piece"), from.data, to.operand("output"), to.data);
    if (received_ == 0) window_.clear(stream);
    for (Index taken = 0, written = 0; taken < samples;) {
      const Index count = std::min(samples - taken, window_.columns - filled());
      const bool lacked_border = border_ != Border::zero && received_ <= left_border();
      window_.copy(filled(), from, taken, count, stream);
      taken += count;
      received_ += count;
      if (lacked_border && received_ > left_border()) add_borders(origin(), filled(), stream);
      written += emit(push_count(0), to, written, stream);
    }
    return total;
  }

  Index finish(OutputPointer output, Stream stream) {
    const DeviceGuard current(context_);
    const Index total = finish_count();
    const Rows to = checked("output", output, result_, total, stream);
    if (total > 0) {
      // In `valid`, outputs are left only if the whole signal lies within the filter.
      add_borders(mode_ == Mode::valid ? received_ - taps_ : origin(), total + taps_ - 1, stream);
      convolver_.execute(window_.data, result_.data, stream);
      to.copy(0, result_, 0, total, stream);
    }
    received_ = emitted_ = 0;
    return total;
  }

 private:
  [[nodiscard]] Index left_border() const { return taps_ - 1 - shift_; }
  /// The position in the signal of the window's first column.
  [[nodiscard]] Index origin() const { return emitted_ - left_border(); }
  [[nodiscard]] Index filled() const { return received_ - origin(); }

  [[nodiscard]] Rows rows_of(const Shape& shape, ElementFormat format) const {
    return Rows::allocate(device(), shape,
                          {convolver_.convolution().precision, convolver_.convolution().domain, format});
  }

  Rows checked(std::string_view role, InputPointer pointer, const Rows& own, Index columns, Stream stream) const {
    Rows given = own.like(pointer.address, columns);
    given.operand(role).check(pointer, device(), stream);
    return given;
  }

  /// Makes the window `count` positions from `first` on, as if the signal ended now. A window that reaches before
  /// the signal's start still holds all of it.
  void add_borders(Index first, Index count, Stream stream) {
    Shape sources(count);
    for (Index c = 0; c < count; ++c) {
      const Index source = fold(border_, first + c, received_);
      sources[c] = source < 0 ? -1 : source - origin();
    }
    window_.rearrange(sources, stream);
  }

  /// Writes the next `count` outputs at column `at`, and slides the window past them.
  Index emit(Index count, const Rows& output, Index at, Stream stream) {
    if (count == 0) return 0;
    convolver_.execute(window_.data, result_.data, stream);
    output.copy(at, result_, 0, count, stream);
    next_window_.clear(stream);
    next_window_.copy(0, window_, count, filled() - count, stream);
    std::swap(window_, next_window_);
    emitted_ += count;
    return count;
  }

  Convolver convolver_;
  const Context* context_ = Context::of(device());
  Mode mode_;
  Border border_;
  Index taps_;
  Index shift_;  ///< output i ends at sample i + shift
  Rows window_;
  Rows next_window_;
  Rows result_;
  Index received_ = 0;
  Index emitted_ = 0;
};

StreamingConvolver::StreamingConvolver(const Convolution& convolution, InputPointer filter, const Options& options) {
  Options with_workspace = options;
  with_workspace.workspace = WorkspaceOwner::plan;
  state_ = std::make_shared<State>(convolution, streamed_geometry(convolution), filter, with_workspace);
}

Index StreamingConvolver::push_count(Index samples) const { return state_->push_count(samples); }

Index StreamingConvolver::push(InputPointer piece, Index samples, OutputPointer output, Stream stream) {
  return state_->push(piece, samples, output, stream);
}

Index StreamingConvolver::finish_count() const { return state_->finish_count(); }

Index StreamingConvolver::finish(OutputPointer output, Stream stream) { return state_->finish(output, stream); }

Device StreamingConvolver::device() const { return state_->device(); }

}  // namespace texfft
