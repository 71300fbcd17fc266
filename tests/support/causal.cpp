#include <texfft/tests/support/causal.hpp>

#include <algorithm>
#include <map>

#include <texfft/tests/support/stored.hpp>

namespace texfft::test {
namespace {

using detail::CausalArray;
using detail::CausalProblem;
using detail::kCausalArrays;
using enum CausalArray;

/// Every array of a problem on a device, with seeded inputs, and the exact results.
class Arrays {
 public:
  Arrays(const CausalProblem& problem, Device device, const RowConvolution& convolve) : problem_(problem) {
    for (int i = 0; i < kCausalArrays; ++i) {
      const auto array = static_cast<CausalArray>(i);
      const bool of_filter = array == filter || array == filter_gradient;
      const bool of_skip = array == skip || array == skip_gradient;
      const Index row = of_skip ? 1 : of_filter ? problem.taps : problem.length;
      const Index count = (of_skip || of_filter ? 1 : problem.batch) * problem.channels * row;
      exact_[array].assign(count, array == pre_gate || array == post_gate ? 1 : 0);
      if (!problem.has(array)) continue;
      const ElementType type = {problem.precision, Domain::real, *problem.formats[i]};
      const Stored& stored = stored_.try_emplace(array, device, type, count).first->second;
      call_.emplace_back(stored.data());
      if (!is_result(array)) exact_[array] = stored.randomise(i + 1);
    }
    for (Index row = 0; row < problem.batch * problem.channels; ++row) add_row(row, convolve);
  }

  /// Runs the plan, checks every result, and returns them end to end.
  [[nodiscard]] Values expect_right(const detail::Executable& plan) const {
    const Buffer workspace(plan.device(), plan.workspace_bytes());
    if (workspace.size() > 0) workspace.fill(std::byte{0xff});
    plan.run(call_, {.workspace = workspace.as_workspace()});
    Values all;
    for (const auto& [array, stored] : stored_) {
      if (!is_result(array)) continue;
      // The skip term's gradient is one tap of the filter's, whose errors follow all the taps.
      EXPECT_TRUE(stored.holds_rounded(exact_.at(array), exact_.at(array == skip_gradient ? filter_gradient : array)))
          << "array " << static_cast<int>(array) << " of " << plan.describe();
      std::ranges::copy(stored.read(), std::back_inserter(all));
    }
    return all;
  }

 private:
  static bool is_result(CausalArray array) { return array >= output && array != output_gradient; }

  void add_row(Index row, const RowConvolution& convolve) {
    const Index channel = row % problem_.channels;
    const Index length = problem_.length;
    const Index taps = problem_.taps;
    const auto at = [&](CausalArray array, Index t) -> Exact& { return exact_[array][row * length + t]; };
    Values k(exact_[filter].begin() + channel * taps, exact_[filter].begin() + (channel + 1) * taps);
    k[0] += exact_[skip][channel];
    Values v(length);
    Values g(length);
    for (Index t = 0; t < length; ++t) {
      v[t] = at(pre_gate, t) * at(signal, t);
      g[t] = at(post_gate, t) * at(output_gradient, t);
    }
    if (problem_.is_forward()) {
      const Values y = convolve(v, k, 0, length);
      for (Index t = 0; t < length; ++t) at(output, t) = at(post_gate, t) * y[t];
      return;
    }
    const Values dv = convolve(g, {k.rbegin(), k.rend()}, taps - 1, length);
    for (Index t = 0; t < length; ++t) {
      at(signal_gradient, t) = dv[t] * at(pre_gate, t);
      at(pre_gate_gradient, t) = dv[t] * at(signal, t);
    }
    const Values dk = convolve(g, {v.rbegin(), v.rend()}, length - 1, taps);
    for (Index j = 0; j < taps; ++j) exact_[filter_gradient][channel * taps + j] += dk[j];
    exact_[skip_gradient][channel] += dk[0];
  }

  CausalProblem problem_;
  std::map<CausalArray, Values> exact_;
  std::map<CausalArray, Stored> stored_;
  std::vector<InputPointer> call_;
};

}  // namespace

Values direct_sums(const Values& a, const Values& b, Index first, Index count) {
  Values sums(count);
  for (Index i = first; i < first + count; ++i) {
    for (Index j = std::max<Index>(i - std::ssize(a) + 1, 0); j <= std::min(i, std::ssize(b) - 1); ++j) {
      sums[i - first] += a[i - j].real() * b[j].real();
    }
  }
  return sums;
}

void expect_causal(const CausalProblem& problem, const detail::Executable& plan, const RowConvolution& convolve) {
  const Arrays arrays(problem, plan.device(), convolve);
  EXPECT_TRUE(arrays.expect_right(plan) == arrays.expect_right(plan)) << "two runs differ: " << plan.describe();
}

CausalProblem random_causal(Dice& dice, Index most_length) {
  CausalProblem problem = {.batch = dice.extent(12), .channels = dice.extent(5), .length = dice.extent(most_length)};
  problem.taps = dice.one_in(2) ? problem.length : dice.extent(problem.length);
  problem.precision = dice.pick({Precision::f32, Precision::f32, Precision::f64});
  const auto add = [&](CausalArray array) {
    problem.format(array) = dice.pick({ElementFormat::native, ElementFormat::native, ElementFormat::bf16});
  };
  const CausalArray result =
      dice.pick({output, output, signal_gradient, filter_gradient, pre_gate_gradient, skip_gradient});
  for (const CausalArray array : {signal, filter, result, result == output ? output : output_gradient}) add(array);
  for (const CausalArray array :
       {pre_gate, post_gate, skip, signal_gradient, filter_gradient, pre_gate_gradient, skip_gradient}) {
    if (dice.one_in(2) && (array < output || result != output)) add(array);
  }
  return problem;
}

}  // namespace texfft::test
