#include <texfft/fft/planner/conv/causal_slices.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/fft/planner/methods/rules.hpp>
#include <texfft/fft/planner/passes/assemble.hpp>

namespace texfft::detail {
namespace {

using enum CausalArray;

// The digits before those of the segment.
constexpr int kChannel = 0;
constexpr int kSlice = 1;

/// How many arrays of a block's points it keeps beside its exchange.
Index kept_arrays(const CausalProblem& problem) { return (problem.convolves() ? 1 : 0) + (problem.sums() ? 1 : 0); }

/// Long slices leave multiprocessors idle at the end, and each slice transforms the filter again.
Index choose_turns(const CausalProblem& problem, const Segments& segments, const LaunchMethod& rows,
                   const Target& target) {
  const double waves_a_slice =
      static_cast<double>(segments.channels * segments.points) /
      (static_cast<double>(rows.threads) * rows.points * rows.residents * target.limits.multiprocessors);
  const auto transforms = [&](Index turns) {
    const Index slices = ceil_div(segments.per_channel, turns);
    const Index of_a_slice = turns * (1 + kept_arrays(problem)) + (slices > 1 && problem.sums() ? 4 : 2);
    return (std::max(waves_a_slice * static_cast<double>(slices), 1.0) + 0.5) * static_cast<double>(of_a_slice);
  };
  Index best = segments.per_channel;
  for (Index slices = 2; slices <= segments.per_channel; slices += 1 + slices / 8) {
    const Index turns = ceil_div(segments.per_channel, slices);
    if (transforms(turns) < transforms(best)) best = turns;
  }
  return best;
}

/// The launches, as chains of passes in their order.
class Chains {
 public:
  Chains(const CausalProblem& problem, const Segments& segments, const Method& method, Index slices)
      : problem_(problem), segments_(segments), method_(method), slices_(slices) {
    split_ = Split::of(static_cast<int>(extents_.size()) - 1, lengths_of(method), extents_);
    const CausalArray convolved = problem.is_forward() ? signal : output_gradient;
    if (problem.convolves()) add_columns(filter, Slot::spectrum);
    if (problem.sums()) add_columns(signal, Slot::spectra);
    add_columns(convolved, Slot::scratch);
    add_rows();
    if (problem.sums() && slices > 1) add_sum_of_slices();
    if (problem.sums()) add_returning_columns(filter_gradient, Slot::spectrum);
    if (problem.convolves()) add_returning_columns(problem.is_forward() ? output : signal_gradient, Slot::scratch);
  }

  [[nodiscard]] Expected<Schedule> assembled(const Target& target) const {
    Schedule schedule = {.precision = target.precision};
    for (const auto& [pass, method] : launches_) {
      const Chain chain = {{pass}, place(1).distances(), segments_.tiles().table_stages};
      const Expected<Schedule> launch = assemble(chain, {method}, target);
      if (!launch) return launch.refusal();
      schedule.append(*launch);
    }
    for (const auto& [slot, count] : segments_in_)
      schedule.reserve(slot, count * segments_.channels * segments_.points * target.point_bytes());

    Launch& rows = schedule.launches[rows_];
    const TiledPass& pass = rows.legs.front().passes.front();
    const Index points = Index{pass.tile.lines} * pass.tile.pitch() + kept_arrays(problem_) * pass.tile_points();
    rows.grid.shared_bytes = kHeaderBytes + points * target.point_bytes();
    if (rows.grid.shared_bytes > target.limits.shared_bytes_per_block)
      return Refusal{"a slice's sums outgrow shared memory"};
    return schedule;
  }

 private:
  [[nodiscard]] bool has_columns() const { return split_.digits.size() > 1; }

  /// In a dense array with `slices` segments for each value of digit 0.
  [[nodiscard]] Location place(Index slices) const {
    Location location = at_positions(split_.signal_weights(extents_.size()));
    location.offset[kChannel] = {slices * segments_.points, slices == 1};
    location.offset[kSlice] = {slices > 1 ? segments_.points : 0};
    return location;
  }

  [[nodiscard]] Values extents(Index count, Index slices = 1) const {
    Values extents = extents_;
    extents[kChannel] = {segments_.channels * count, false};
    extents[kSlice] = {slices, slices == 1};
    return extents;
  }

  [[nodiscard]] Index count_of(CausalArray array) const {
    return array == filter || array == filter_gradient ? 1 : segments_.per_channel;
  }

  [[nodiscard]] Transfer foreign(Foreign policy) const {
    return {.format = Format::foreign, .location = place(1), .foreign = std::move(policy)};
  }
  [[nodiscard]] Transfer user(CausalArray array) const { return foreign(transfer_of(array, problem_, segments_)); }
  [[nodiscard]] Transfer named(std::string_view name) const {
    return foreign(causal_policy(name, problem_, segments_));
  }

  /// Reserves `count` segments for each channel.
  Transfer workspace(Slot slot, Index count, Index slices = 1) {
    segments_in_[slot] = count * slices;
    return {.slot = slot, .location = place(slices)};
  }

