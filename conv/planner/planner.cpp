#include <texfft/conv/planner/planner.hpp>

#include <algorithm>
#include <limits>

#include <texfft/conv/device/arguments.cuh>
#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/assemble.hpp>
#include <texfft/fft/planner/rules.hpp>

namespace texfft::detail {
namespace {

// The digits before those of the tile.
constexpr int kTile = 0;
constexpr int kFilter = 1;

/// Overlap-save as chains of passes over a dense array of tiles, by one method.
class Chains {
 public:
  Chains(const Geometry& geometry, const Tiles& tiles, const Method& method)
      : geometry_(geometry), tiles_(tiles), extents_({tiles.count, 1}), handed_over_(method[0].legs[0].size() > 1) {
    const std::vector<int> stages = stages_of(method);
    if (stages.front() == tiles.total_bits()) {  // the whole tile is one line
      extents_.push_back(0);
      splits_ = {Split::of(kFilter + 1, {stages.front()}, extents_)};
      splits_.front().packed_axes = tiles.bits();
      valid_ = method[0].points <= power_of_two(tiles.axes.front().bits);  // see conv/device/samples.cuh
      return;
    }
    auto next = stages.begin();
    for (const AxisTiles& axis : tiles.axes) {
      std::vector<int> bits;
      int left = axis.bits;
      for (; left > 0 && next != stages.end(); left -= *next++) bits.push_back(*next);
      if (left != 0 || bits.empty()) return;
      extents_.push_back(0);
      splits_.push_back(Split::of(static_cast<int>(extents_.size()) - 1, bits, extents_));
    }
    valid_ = true;
  }

  /// Whether the method's first passes add up to the tile's axes.
  [[nodiscard]] bool valid() const { return valid_; }

  [[nodiscard]] Chain convolve() const {
    const auto banks = std::ranges::count_if(geometry_.batch, is_bank);
    const ConvAxis& last = geometry_.convolved.back();
    const bool contiguous = std::max(last.signal_stride, last.output_stride) <= 1;
    const std::string tiling = tiling_type(contiguous, std::ssize(geometry_.batch) - banks, banks, tiles_.filters);
    const Policy multiply = {"MultiplyByFilter", locate(handed_over_, tiles_.filters), tiling};
    Chain chain =
        make_chain(tiles_.filters == 1 ? round_trip(extents_, splits_, multiply) : bank(multiply), tiles_.filters);
    chain.passes.front().load = {"LoadTile", locate(false, tiles_.filters), tiling};
    if (real()) {
      const Policy twist = {"Twist", locate(false, tiles_.filters), tiling};
      chain.passes.front().body.insert(chain.passes.front().body.begin(), twist);
      chain.passes.back().body.push_back(twist);
    }
    chain.passes.back().body.push_back({"Conjugate"});
    chain.passes.back().store = {"StoreTile", locate(false, tiles_.filters), tiling};
    return chain;
  }

  [[nodiscard]] Chain transform_filters() const {
    Shape extents = extents_;
    extents[kTile] = 1;
    const std::vector<ConvAxis> batch = filter_batch(geometry_);
    for (const ConvAxis& axis : batch) extents[kTile] *= axis.filter;
    Chain chain = make_chain(forward_passes(extents, splits_), 1);
    for (Pass& pass : chain.passes) {
      pass.load = {"Load", locate(handed_over_, 1), axis_type(Slot::spectrum, 1)};
      pass.store = {"Store", locate(handed_over_, 1), axis_type(Slot::spectrum, 1)};
    }
    const std::string tiling = tiling_type(false, std::ssize(batch), 0, 1);
    chain.passes.front().load = {"LoadTile", locate(false, 1), tiling};
    chain.passes.front().body.insert(chain.passes.front().body.begin(),
                                     real() ? Policy{"Twist", locate(false, 1), tiling} : Policy{"Orient"});
    chain.passes.back().body.push_back({"Scale"});
    return chain;
  }

 private:
  [[nodiscard]] bool real() const { return geometry_.type.domain == Domain::real; }

  /// In the signal's order, or in the one that a spectrum has after a handover.
  [[nodiscard]] Location locate(bool handed_over, Index filters) const {
    Weights offset(extents_.size());
    offset[kFilter] = power_of_two(tiles_.total_bits());
    offset[kTile] = filters * offset[kFilter];
    return {offset, spectrum_weights(extents_.size(), splits_, handed_over), 1};
  }

  [[nodiscard]] Chain make_chain(std::vector<Pass> passes, Index filters) const {
    return {std::move(passes), locate(handed_over_, filters).distances(), tiles_.table_stages};
  }

  /// Each tile is transformed once, and its spectrum waits in scratch for every filter.
  [[nodiscard]] std::vector<Pass> bank(const Policy& multiply) const {
    std::vector<Pass> passes = forward_passes(extents_, splits_);
    for (Pass& pass : passes) pass.scratch = Slot::spectra;
    Shape extents = extents_;
    extents[kFilter] = tiles_.filters;
    std::vector<Pass> back = returning_passes(extents, splits_);
    back.front().body.insert(back.front().body.begin(), {multiply, {"Conjugate"}});
    passes.insert(passes.end(), back.begin(), back.end());
    return passes;
  }

