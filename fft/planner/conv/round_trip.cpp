#include <texfft/fft/planner/conv/round_trip.hpp>

#include <algorithm>

#include <texfft/core/error.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/fft/planner/conv/tile_methods.hpp>
#include <texfft/fft/planner/methods/rules.hpp>
#include <texfft/fft/planner/methods/search.hpp>
#include <texfft/fft/planner/passes/assemble.hpp>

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
    // See fft/device/conv/samples.cuh.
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

/// Whether the middle pass shares a leg with its neighbours.
bool hands_over(const Method& method) {
  const LaunchMethod& middle = method[method.size() / 2];
  return middle.legs[middle.legs.size() / 2].size() > 1;
}

/// Whether the tiles never go through scratch.
bool is_one_leg(const Method& method) { return method.size() == 1 && method[0].legs.size() == 1; }

class Chains {
 public:
  Chains(const Tiles& tiles, const TilePolicies& policies, const std::vector<Shape>& digits, const Method& method)
      : tiles_(tiles),
        policies_(policies),
        extents_({{tiles.count, false}, {1}}),
        handed_over_(hands_over(method)),
        one_leg_(is_one_leg(method)) {
    for (const Shape& lengths : digits) {
      extents_.emplace_back();
      splits_.push_back(Split::of(static_cast<int>(extents_.size()) - 1, lengths, extents_));
    }
    if (digits.size() < tiles.axes.size()) splits_.front().packed_axes = tiles.lengths();
  }

  [[nodiscard]] Chain convolve() const {
    const Location signal = locate(false, tiles_.filters);
    const Policy multiply = {policies_.multiply, locate(handed_over_, tiles_.filters)};
    Chain chain =
        make_chain(tiles_.filters == 1 ? round_trip(extents_, splits_, multiply) : bank(multiply), tiles_.filters);
    Pass& first = chain.passes.front();
    Pass& last = chain.passes.back();
    first.load = {.format = Format::foreign, .slot = Slot::input, .location = signal, .foreign = policies_.load};
    insert(first, 0, policies_.after_load, signal);
    insert(last, std::ssize(last.body), policies_.before_store, signal);
    last.store = {.format = Format::foreign, .slot = Slot::output, .location = signal, .foreign = policies_.store};
    return chain;
  }

  [[nodiscard]] Chain transform_filters() const {
    Values extents = extents_;
    extents[kTile].n = policies_.spectra;
    Chain chain = make_chain(forward_passes(extents, splits_), 1);
    const Location taps = locate(false, 1);
    const Location spectrum = locate(handed_over_, 1);
    for (Pass& pass : chain.passes) pass.load = pass.store = Transfer{.slot = Slot::spectrum, .location = spectrum};
    Pass& first = chain.passes.front();
    Pass& last = chain.passes.back();
    first.load = {.format = Format::foreign, .slot = Slot::input, .location = taps, .foreign = policies_.load_filter};
    insert(first, 0, policies_.after_filter_load, taps);
    insert(last, std::ssize(last.body), policies_.before_filter_store, spectrum);
    return chain;
  }

 private:
  static void insert(Pass& pass, Index at, const TilePolicies::Actions& actions, const Location& location) {
    for (const auto& action : actions) {
      pass.body.insert(pass.body.begin() + at++,
                       {action, std::holds_alternative<Pointwise>(action) ? Location{} : location});
    }
  }

  /// In the signal's order, or in the one that a spectrum has after a handover.
  [[nodiscard]] Location locate(bool handed_over, Index filters) const {
    Location location = at_positions(spectrum_weights(extents_.size(), splits_, handed_over));
    location.offset[kFilter] = {tiles_.tile_points()};
    location.offset[kTile] = {filters * tiles_.tile_points()};
    return location;
  }

  [[nodiscard]] Chain make_chain(std::vector<Pass> passes, Index filters) const {
    return {std::move(passes), locate(handed_over_ && one_leg_, filters).distances(), tiles_.table_stages, 0,
            policies_.tables};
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

  const Tiles& tiles_;
  const TilePolicies& policies_;
  Values extents_;
  std::vector<Split> splits_;
  bool handed_over_;
  bool one_leg_;
};

/// The forward half of `method`: as one leg if its first holds all of it, and else a launch for each pass.
Method forward_half(const Tiles& tiles, const Method& method, const Chain& chain, const Target& target) {
  Method half;
  if (method[0].legs[0].size() >= chain.passes.size()) {
    half = {method[0]};
    half[0].legs.resize(1);
    half[0].legs[0].resize(chain.passes.size());
    return half;
  }
  if (!tiles.is_binary()) {
    for (const Pass& pass : chain.passes) half.push_back({.legs = in_one_leg({pass.length()})});
    const PricedMethods best = best_layouts({half}, [&](const Method& /*layout*/) { return chain; }, target);
    return best.empty() ? half : best.front().method;
  }
  const Rules rules = {target, chain.passes[0].extents[kTile].n * chain.order[kTile]};
  for (const Pass& pass : chain.passes) {
    const bool contiguous = &pass == &chain.passes.back() && !hands_over(method);
    half.push_back(rules.launch(pass.length(), contiguous ? Access::rows : Access::columns));
  }
  return half;
}

/// The best of each layout, cheapest first.
void add_modelled_methods(const Tiles& tiles, const TilePolicies& policies, const Target& target,
                          std::vector<Method>& methods) {
  const auto chain_of = [&](const Method& layout) -> Expected<Chain> {
    const Expected<std::vector<Shape>> digits = digits_of(tiles, layout);
    if (!digits) return digits.refusal();
    return Chains(tiles, policies, *digits, layout).convolve();
  };
  for (Priced<Method>& best : best_layouts(layouts_of(tiles, target), chain_of, target))
    methods.push_back(std::move(best.method));
}

Expected<RoundTrip> round_trip_by(const Tiles& tiles, const TilePolicies& policies, const Method& method,
                                  const Target& target) {
  const Expected<std::vector<Shape>> digits = digits_of(tiles, method);
  if (!digits) return digits.refusal();
  const Chains chains(tiles, policies, *digits, method);
  const Expected<Schedule> convolve = assemble(chains.convolve(), method, target);
  if (!convolve) return convolve.refusal();
  const Chain filters = chains.transform_filters();
  const Expected<Schedule> transform = assemble(filters, forward_half(tiles, method, filters, target), target);
  if (!transform) return transform.refusal();
  return RoundTrip{*convolve, *transform};
}

}  // namespace

RoundTrip plan_round_trip(const Tiles& tiles, const TilePolicies& policies, std::vector<Method> methods,
                          const Target& target) {
  std::ranges::copy(target.tuned({signature_of(tiles)}, tiles.points()), std::back_inserter(methods));
  if (is_modelled(tiles, target)) add_modelled_methods(tiles, policies, target, methods);
  if (tiles.is_binary()) methods.push_back(method_by_rule(tiles, target));
  const auto attempt = [&](const Method& method) { return round_trip_by(tiles, policies, method, target); };
  if (const Expected<RoundTrip> trip = target.first_usable(methods, attempt)) return *trip;
  throw Unsupported(concat("tiles of ", tiles.tile_points(), " points do not fit ", target.limits.name));
}

}  // namespace texfft::detail
