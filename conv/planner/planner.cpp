#include <texfft/conv/planner/planner.hpp>

#include <algorithm>
#include <array>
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

/// The digits that the first passes of `method` give each axis of a tile.
Expected<std::vector<Shape>> digits_of(const Tiles& tiles, const Method& method) {
  const Shape lengths = lengths_of(method);
  if (lengths.front() == tiles.tile_points()) {  // the whole tile is one line
    const PassMethod& first = method[0].legs[0][0];
    const Index held = first.radices.empty() ? method[0].points : first.radices[0];
    // See conv/device/samples.cuh.
    if (held > tiles.axes.front().length) return Refusal{"a thread's points would span several axes"};
    return std::vector<Shape>{{lengths.front()}};
  }
  std::vector<Shape> digits;
  auto next = lengths.begin();
  for (const AxisTiles& axis : tiles.axes) {
    Shape& own = digits.emplace_back();
    while (product_of(own) < axis.length && next != lengths.end()) own.push_back(*next++);
    if (own.empty() || product_of(own) != axis.length) return Refusal{"the passes do not multiply to the tile"};
  }
  return digits;
}

/// Overlap-save as chains of passes over a dense array of tiles.
class Chains {
 public:
  Chains(const Geometry& geometry, const Tiles& tiles, const std::vector<Shape>& digits, bool handed_over)
      : geometry_(geometry), tiles_(tiles), extents_({{tiles.count, false}, {1}}), handed_over_(handed_over) {
    for (const Shape& lengths : digits) {
      extents_.emplace_back();
      splits_.push_back(Split::of(static_cast<int>(extents_.size()) - 1, lengths, extents_));
    }
    if (digits.size() < tiles.axes.size()) splits_.front().packed_axes = tiles.lengths();
  }

  [[nodiscard]] Chain convolve() const {
    const auto banks = std::ranges::count_if(geometry_.batch, is_bank);
    const ConvAxis& last = geometry_.convolved.back();
    const bool contiguous = std::max(last.signal_stride, last.output_stride) <= 1;
    const Shape tiling = tiling_of(contiguous, std::ssize(geometry_.batch) - banks, banks, tiles_.filters);
    const Location signal = locate(false, tiles_.filters);
    const Policy multiply = {Foreign{"MultiplyByFilter", kTiling, tiling}, locate(handed_over_, tiles_.filters)};
    Chain chain =
        make_chain(tiles_.filters == 1 ? round_trip(extents_, splits_, multiply) : bank(multiply), tiles_.filters);
    chain.passes.front().load = tile_transfer("LoadTile", Slot::input, geometry_.signal_type, signal, tiling);
    if (real()) {
      const Policy twist = {Foreign{"Twist", kTiling, tiling}, signal};
      chain.passes.front().body.insert(chain.passes.front().body.begin(), twist);
      chain.passes.back().body.push_back(twist);
    }
    chain.passes.back().body.push_back({Pointwise::conjugate});
    chain.passes.back().store = tile_transfer("StoreTile", Slot::output, geometry_.output_type, signal, tiling);
    return chain;
  }

  [[nodiscard]] Chain transform_filters() const {
    Values extents = extents_;
    extents[kTile].n = 1;
    const std::vector<ConvAxis> batch = filter_batch(geometry_);
    for (const ConvAxis& axis : batch) extents[kTile].n *= axis.filter;
    Chain chain = make_chain(forward_passes(extents, splits_), 1);
    for (Pass& pass : chain.passes) {
      pass.load = pass.store = Transfer{.slot = Slot::spectrum, .location = locate(handed_over_, 1)};
    }
    const Shape tiling = tiling_of(false, std::ssize(batch), 0, 1);
    Pass& first = chain.passes.front();
    first.load = tile_transfer("LoadTile", Slot::input, geometry_.filter_type, locate(false, 1), tiling);
    first.body.insert(first.body.begin(),
                      real() ? Policy{Foreign{"Twist", kTiling, tiling}, locate(false, 1)} : Policy{Pointwise::orient});
    chain.passes.back().body.push_back({Pointwise::scale});
    return chain;
  }

 private:
  static constexpr std::string_view kTiling = "Tiling";

  static Transfer tile_transfer(std::string_view name, Slot slot, ElementType type, const Location& location,
                                const Shape& tiling) {
    constexpr std::array<std::string_view, 5> kByFormat = {kTiling, "Narrow<Float16>::Tiles", "Narrow<BFloat16>::Tiles",
                                                           "Narrow<Int8>::Tiles", "Narrow<Int16>::Tiles"};
    const Foreign policy = {name, kByFormat.at(static_cast<std::size_t>(type.format)), tiling};
    return {.format = Format::foreign, .slot = slot, .location = location, .foreign = policy};
  }

