#include <texfft/fft/planner/conv/direct.hpp>

#include <algorithm>
#include <limits>

#include <texfft/core/integers.hpp>

namespace texfft::detail {
namespace {

/// Along contiguous complex rows, 5 taps measured as fast as tiles, 7 taps 9% slower and 9 taps 15% slower.
constexpr Index kMostComplexRowTaps = 5;
/// Of the outputs that a thread stores along a contiguous axis.
constexpr Index kContiguousRunBytes = kWidestBytes;
/// Of a thread's sums along another axis. Longer runs share more of their windows.
constexpr Index kStridedRunBytes = 64;
/// Where less than a sector lies across that axis, each sector takes as many stores as a run has outputs.
constexpr Index kNarrowRun = 2;
/// Runs for each thread of a backward pass, before its block adds their shares of the filter's gradient.
constexpr Index kGradientTurns = 8;
/// They fill any GPU a few times over, so only more runs than these are taken in turns.
constexpr Index kAmpleThreads = 1 << 19;

Index bytes_of(ElementType type) { return static_cast<Index>(type.bytes()); }

/// Along a line. One that starts within a run may end in one more.
Index runs_of(Index outputs, Index run, bool aligned) { return ceil_div(outputs + (aligned ? 0 : run - 1), run); }

bool has_taps(const ConvAxis& axis) { return axis.filter > 1; }

}  // namespace

std::optional<DirectSum> plan_direct_sum(const ConvolutionArrays& arrays) {
  const Geometry& geometry = arrays.geometry;
  if (product_of(geometry.taps()) > kMostDirectTaps) return {};
  if (geometry.batch.size() > kMostBatchAxes) return {};

  // Runs lie along the slowest axis with taps, and neighbouring threads follow the output's memory.
  const ConvAxis& along = *std::find_if(geometry.convolved.begin(), geometry.convolved.end() - 1, has_taps);
  if (std::max(along.signal_stride, along.output_stride) > std::numeric_limits<int>::max()) return {};
  DirectSum work = {arrays};
  work.contiguous = along.signal_stride == 1 && along.output_stride == 1;
  const bool narrow = along.output_stride * bytes_of(geometry.type) < kSectorBytes;
  work.run = narrow ? kNarrowRun : kStridedRunBytes / bytes_of(geometry.type);
  if (work.contiguous) work.run = kContiguousRunBytes / bytes_of(arrays.output_type);
  work.run = std::min(work.run, ceil_power_of_two(along.output));
  const bool complex_rows = work.contiguous && geometry.type.domain == Domain::complex;
  if (complex_rows && product_of(geometry.taps()) > kMostComplexRowTaps) return {};
  // Short runs need many threads to keep memory busy. Each holds its sums, its window and its taps.
  const Index addresses = geometry.convolved.size() == 1 && geometry.border == Border::zero ? 16
                          : geometry.convolved.size() < 3                                   ? 26
                                                                                            : 42;
  const Index registers = round_up(addresses + (work.run + along.filter) * bytes_of(geometry.type) / 2, 8);
  work.residents = kRegisters / kDirectThreads / registers;

  std::vector<std::pair<const ConvAxis*, bool>> axes;
  axes.reserve(geometry.convolved.size() + geometry.batch.size());
  for (const ConvAxis& axis : geometry.convolved) axes.emplace_back(&axis, true);
  for (const ConvAxis& axis : geometry.batch) axes.emplace_back(&axis, false);
  std::ranges::stable_sort(axes, {}, [](const auto& axis) { return axis.first->output_stride; });
  Index threads = 1;
  for (const auto& [axis, convolved] : axes) {
    const Index count = axis != &along
                            ? axis->output
                            : runs_of(axis->output, work.run, !work.contiguous || axis->output % work.run == 0);
    if (threads *= count; threads > kMostTiles) return {};
    if (axis == &along) work.along = work.axes;
    work.convolved |= (convolved ? 1 : 0) << work.axes;
    work.arguments.axes[work.axes++] = {.threads = FastDivisor::of(count),
                                        .taps = static_cast<int>(axis->filter),
                                        .shift = static_cast<int>(axis->shift),
                                        .signal = axis->signal,
                                        .output = axis->output,
                                        .signal_stride = axis->signal_stride,
                                        .filter_stride = axis->filter_stride,
                                        .output_stride = axis->output_stride};
  }
  work.arguments.threads = static_cast<unsigned>(threads);
  work.arguments.first_tap = geometry.first_tap;
  work.arguments.border = geometry.border;
  return work;
}

Index DirectCausal::share_bytes() const {
  return problem.sums() ? problem.taps * bytes_of({problem.precision, Domain::real}) : 0;
}

std::optional<DirectCausal> plan_direct_sum(const CausalProblem& problem) {
  if (problem.taps > kMostDirectTaps) return {};
  const Operand leading = problem.operand(problem.is_forward() ? CausalArray::output : CausalArray::output_gradient);
  const Index run = kContiguousRunBytes / bytes_of(leading.type);
  const Index per_row = runs_of(problem.length, run, (leading.strides[0] | leading.strides[1]) % run == 0);
  const Index runs = problem.batch * per_row;
  DirectCausal work = {problem, {.step = run, .per_row = per_row, .per_channel = runs}};
  work.threads = static_cast<int>(std::clamp<Index>(ceil_power_of_two(runs), kWarpThreads, kDirectThreads));
  if (problem.sums()) work.turns = std::clamp<Index>(runs * problem.channels / kAmpleThreads, 1, kGradientTurns);
  if (std::max(runs, work.slices() * problem.channels) > kMostTiles) return {};
  return work;
}

}  // namespace texfft::detail
