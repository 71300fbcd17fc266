// A causal convolution on the CPU: it gates whole arrays in the workspace, and convolves their rows.

#include <algorithm>
#include <numeric>

#include <texfft/fft/cpu/conv_samples.hpp>
#include <texfft/fft/cpu/memory.hpp>
#include <texfft/fft/cpu/threads.hpp>
#include <texfft/fft/runtime/engine.hpp>

namespace texfft::detail {
namespace {

using enum CausalArray;
using Gate = std::optional<CausalArray>;

/// Convolves each row with its filter, of which each channel has `filters`. A backward pass correlates.
ConvolutionArrays rows_of(const CausalProblem& problem, Index filters, Index taps, Index outputs) {
  const Index channels = problem.channels;
  const ElementType real = {problem.precision, Domain::real};
  const ConvAxis along = {problem.length, taps, outputs, 1, 1, 1, problem.is_forward() ? 0 : taps - 1};
  const ConvAxis batch = {
      problem.batch,     filters, problem.batch, channels * problem.length, filters > 1 ? channels * taps : 0,
      channels * outputs};
  const ConvAxis across = {channels, channels, channels, problem.length, taps, outputs};
  return {reduced({real, {along}, {batch, across}, Border::zero, !problem.is_forward()}), real, real, real};
}

std::unique_ptr<Engine> engine_for(const ConvolutionArrays& rows, bool direct, const Options& options) {
  return direct ? make_cpu_engine(DirectSum{rows}, options) : make_cpu_engine(OverlapSave{rows}, options);
}

template <class Real>
class CpuCausal final : public Engine {
 public:
  CpuCausal(const CausalProblem& problem, bool direct, const Options& options) : problem_(problem) {
    const ConvolutionArrays rows = rows_of(problem, 1, problem.taps, problem.length);
    if (problem.convolves()) by_filter_ = engine_for(rows, direct, options);
    if (problem.sums() && !direct)
      by_signal_ = engine_for(rows_of(problem, problem.batch, problem.length, problem.taps), false, options);
    for (const Engine* engine : {by_filter_.get(), by_signal_.get()}) {
      if (engine != nullptr)
        scratch_bytes_ = std::max(scratch_bytes_, engine->spectrum_bytes() + engine->workspace_bytes());
    }
    for (int array = 0; array < kCausalArrays; ++array) {
      if (problem.formats[array]) operands_[array] = problem.operand(static_cast<CausalArray>(array));
    }
    threads_ = cpu::reserve_threads(options.threads, element_count(operands_[0].shape));
  }