  [[nodiscard]] bool real() const { return geometry_.type.domain == Domain::real; }

  /// In the signal's order, or in the one that a spectrum has after a handover.
  [[nodiscard]] Location locate(bool handed_over, Index filters) const {
    Location location = at_positions(spectrum_weights(extents_.size(), splits_, handed_over));
    location.offset[kFilter] = {tiles_.tile_points()};
    location.offset[kTile] = {filters * tiles_.tile_points()};
    return location;
  }

  [[nodiscard]] Chain make_chain(std::vector<Pass> passes, Index filters) const {
    return {std::move(passes), locate(handed_over_, filters).distances(), tiles_.table_stages};
  }

  /// Each tile is transformed once, and its spectrum waits in scratch for every filter.
  [[nodiscard]] std::vector<Pass> bank(const Policy& multiply) const {
    std::vector<Pass> passes = forward_passes(extents_, splits_);
    for (Pass& pass : passes) pass.scratch = Slot::spectra;
    Values extents = extents_;
    extents[kFilter] = {tiles_.filters};
    std::vector<Pass> back = returning_passes(extents, splits_);
    back.front().body.insert(back.front().body.begin(), {multiply, {Pointwise::conjugate}});
    passes.insert(passes.end(), back.begin(), back.end());
    return passes;
  }

  /// The arguments of `Tiling` in conv/device/tiling.cuh.
  [[nodiscard]] Shape tiling_of(bool contiguous, Index signal_axes, Index bank_axes, Index filters) const {
    Shape arguments = {real() ? 2 : 1, contiguous ? 1 : 0, signal_axes, bank_axes, filters};
    std::ranges::copy(tiles_.lengths(), std::back_inserter(arguments));
    return arguments;
  }

  const Geometry& geometry_;
  const Tiles& tiles_;
  Values extents_;
  std::vector<Split> splits_;
  bool handed_over_;
};

Method method_by_rule(const Tiles& tiles, const Target& target) {
  const Rules rules = {target, tiles.points()};
  const Meeting meeting = meeting_of(tiles, target);
  Shape digits;
  if (meeting == Meeting::memory) {
    for (const AxisTiles& axis : tiles.axes) {
      const Access access = &axis == &tiles.axes.back() ? Access::rows : Access::columns;
      std::ranges::copy(rules.split_for_round_trip(axis.length, access), std::back_inserter(digits));
    }
    return rules.for_round_trip(digits, Access::rows, tiles.filters == 1);
  }
  const Index points = tiles.tile_points();
  if (meeting == Meeting::block) {
    LaunchMethod launch = with_room_for_a_round_trip(rules.launch({points}, Access::rows));
    for (; launch.points > tiles.axes.front().length; launch.points /= 2) launch.threads *= 2;
    if (tiles.filters > 1) {
      launch.legs = in_own_legs({points, points});
      launch.ahead_kib = 0;  // L2 is for the spectra
    }
    return {launch};
  }
  digits = tiles.axes.size() == 1 ? even_factors(points, 2) : tiles.lengths();
  Shape leg = digits;
  leg.insert(leg.end(), digits.rbegin() + 1, digits.rend());
  return {rules.one_leg(leg, points)};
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
  const Rules rules = {target, chain.passes[0].extents[kTile].n * chain.order[kTile]};
  for (const Pass& pass : chain.passes) {
    half.push_back(rules.launch({pass.length()}, &pass == &chain.passes.back() ? Access::rows : Access::columns));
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
  std::vector<Method> methods = target.tuned({signature_of(tiles)}, tiles.points());
  methods.push_back(method_by_rule(tiles, target));
  for (const Method& method : methods) {
    const Expected<std::vector<Shape>> digits = digits_of(tiles, method);
    if (!digits) continue;
    const Chains chains(geometry, tiles, *digits, method[0].legs[0].size() > 1);
    const Chain filters = chains.transform_filters();
    const Expected<Schedule> convolve = assemble(chains.convolve(), method, target);
    const Expected<Schedule> transform = assemble(filters, forward_half(method, filters, target), target);
    if (convolve && transform) return {tiles, with_policies(*convolve), with_policies(*transform)};
  }
  throw Unsupported(concat("tiles of ", tiles.tile_points(), " points do not fit ", target.limits.name));
}

}  // namespace texfft::detail
