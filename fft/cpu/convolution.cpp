#include <algorithm>

#include <texfft/core/text.hpp>
#include <texfft/fft/cpu/conv_tiles.hpp>
#include <texfft/fft/cpu/lanes.hpp>
#include <texfft/fft/cpu/memory.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/fft/graph/layout.hpp>
#include <texfft/fft/runtime/engine.hpp>

namespace texfft::detail {
namespace cpu {
namespace {

/// Small tiles are transformed in bundles of about this many points, which fills the vectors' lanes.
constexpr Index kBundlePoints = 1 << 14;

/// Where one entry of the batch starts. `spectrum` counts filters.
struct Start {
  Index signal = 0;
  Index filter = 0;
  Index output = 0;
  Index spectrum = 0;
};

/// The entries of the batch along some of its axes.
class Entries {
 public:
  Entries(const std::vector<ConvAxis>& batch, bool (*chosen)(const ConvAxis&)) {
    Index filters = 1;
    for (auto axis = batch.rbegin(); axis != batch.rend(); filters *= axis++->filter) {
      if (!chosen(*axis)) continue;
      axes_.push_back(
          {axis->output,
           {axis->signal_stride, axis->filter_stride, axis->output_stride, axis->filter > 1 ? filters : 0}});
      count_ *= axis->output;
    }
  }

  [[nodiscard]] Index count() const { return count_; }

  Start operator[](Index index) const {
    Start start;
    for (const auto& [extent, stride] : axes_) {
      const Index i = index % extent;
      start = {start.signal + i * stride.signal, start.filter + i * stride.filter, start.output + i * stride.output,
               start.spectrum + i * stride.spectrum};
      index /= extent;
    }
    return start;
  }

 private:
  std::vector<std::pair<Index, Start>> axes_;
  Index count_ = 1;
};

/// `T` is `Real` or `std::complex<Real>`.
template <class Real, class T>
class CpuConvolver final : public Engine {
 public:
  CpuConvolver(const OverlapSave& work, Options options)
      : work_(work),
        tiling_(work.geometry),
        signals_(work.geometry.batch, [](const ConvAxis& axis) { return axis.signal > 1; }),
        bank_(work.geometry.batch, [](const ConvAxis& axis) { return axis.signal == 1; }),
        filters_(work.geometry.batch, [](const ConvAxis& axis) { return axis.filter > 1; }),
        tiles_(signals_.count() * tiling_.count()),
        bundle_(std::clamp<Index>(kBundlePoints / element_count(tiling_.shape(), "tile"), 1, tiles_)) {
    const int threads =
        reserve_threads(options.threads, std::min(tiles_, kMaxLength) * std::min(tiling_.points(), kMaxLength));
    teams_ = static_cast<int>(std::min<Index>(threads, ceil_div(tiles_, bundle_)));
    options.threads = threads / teams_;

    constexpr bool real = std::is_same_v<T, Real>;
    const auto graph = [&](Kind halving) {
      return dense_transform(real ? halving : Kind::complex, tiling_.shape(), bundle_, work.geometry.type.precision);
    };
    forward_ = make_cpu_engine(decompose(graph(Kind::real_to_complex)), options);
    inverse_ = make_cpu_engine(decompose(graph(Kind::complex_to_real)), options);
    bins_ = element_count(graph(Kind::real_to_complex).operands[1].shape) / bundle_;
    spectrum_points_ = element_count({filters_.count(), bins_}, "filters' spectrum");
  }

  void transform_filter(const void* filter, const Call& call) const override {
    for_bundles(filters_.count(), call, [&](const Buffers& buffers, Index first, Index count) {
      for (Index i = 0; i < count; ++i) {
        tiling_.load_filter(
            Samples<T>(filter, work_.filter_type) + work_.geometry.first_tap + filters_[first + i].filter,
            buffers.tiles + i * tiling_.points());
      }
      transform(buffers, count, 1 / static_cast<double>(tiling_.points()));
      std::copy_n(buffers.spectra, count * bins_, static_cast<Complex<Real>*>(call.spectrum) + first * bins_);
    });
  }

  void run(const Call& call) const override {
    for_bundles(tiles_, call, [&](const Buffers& buffers, Index first, Index count) {
      for (Index i = 0; i < count; ++i) {
        const Samples<T> signal =
            Samples<T>(call.input, work_.signal_type) + signals_[(first + i) / tiling_.count()].signal;
        tiling_.load_signal(signal, (first + i) % tiling_.count(), buffers.tiles + i * tiling_.points());
      }
      transform(buffers, count, 1);
      for (Index filter = 0; filter < bank_.count(); ++filter) {
        filter_and_store(buffers, first, count, bank_[filter], static_cast<const Complex<Real>*>(call.spectrum),
                         Samples<T>(call.output, work_.output_type));
      }
    });
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return kScratchAlignment + teams_ * team_bytes(); }
  [[nodiscard]] std::size_t spectrum_bytes() const override { return spectrum_points_ * sizeof(Complex<Real>); }