  void run(const Call& call) const override {
    const auto part = [&](int i) { return cpu::aligned_after<Real>(call.workspace, i * array_bytes()); };
    Real* input = part(0);
    Real* taps = part(1);
    Real* sums = part(2);
    const auto convolve = [&](const Engine& engine) {
      const Call own = {.input = input,
                        .output = sums,
                        .workspace = part(3) + engine.spectrum_bytes() / sizeof(Real),
                        .values = {.multiplier = taps},
                        .spectrum = part(3)};
      engine.transform_filter(taps, own);
      engine.run(own);
    };
    const bool forward = problem_.is_forward();
    load(call, forward ? signal : output_gradient, forward ? pre_gate : post_gate, input, problem_.length);
    if (by_filter_) {
      load(call, filter, {}, taps, problem_.taps);
      for (Index channel = 0; problem_.has(skip) && channel < problem_.channels; ++channel) {
        taps[channel * problem_.taps] += row_of(call, skip, channel)[0];
      }
      convolve(*by_filter_);
      store(call, output, post_gate, sums, problem_.length);
      store(call, signal_gradient, pre_gate, sums, problem_.length);
      store(call, pre_gate_gradient, signal, sums, problem_.length);
    }
    if (problem_.sums()) {
      load(call, signal, pre_gate, taps, problem_.length);
      by_signal_ ? convolve(*by_signal_) : correlate(input, taps, sums);
      sum_over_batch(sums);
      store(call, filter_gradient, {}, sums, problem_.taps);
      store(call, skip_gradient, {}, sums, problem_.taps);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return cpu::kScratchAlignment + 3 * array_bytes() + scratch_bytes_;
  }

 private:
  /// Rows are gated in pieces of this many samples.
  static constexpr Index kPiece = 256;

  [[nodiscard]] std::size_t array_bytes() const {
    return round_up(element_count(operands_[0].shape) * sizeof(Real), cpu::kScratchAlignment);
  }

  [[nodiscard]] cpu::Samples<Real> row_of(const Call& call, CausalArray array, Index row) const {
    const Operand& operand = operands_[static_cast<int>(array)];
    return cpu::Samples<Real>(call.operands[problem_.place_of(array)].address, operand.type) +
           (row / problem_.channels * operand.strides[0] + row % problem_.channels * operand.strides[1]);
  }

  /// Calls `work(samples, start, factors)` on each piece of the array, with the gate's values there. `start` is the
  /// piece's place among rows that lie `pitch` apart.
  void for_pieces(const Call& call, CausalArray array, Gate gate, Index pitch, const auto& work) const {
    if (!problem_.has(array)) return;
    const Shape& shape = operands_[static_cast<int>(array)].shape;
    const Index pieces = ceil_div(shape[2], kPiece);
    cpu::parallel_for(threads_, shape[0] * shape[1] * pieces, [&](int /*thread*/, Index begin, Index end) {
      std::array<Real, kPiece> buffer{};
      for (Index piece = begin; piece < end; ++piece) {
        const Index row = piece / pieces;
        const Index first = piece % pieces * kPiece;
        const std::span<Real> factors = std::span(buffer).first(std::min(kPiece, shape[2] - first));
        std::ranges::fill(factors, 1);
        if (gate && problem_.has(*gate)) (row_of(call, *gate, row) + first).load(1, std::ssize(factors), buffer.data());
        work(row_of(call, array, row) + first, row * pitch + first, factors);
      }
    });
  }

  void load(const Call& call, CausalArray array, Gate gate, Real* to, Index pitch) const {
    for_pieces(call, array, gate, pitch, [&](cpu::Samples<Real> piece, Index start, std::span<Real> factors) {
      piece.load(1, std::ssize(factors), to + start);
      for (const Real factor : factors) to[start++] *= factor;
    });
  }

  void store(const Call& call, CausalArray array, Gate gate, const Real* from, Index pitch) const {
    for_pieces(call, array, gate, pitch, [&](cpu::Samples<Real> piece, Index start, std::span<Real> factors) {
      for (Real& factor : factors) factor *= from[start++];
      piece.store(1, std::ssize(factors), factors.data());
    });
  }

  /// Each row's share of the filter's gradient, as direct sums.
  void correlate(const Real* gradient, const Real* gated, Real* shares) const {
    const Index length = problem_.length;
    const Index taps = problem_.taps;
    cpu::parallel_for(threads_, problem_.batch * problem_.channels * taps, [&](int /*thread*/, Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const Index row = i / taps * length;
        shares[i] = dot_product(gradient + row + i % taps, gated + row, length - i % taps);
      }
    });
  }

  /// In halves, so that the error does not grow with the count.
  static Real dot_product(const Real* a, const Real* b, Index count) {
    if (count <= 64) return std::transform_reduce(a, a + count, b, Real{0});
    return dot_product(a, b, count / 2) + dot_product(a + count / 2, b + count / 2, count - count / 2);
  }

  /// Half onto half, so that the error does not grow with the batch.
  void sum_over_batch(Real* shares) const {
    const Index count = problem_.channels * problem_.taps;
    for (Index left = problem_.batch; left > 1; left -= left / 2) {
      for (Index i = 0; i < left / 2 * count; ++i) shares[i] += shares[(left - left / 2) * count + i];
    }
  }

  CausalProblem problem_;
  std::array<Operand, kCausalArrays> operands_;
  std::unique_ptr<Engine> by_filter_;
  std::unique_ptr<Engine> by_signal_;  ///< gives each row's share of the filter's gradient
  std::size_t scratch_bytes_ = 0;
  int threads_;
};

std::unique_ptr<Engine> make_causal(const CausalProblem& problem, bool direct, const Options& options) {
  if (problem.precision == Precision::f32) return std::make_unique<CpuCausal<float>>(problem, direct, options);
  return std::make_unique<CpuCausal<double>>(problem, direct, options);
}

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(const CausalSchedule& work, const Options& options) {
  return make_causal(work.problem, false, options);
}

std::unique_ptr<Engine> make_cpu_engine(const DirectCausal& work, const Options& options) {
  return make_causal(work.problem, true, options);
}

}  // namespace texfft::detail
