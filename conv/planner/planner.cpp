#include <texfft/conv/planner/planner.hpp>

#include <algorithm>
#include <array>
#include <limits>

#include <texfft/conv/device/arguments.cuh>
#include <texfft/conv/planner/round_trip.hpp>
#include <texfft/conv/planner/tile_search.hpp>
#include <texfft/core/error.hpp>
#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

/// The policy `name` of conv/device/, for an array in that format. `tiling` has the arguments of `Tiling`.
Foreign policy(std::string_view name, const Shape& tiling, ElementFormat format = ElementFormat::native) {
  constexpr std::array<std::string_view, 5> kTilings = {"Tiling", "Narrow<Float16>::Tiles", "Narrow<BFloat16>::Tiles",
                                                        "Narrow<Int8>::Tiles", "Narrow<Int16>::Tiles"};
  return {name, kTilings.at(static_cast<std::size_t>(format)), tiling, false};
}

TilePolicies policies_of(const Geometry& geometry, const Tiles& tiles) {
  const bool real = geometry.type.domain == Domain::real;
  const auto tiling_of = [&](bool contiguous, Index signal_axes, Index bank_axes, Index filters) {
    Shape arguments = {real ? 2 : 1, contiguous ? 1 : 0, signal_axes, bank_axes, filters};
    std::ranges::copy(tiles.lengths(), std::back_inserter(arguments));
    return arguments;
  };
  const auto banks = std::ranges::count_if(geometry.batch, is_bank);
  const ConvAxis& last = geometry.convolved.back();
  const bool contiguous = std::max(last.signal_stride, last.output_stride) <= 1;
  const Shape signal = tiling_of(contiguous, std::ssize(geometry.batch) - banks, banks, tiles.filters);
  const Shape filter = tiling_of(
      false, std::ranges::count_if(geometry.batch, [](const ConvAxis& axis) { return axis.filter > 1; }), 0, 1);

  TilePolicies policies = {.load = policy("LoadTile", signal, geometry.signal_type.format),
                           .multiply = policy("MultiplyByFilter", signal),
                           .before_store = {Pointwise::conjugate},
                           .store = policy("StoreTile", signal, geometry.output_type.format),
                           .load_filter = policy("LoadTile", filter, geometry.filter_type.format),
                           .after_filter_load = {Pointwise::orient},
                           .before_filter_store = {Pointwise::scale}};
  for (const ConvAxis& axis : geometry.batch) policies.spectra *= axis.filter;
  if (real) {
    policies.after_load = {policy("Twist", signal)};
    policies.before_store = {policy("Twist", signal), Pointwise::conjugate};
    policies.after_filter_load = {policy("Twist", filter)};
    const Index width = tiles.axes.back().length;
    if (!is_power_of_two(width)) policies.tables = {{Slot::turns, RootRow{0, width, 1, 4 * width}}};
  }
  return policies;
}

Schedule with_policies(Schedule schedule) {
  schedule.arguments_type = "ConvArguments";
  schedule.includes.emplace_back("texfft/conv/device/policies.cuh");
  return schedule;
}

}  // namespace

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
  const RoundTrip trip = plan_round_trip(tiles, policies_of(geometry, tiles), {}, target);
  return {tiles, with_policies(trip.convolve), with_policies(trip.transform_filters)};
}

}  // namespace texfft::detail