  [[nodiscard]] std::string tiling_type(bool contiguous, Index signal_axes, Index bank_axes, Index filters) const {
    return concat(std::boolalpha, "Tiling<", real() ? 2 : 1, ", ", contiguous, ", ", signal_axes, ", ", bank_axes, ", ",
                  filters, ", ", join(tiles_.bits()), ">");
  }

  const Geometry& geometry_;
  const Tiles& tiles_;
  Shape extents_;
  std::vector<Split> splits_;
  bool handed_over_;
  bool valid_ = false;
};

Method method_by_rule(const Tiles& tiles, const Target& target) {
  const Rules rules = {target, tiles.points()};
  const Meeting meeting = meeting_of(tiles, target);
  std::vector<int> digits;
  if (meeting == Meeting::memory) {
    for (const AxisTiles& axis : tiles.axes) {
      const Access access = &axis == &tiles.axes.back() ? Access::rows : Access::columns;
      for (const int bits : rules.split_for_round_trip(axis.bits, access)) digits.push_back(bits);
    }
    return rules.for_round_trip(digits, Access::rows, tiles.filters == 1);
  }
  const int bits = tiles.total_bits();
  if (meeting == Meeting::block) {
    LaunchMethod launch = with_room_for_a_round_trip(rules.launch({bits}, Access::rows));
    for (; launch.points > power_of_two(tiles.axes.front().bits); launch.points /= 2) launch.threads *= 2;
    if (tiles.filters > 1) {
      launch.legs = {{bits}, {bits}};
      launch.ahead_kib = 0;  // L2 is for the spectra
    }
    return {launch};
  }
  digits = tiles.axes.size() == 1 ? std::vector{bits / 2, (bits + 1) / 2} : tiles.bits();
  std::vector<int> leg = digits;
  leg.insert(leg.end(), digits.rbegin() + 1, digits.rend());
  return {rules.one_leg(leg, bits)};
}

/// The forward half of `method`: as one leg if its first holds all of it, and else a launch for each pass.
Method forward_half(const Method& method, const Chain& chain, const Target& target) {
  Method half;
  if (method[0].legs[0].size() >= chain.passes.size()) {
    half = {method[0]};
    half[0].legs.resize(1);
    half[0].legs[0].resize(chain.passes.size());
    return half;
  }
  const Rules rules = {target, chain.passes[0].extents[kTile] * chain.order[kTile]};
  for (const Pass& pass : chain.passes) {
    half.push_back(rules.launch({pass.stages()}, &pass == &chain.passes.back() ? Access::rows : Access::columns));
  }
  return half;
}

Schedule with_policies(Schedule schedule) {
  schedule.arguments_type = "ConvArguments";
  schedule.includes.emplace_back("texfft/conv/device/policies.cuh");
  return schedule;
}

}  // namespace

std::vector<ConvAxis> filter_batch(const Geometry& geometry) {
  std::vector<ConvAxis> axes = geometry.batch;
  std::erase_if(axes, [](const ConvAxis& axis) { return axis.filter == 1; });
  return axes;
}

ConvSchedule plan_convolution(const Geometry& geometry, const Target& target) {
  if (geometry.batch.size() > kMostBatchAxes) {
    throw Unsupported(
        concat("the batch axes broadcast in ", geometry.batch.size(), " runs; a GPU takes ", kMostBatchAxes));
  }
  Index stride = 0;
  for (const ConvAxis& axis : geometry.convolved)
    stride = std::max({stride, axis.signal_stride, axis.filter_stride, axis.output_stride});
  if (stride > std::numeric_limits<int>::max()) {
    throw Unsupported(
        concat("neighbours along a convolved axis lie ", stride, " elements apart; a GPU takes under 2^31"));
  }
  const Tiles tiles = choose_tiles(geometry, target);
  const std::string signature = concat(tiles.filters > 1 ? "bank " : "conv ", join(tiles.bits(), "x"));
  std::vector<Method> methods = target.tuned({signature}, tiles.points());
  methods.push_back(method_by_rule(tiles, target));
  for (const Method& method : methods) {
    const Chains chains(geometry, tiles, method);
    if (!chains.valid()) continue;
    const Chain filters = chains.transform_filters();
    const std::optional<Schedule> convolve = assemble(chains.convolve(), method, target);
    const std::optional<Schedule> transform = assemble(filters, forward_half(method, filters, target), target);
    if (convolve && transform) return {tiles, with_policies(*convolve), with_policies(*transform)};
  }
  throw Unsupported(concat("tiles of 2^", tiles.total_bits(), " points do not fit ", target.limits.name));
}

}  // namespace texfft::detail