  [[nodiscard]] std::string describe() const override {
    return concat("overlap-save on ", tiles_, " tiles of ", shape_text(tiling_.shape()), ", ", bundle_,
                  " to a bundle, bundles at a time: ", teams_, ", filters for each tile: ", bank_.count(), "\n",
                  forward_->describe());
  }

 private:
  /// A team's part of the workspace: three bundles, then what the transforms need.
  struct Buffers {
    T* tiles;
    Complex<Real>* spectra;
    Complex<Real>* products;
    void* scratch;
  };

  [[nodiscard]] std::size_t bundle_bytes() const {
    return round_up(bundle_ * bins_ * sizeof(Complex<Real>), kScratchAlignment);
  }

  [[nodiscard]] std::size_t team_bytes() const {
    return 3 * bundle_bytes() +
           round_up(std::max(forward_->workspace_bytes(), inverse_->workspace_bytes()), kScratchAlignment);
  }

  /// Calls `work(buffers, first, count)` on bundles that together make `tiles`.
  template <class Work>
  void for_bundles(Index tiles, const Call& call, Work work) const {
    parallel_for(teams_, ceil_div(tiles, bundle_), [&](int team, Index begin, Index end) {
      const auto part = [&](int i) {
        return aligned_after<Complex<Real>>(call.workspace, team * team_bytes() + i * bundle_bytes());
      };
      const Buffers buffers = {reinterpret_cast<T*>(part(0)), part(1), part(2), part(3)};
      for (Index i = begin; i < end; ++i) work(buffers, i * bundle_, std::min(bundle_, tiles - i * bundle_));
    });
  }

  /// The first `count` tiles, and zeros for the rest of the bundle.
  void transform(const Buffers& buffers, Index count, double scale) const {
    std::fill(buffers.tiles + count * tiling_.points(), buffers.tiles + bundle_ * tiling_.points(), T{});
    std::fill(buffers.products + count * bins_, buffers.products + bundle_ * bins_, Complex<Real>{});
    forward_->run({buffers.tiles, buffers.spectra, buffers.scratch, nullptr, Direction::forward, scale});
  }

  void filter_and_store(const Buffers& buffers, Index first, Index count, const Start& filter,
                        const Complex<Real>* spectra, Samples<T> output) const {
    for (Index i = 0; i < count; ++i) {
      const Complex<Real>* response =
          &spectra[(signals_[(first + i) / tiling_.count()].spectrum + filter.spectrum) * bins_];
      vectorised([response, bins = bins_, from = buffers.spectra + i * bins_, to = buffers.products + i * bins_] {
        for (Index k = 0; k < bins; ++k) to[k] = from[k] * response[k];
      });
    }
    inverse_->run({buffers.products, buffers.tiles, buffers.scratch, nullptr, Direction::inverse, 1});
    for (Index i = 0; i < count; ++i) {
      tiling_.store_output(buffers.tiles + i * tiling_.points(), (first + i) % tiling_.count(),
                           output + signals_[(first + i) / tiling_.count()].output + filter.output);
    }
  }

  OverlapSave work_;
  Tiling tiling_;
  Entries signals_;
  Entries bank_;  ///< the filters that share one signal
  Entries filters_;
  Index tiles_;  ///< of all signals
  Index bundle_;
  Index bins_;  ///< of one tile's spectrum
  Index spectrum_points_;
  int teams_;
  std::unique_ptr<Engine> forward_;
  std::unique_ptr<Engine> inverse_;
};

/// `sums[i]` gains `factors[i step] samples[i]`.
template <class T>
void add_products(const T* factors, Index step, const T* samples, Index count, T* sums) {
  vectorised([=, factor = *factors] {
    for (Index i = 0; step == 0 && i < count; ++i) sums[i] += factor * samples[i];
    for (Index i = 0; step != 0 && i < count; ++i) sums[i] += factors[i * step] * samples[i];
  });
}

/// Adds shifted pieces of lines, one for each tap. A batch axis counts as one with a single tap.
template <class Real, class T>
class CpuDirectSum final : public Engine {
 public:
  CpuDirectSum(const DirectSum& work, const Options& options) : work_(work) {
    for (const ConvAxis& axis : work.geometry.convolved) axes_.push_back({axis});
    for (const ConvAxis& axis : work.geometry.batch)
      axes_.push_back({{axis.output, 1, axis.output, axis.signal_stride, 0, axis.output_stride}, axis.filter_stride});
    // The lines follow the fastest axis that is long enough, or else the longest.
    std::ranges::sort(axes_, {}, &Axis::output_stride);
    const auto worth = [](const Axis& axis) { return std::min(axis.output, kLongEnough); };
    along_ = std::ranges::max_element(axes_, {}, worth) - axes_.begin();
    axes_[along_].piece = kPiece;
    for (const Axis& axis : axes_) pieces_ *= axis.pieces();
    threads_ = reserve_threads(options.threads, element_count(work.geometry.output_shape));
  }

