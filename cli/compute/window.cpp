#include <texfft/cli/compute/pieces.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <texfft/fft/graph_of.hpp>

namespace texfft::cli {
namespace {

/// Sample i of n is weighed by the sum over k of c[k] cos(2 pi k i / n). The rows are in the order of `Window`.
constexpr std::array<std::array<double, 4>, 5> kCosines = {
    {{1}, {0.5, -0.5}, {0.54, -0.46}, {0.42, -0.5, 0.08}, {0.35875, -0.48829, 0.14128, -0.01168}}};

/// Weights are computed this many at a time, so that a long window takes no memory.
constexpr Index kBlock = 4096;

double weight_of(Window window, Index i, Index n) {
  const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(n);
  double weight = 0;
  for (int k = 0; const double c : kCosines[static_cast<int>(window)]) weight += c * std::cos(k++ * angle);
  return weight;
}

/// `numbers` has shape (lines, extent, inner), and the window lies over the first `span` indices of the middle axis.
template <class Real>
void weigh_along(Window window, std::span<Real> numbers, Index extent, Index inner, Index span) {
  std::vector<double> weights;
  for (Index first = 0; first < span; first += kBlock) {
    weights.resize(std::min(kBlock, span - first));
    for (Index i = first; double& weight : weights) weight = weight_of(window, i++, span);
    for (Index line = 0; line < std::ssize(numbers); line += extent * inner) {
      Real* number = &numbers[line + first * inner];
      for (const double weight : weights) {
        for (Index i = 0; i < inner; ++i, ++number) *number = static_cast<Real>(*number * weight);
      }
    }
  }
}

}  // namespace

void apply_window(Window window, const Problem& problem, const Array& input) {
  if (window == Window::none || input.size() == 0) return;
  const detail::Arrays arrays = detail::arrays_of(problem);
  const Index parts = input.type().domain == Domain::complex ? 2 : 1;
  for (std::size_t i = 0; i < arrays.transform.axes.size(); ++i) {
    const Index extent = arrays.input.shape[arrays.transform.axes[i]];
    const Index inner = arrays.input.strides[arrays.transform.axes[i]] * parts;
    const Index span = std::min(extent, arrays.transform.lengths[i]);
    if (span == 1) continue;  // a window of one sample is 1, as in SciPy
    visit_numbers(input, [&](auto numbers) { weigh_along(window, numbers, extent, inner, span); });
  }
}

}  // namespace texfft::cli