  void add_columns(CausalArray array, Slot slot) {
    std::vector<Pass> passes = forward_passes(extents(count_of(array)), {split_});
    for (std::size_t i = 0; i + 1 < passes.size(); ++i) {
      passes[i].store = workspace(slot, count_of(array));
      passes[i].load = i == 0 ? user(array) : passes[i].store;
      launches_.emplace_back(passes[i], method_[i]);
    }
  }

  void add_returning_columns(CausalArray array, Slot slot) {
    std::vector<Pass> passes = returning_passes(extents(count_of(array)), {split_});
    for (std::size_t i = 1; i < passes.size(); ++i) {
      passes[i].load = workspace(slot, count_of(array));
      passes[i].store = i + 1 == passes.size() ? user(array) : passes[i].load;
      launches_.emplace_back(passes[i], method_[passes.size() - 1 - i]);
    }
  }

  /// The first pass of the way back for the filter's gradient, without its load.
  Pass returning_rows() {
    Pass pass = returning_passes(extents(1), {split_}).front();
    pass.store = has_columns() ? workspace(Slot::spectrum, 1) : user(filter_gradient);
    return pass;
  }

  void add_rows() {
    Pass pass = forward_passes(extents(1, slices_), {split_}).back();
    // The policy's position is the outer index, as for a transform, and its offset names the slice and the row.
    Location line = place(slices_);
    for (const int digit : split_.digits) line.offset[digit] = {digit == pass.digit ? 0 : line.position[digit]};
    line.position = pass.body.front().location.position;

    pass.load = pass.store = named("NoTransfer");
    if (problem_.convolves()) {
      pass.load = has_columns() ? workspace(Slot::spectrum, 1) : user(filter);
    } else {
      pass.body.clear();
    }
    pass.body.push_back({causal_policy("SegmentsInTurn", problem_, segments_), line});
    if (problem_.sums() && slices_ > 1) {
      pass.store = workspace(Slot::staging, 1, slices_);
    } else if (problem_.sums()) {
      const Pass back = returning_rows();
      pass.body.push_back(back.body.front());
      pass.store = back.store;
    }
    rows_ = launches_.size();
    launches_.emplace_back(pass, method_.back());
  }

  void add_sum_of_slices() {
    Pass pass = returning_rows();
    pass.load = named("LoadSumOfSlices");
    launches_.emplace_back(pass, method_.back());
  }

  const CausalProblem& problem_;
  const Segments& segments_;
  const Method& method_;
  Index slices_;
  Values extents_ = {{1}, {1}, {1}};
  Split split_;
  std::vector<std::pair<Pass, LaunchMethod>> launches_;
  std::size_t rows_ = 0;  ///< which of them takes the segments in turn
  std::map<Slot, Index> segments_in_;
};

}  // namespace

Method in_turn_by_rule(const CausalProblem& problem, const Segments& segments, const Target& target) {
  const Rules rules = {target, segments.tiles().points()};
  Method method;
  Index row = segments.points;
  if (row > longest_line(target)) {
    // Short rows leave more blocks resident, so the columns are as long as still fill cache lines.
    const Index column = rules.longest_pass(Access::columns) / 8;
    row = std::clamp(segments.points / column, std::min<Index>(256, row / 2), longest_line(target) / 2);
    const int passes = ceil_div(ceil_log2(segments.points / row), ceil_log2(4 * column));
    for (const Index length : even_factors(segments.points / row, passes))
      method.push_back(rules.launch(length, Access::columns));
  }
  // A thread holds two sets of points where it sums, and has about 168 registers.
  const Index held = std::clamp<Index>(row / 16, 4, rules.points_in(128));
  const Index thread_bytes = held * target.point_bytes() * (17 + 16 * kept_arrays(problem)) / 16;
  const bool cramped = 128 * thread_bytes + 2048 > target.limits.shared_bytes_per_block;
  const Index threads = std::max<Index>(row / held, cramped ? 64 : 128);
  const Index shared_bytes = threads * thread_bytes + 2048;
  const Index residents = std::min((kRegisters / (problem.sums() ? 168 : 96) + threads / 2) / threads,
                                   target.limits.shared_bytes_per_multiprocessor / shared_bytes);
  method.push_back({.legs = in_own_legs({row}),
                    .points = static_cast<int>(held),
                    .threads = static_cast<int>(threads),
                    .residents = static_cast<int>(std::max<Index>(residents, 1))});
  return method;
}

Expected<CausalSchedule> plan_in_turn(const CausalProblem& problem, const Segments& segments, const Method& method,
                                      const Target& target) {
  const Shape lengths = lengths_of(method);
  if (lengths.size() != method.size() || product_of(lengths) != segments.points) {
    return Refusal{"the launches are not one pass for each digit of a segment"};
  }
  const Index turns = choose_turns(problem, segments, method.back(), target);
  const Expected<Schedule> schedule =
      Chains(problem, segments, method, ceil_div(segments.per_channel, turns)).assembled(target);
  if (!schedule) return schedule.refusal();
  return CausalSchedule{problem, segments, turns, *schedule};
}

}  // namespace texfft::detail