  void run(const Call& call) const override {
    const Samples<T> signal(call.input, work_.signal_type);
    const Samples<T> output(call.output, work_.output_type);
    const T* filter = static_cast<const T*>(call.values.multiplier) + work_.geometry.first_tap;
    parallel_for(threads_, pieces_, [&](int /*thread*/, Index begin, Index end) {
      Piece piece;
      for (Index i = begin; i < end; ++i) {
        const Index start = open(i, piece);
        add(0, signal, filter, piece);
        (output + start).store(axes_[along_].output_stride, piece.count, piece.sums.data());
      }
    });
  }

 private:
  static constexpr Index kPiece = 1024;
  static constexpr Index kLongEnough = 16;

  struct Axis : ConvAxis {
    Index bank_stride = 0;  ///< from the filter of one output to that of the next
    Index piece = 1;

    [[nodiscard]] Index pieces() const { return ceil_div(output, piece); }
  };

  struct Piece {
    std::array<Index, kMostConvolvedAxes + kMostBatchAxes> first;  ///< output, along each axis
    Index count;
    std::array<T, kPiece + kMostDirectTaps> window;
    std::array<T, kPiece> sums;
  };

  /// Returns where the piece starts in the output.
  Index open(Index number, Piece& piece) const {
    Index start = 0;
    for (std::size_t i = 0; i < axes_.size(); number /= axes_[i++].pieces()) {
      piece.first[i] = number % axes_[i].pieces() * axes_[i].piece;
      start += piece.first[i] * axes_[i].output_stride;
    }
    piece.count = std::min(kPiece, axes_[along_].output - piece.first[along_]);
    std::fill_n(piece.sums.begin(), piece.count, T{});
    return start;
  }

  /// Adds a line for each combination of taps along the other axes, from number `i` on.
  void add(std::size_t i, Samples<T> signal, const T* taps, Piece& piece) const {
    if (i == axes_.size()) return add_line(signal, taps, piece);
    const Axis& axis = axes_[i];
    taps += piece.first[i] * axis.bank_stride;
    if (i == along_) return add(i + 1, signal, taps, piece);
    for (Index j = 0; j < axis.filter; ++j) {
      const Index position = fold(work_.geometry.border, piece.first[i] + axis.shift - j, axis.signal);
      if (position >= 0) add(i + 1, signal + position * axis.signal_stride, taps + j * axis.filter_stride, piece);
    }
  }

  void add_line(Samples<T> signal, const T* taps, Piece& piece) const {
    const Axis& axis = axes_[along_];
    auto& [first, count, window, sums] = piece;
    const Index before = axis.filter - 1;
    load_row(signal, axis, work_.geometry.border, first[along_] + axis.shift - before, count + before, window.data());
    for (Index j = 0; j <= before; ++j)
      add_products(taps + j * axis.filter_stride, axis.bank_stride, &window[before - j], count, sums.data());
  }

  DirectSum work_;
  std::vector<Axis> axes_;  ///< fastest first
  std::size_t along_;
  Index pieces_ = 1;
  int threads_;
};

template <template <class, class> class Sums>
std::unique_ptr<Engine> make_convolver(const auto& work, const Options& options) {
  const auto in = [&]<class Real>(Real) -> std::unique_ptr<Engine> {
    if (work.geometry.type.domain == Domain::real) return std::make_unique<Sums<Real, Real>>(work, options);
    return std::make_unique<Sums<Real, std::complex<Real>>>(work, options);
  };
  return work.geometry.type.precision == Precision::f32 ? in(float{}) : in(double{});
}

}  // namespace
}  // namespace cpu

std::unique_ptr<Engine> make_cpu_engine(const OverlapSave& work, const Options& options) {
  return cpu::make_convolver<cpu::CpuConvolver>(work, options);
}

std::unique_ptr<Engine> make_cpu_engine(const DirectSum& work, const Options& options) {
  return cpu::make_convolver<cpu::CpuDirectSum>(work, options);
}

}  // namespace texfft::detail
