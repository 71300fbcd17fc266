// A causal convolution on the CPU: it gates whole arrays in the workspace, and convolves their rows.

#include <algorithm>

#include <texfft/fft/cpu/conv_samples.hpp>
#include <texfft/fft/cpu/memory.hpp>
#include <texfft/fft/runtime/engine.hpp>

namespace texfft::detail {
namespace {

using enum CausalArray;

/// Convolves each row with its filter, of which each channel has `filters`. A backward pass correlates.
OverlapSave rows_of(const CausalProblem& problem, Index filters, Index taps, Index outputs) {
  const Index channels = problem.channels;
  const ElementType real = {problem.precision, Domain::real};
  const ConvAxis along = {problem.length, taps, outputs, 1, 1, 1, problem.is_forward() ? 0 : taps - 1};
  const ConvAxis batch = {
      problem.batch,     filters, problem.batch, channels * problem.length, filters > 1 ? channels * taps : 0,
      channels * outputs};
  const ConvAxis across = {channels, channels, channels, problem.length, taps, outputs};
  return {{real, {along}, {batch, across}, Border::zero, !problem.is_forward()}, real, real, real};
}

template <class Real>
class CpuCausal final : public Engine {
 public:
  CpuCausal(const CausalProblem& problem, const Options& options) : problem_(problem) {
    if (problem.convolves()) by_filter_ = make_cpu_engine(rows_of(problem, 1, problem.taps, problem.length), options);
    if (problem.sums())
      by_signal_ = make_cpu_engine(rows_of(problem, problem.batch, problem.length, problem.taps), options);
    for (const Engine* engine : {by_filter_.get(), by_signal_.get()}) {
      if (engine != nullptr)
        scratch_bytes_ = std::max(scratch_bytes_, engine->spectrum_bytes() + engine->workspace_bytes());
    }
    for (int array = 0; array < kCausalArrays; ++array) {
      if (problem.formats[array]) operands_[array] = problem.operand(static_cast<CausalArray>(array));
    }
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
                        .spectrum = part(3)};
      engine.transform_filter(taps, own);
      engine.run(own);
    };
    const bool forward = problem_.is_forward();
    load(call, forward ? signal : output_gradient, forward ? pre_gate : post_gate, input);
    if (by_filter_) {
      load(call, filter, {}, taps);
      for (Index channel = 0; problem_.has(skip) && channel < problem_.channels; ++channel) {
        taps[channel * problem_.taps] += row_of(call, skip, channel)[0];
      }
      convolve(*by_filter_);
      store(call, output, post_gate, sums, problem_.length);
      store(call, signal_gradient, pre_gate, sums, problem_.length);
      store(call, pre_gate_gradient, signal, sums, problem_.length);
    }
    if (by_signal_) {
      load(call, signal, pre_gate, taps);
      convolve(*by_signal_);
      const Index count = problem_.channels * problem_.taps;
      for (Index i = count; i < problem_.batch * count; ++i) sums[i % count] += sums[i];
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

  /// Calls `work(samples, row, first, factors)` on each piece of the array, with the gate's values there.
  void for_pieces(const Call& call, CausalArray array, std::optional<CausalArray> gate, const auto& work) const {
    if (!problem_.has(array)) return;
    const Shape& shape = operands_[static_cast<int>(array)].shape;
    std::array<Real, kPiece> factors{};
    for (Index row = 0; row < shape[0] * shape[1]; ++row) {
      for (Index first = 0; first < shape[2]; first += kPiece) {
        const Index count = std::min(kPiece, shape[2] - first);
        gate&& problem_.has(*gate) ? (row_of(call, *gate, row) + first).load(1, count, factors.data())
                                   : factors.fill(1);
        work(row_of(call, array, row) + first, row, first, std::span(factors).first(count));
      }
    }
  }

  void load(const Call& call, CausalArray array, std::optional<CausalArray> gate, Real* to) const {
    for_pieces(call, array, gate,
               [&](cpu::Samples<Real> piece, Index /*row*/, Index /*first*/, std::span<Real> factors) {
                 piece.load(1, std::ssize(factors), to);
                 for (const Real factor : factors) *to++ *= factor;
               });
  }

  void store(const Call& call, CausalArray array, std::optional<CausalArray> gate, const Real* from,
             Index pitch) const {
    for_pieces(call, array, gate, [&](cpu::Samples<Real> piece, Index row, Index first, std::span<Real> factors) {
      for (Real& factor : factors) factor *= from[row * pitch + first++];
      piece.store(1, std::ssize(factors), factors.data());
    });
  }

  CausalProblem problem_;
  std::array<Operand, kCausalArrays> operands_;
  std::unique_ptr<Engine> by_filter_;
  std::unique_ptr<Engine> by_signal_;  ///< gives each row's share of the filter's gradient
  std::size_t scratch_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(const CausalSchedule& work, const Options& options) {
  if (work.problem.precision == Precision::f32) return std::make_unique<CpuCausal<float>>(work.problem, options);
  return std::make_unique<CpuCausal<double>>(work.problem, options);
}

}  // namespace texfft::detail
