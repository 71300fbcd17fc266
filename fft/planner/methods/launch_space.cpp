#include <texfft/fft/planner/methods/launch_space.hpp>

#include <algorithm>
#include <cmath>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/fft/planner/methods/cost.hpp>
#include <texfft/fft/planner/methods/rules.hpp>
#include <texfft/fft/planner/passes/assemble.hpp>
#include <texfft/fft/planner/passes/tiling.hpp>

namespace texfft::detail {
namespace {

/// How many points a thread may hold.
constexpr std::array kHeldPoints = {5, 8, 12, 16, 22, 32};

constexpr std::array<Index, 24> kLineCounts = {1,  2,  3,  4,  5,  6,  7,  8,  10,  12,  14,  16,
                                               20, 24, 28, 32, 40, 48, 64, 96, 128, 192, 256, 512};

/// For rows, many counts. For columns, those that fill sectors or divide the `width`.
Shape lines_to_try(Index width, Index point_bytes) {
  Shape counts(kLineCounts.begin(), kLineCounts.end());
  if (width == 1) return counts;
  std::erase_if(counts, [&](Index lines) { return lines > 1 && lines * point_bytes % kSectorBytes != 0; });
  for (Index lines = 2; lines <= kWarpThreads; ++lines) {
    if (width % lines == 0) counts.push_back(lines);
  }
  std::ranges::sort(counts);
  return counts;
}

/// Of ascending `values`, the one whose ratio to `wanted` is least.
Shape::const_iterator nearest(const Shape& values, double wanted) {
  const auto above = std::lower_bound(values.begin(), values.end() - 1, wanted);
  if (above == values.begin()) return above;
  return wanted * wanted <= static_cast<double>(above[-1] * above[0]) ? above - 1 : above;
}

void each_pass(auto& method, auto action) {
  std::size_t i = 0;
  for (auto& leg : method.legs) {
    for (auto& pass : leg) action(pass, i++);
  }
}

}  // namespace

LaunchSpace::LaunchSpace(Unit unit, LaunchMethod layout, const Target& target)
    : unit_(std::move(unit)), layout_(std::move(layout)), target_(&target) {
  std::span<const Pass> rest = unit_.passes;
  for (const LegMethod& leg : layout_.legs) {
    const Digits own = own_digits(unit_, rest.first(leg.size()));
    for (const Pass& pass : rest.first(leg.size())) {
      const Index columns = product_of(pass.extents, pass.mirrored_digits());
      const std::optional<int> together = unit_.across_mirrored(pass);
      const Index width = together && leg.size() == 1 ? pass.extents[*together].n : 1;
      const Index step = columns == 1 ? 1 : width <= kWarpThreads ? 2 * width : 2;
      const Index own_lines = product_of(pass.extents, own) / pass.length();
      const int across = fastest_digit(pass.extents, pass.digit, unit_.line_distances(pass));
      passes_.push_back({Factorings::of(pass, target.point_bytes()),
                         ceil_div(own_lines, columns) * round_up(columns, step), step,
                         lines_to_try(across == pass.digit ? 1 : pass.extents[across].n, target.point_bytes())});
    }
    rest = rest.subspan(leg.size());
  }
  const Pass& first = unit_.passes.front();
  points_ = unit_.count() * product_of(first.extents, unit_.inner);
  const Rules rules = {target, points_};
  // A lag of less than a unit and a half leaves the next leg waiting for the unit's last tiles, and two are better.
  const auto unit_kib = static_cast<int>(std::min<Index>(unit_bytes() / 1024, 2 * Index{rules.sixth_of_l2_kib()}));
  const int lag_kib = std::max(
      {round_up(unit_kib * 3 / 2, 1024), rules.sixth_of_l2_kib(), std::min(unit_kib / 512 * 1024, longest_lag_kib())});
  layout_.lag_kib = layout_.legs.size() > 1 ? lag_kib : LaunchMethod{}.lag_kib;
  layout_.ahead_kib = rules.streams() && layout_.legs.size() == 1 ? rules.sixth_of_l2_kib() / 2 : 0;
}

/// A longer lag measured up to 18% slower, which the model misses.
int LaunchSpace::longest_lag_kib() const {
  const Index sixth = Rules{*target_, points_}.sixth_of_l2_kib();
  return static_cast<int>(sixth + std::min(unit_bytes() >> 20 << 10, sixth));
}

bool LaunchSpace::has_large_prime() const { return !is_smooth(product_of(layout_.lengths()), kLargestPrime); }

/// In points, ascending, as the first leg would have them.
Shape LaunchSpace::tile_sizes() const {
  const LegMethod& leg = layout_.legs.front();
  const PassFacts& first = passes_.front();
  Shape sizes;
  if (leg.size() == 1) {
    for (const Index lines : first.lines) sizes.push_back(round_up(lines, first.step) * leg[0].length);
  } else {
    for (Index blocks = layout_.legs.size() > 1 ? 1 : target_->limits.cluster_blocks; blocks > 1; --blocks) {
      sizes.push_back(ceil_div(first.own_lines, blocks) * leg[0].length);
    }
    for (const Index sets : kLineCounts) sizes.push_back(sets * first.own_lines * leg[0].length);
  }
  std::erase_if(sizes,
                [&](Index size) { return size * target_->point_bytes() > target_->limits.shared_bytes_per_block; });
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  return sizes;
}

LaunchMethod LaunchSpace::with_tile(LaunchMethod method, Index points) const {
  const PassFacts* facts = passes_.data();
  for (LegMethod& leg : method.legs) {
    const Index own_lines = facts->own_lines;
    const Index wanted = std::max<Index>(points / leg[0].length, 1);
    const Index blocks = method.legs.size() > 1 ? 1 : ceil_div(own_lines, wanted);
    const Index sets = std::max<Index>(wanted / own_lines, 1);
    for (PassMethod& pass : leg) {
      const Index lines = leg.size() == 1
                              ? *nearest(facts->lines, static_cast<double>(points) / static_cast<double>(pass.length))
                              : ceil_div(sets * facts->own_lines, blocks);
      pass.lines = static_cast<int>(std::min<Index>(round_up(lines, facts++->step), kMostThreads + 1));
    }
  }
  return method;
}

/// The threads and the radices with which the block issues the fewest instructions.
std::optional<LaunchMethod> LaunchSpace::with_threads(LaunchMethod method, int most_held) const {
  std::array<bool, kMostThreads / kWarpThreads + 1> suits = {};
  each_pass(method, [&](const PassMethod& pass, std::size_t i) {
    for (const int line_threads : passes_[i].factorings->line_threads()) {
      if (line_threads <= kMostThreads / pass.lines) suits[ceil_div(line_threads * pass.lines, kWarpThreads)] = true;
    }
  });
  const auto choice_of = [&](const PassMethod& pass, std::size_t i, int threads) {
    return threads < pass.lines ? std::nullopt : passes_[i].factorings->cheapest(threads / pass.lines, most_held);
  };
  double least = HUGE_VAL;
  for (int warps = 1; warps < std::ssize(suits); ++warps) {
    if (!suits[warps]) continue;
    double instructions = 0;
    each_pass(method, [&](const PassMethod& pass, std::size_t i) {
      const auto choice = instructions < least ? choice_of(pass, i, warps * kWarpThreads) : std::nullopt;
      instructions += choice ? choice->instructions * warps : HUGE_VAL;
    });
    if (instructions < least) method.threads = warps * kWarpThreads;
    least = std::min(least, instructions);
  }
  if (least == HUGE_VAL) return {};
  each_pass(method, [&](PassMethod& pass, std::size_t i) {
    if (const auto choice = choice_of(pass, i, method.threads))
      pass = {pass.length, choice->pass->radices, pass.lines, choice->pass->inner_radices};
  });
  return method;
}

std::optional<Priced<LaunchMethod>> LaunchSpace::price(const LaunchMethod& method, bool fresh) const {
  Schedule unused;
  Expected<Launch> launch = launch_of(unit_, method, *target_, unused);
  if (!launch) return {};
  Usage usage = usage_of(*launch);
  if (fresh) usage.residents = most_residents(usage, registers_needed(usage), target_->limits);
  if (usage.residents < 1 || usage.residents > most_residents(usage, 0, target_->limits)) return {};
  // The time that heavy spills take is beyond the model.
  constexpr double kMostSpilled = 12;
  if (registers_spilled(usage, {}) > kMostSpilled) return {};
  launch->method.residents = usage.residents;
  return Priced<LaunchMethod>{std::move(launch->method), microseconds(usage, target_->limits)};
}

void LaunchSpace::offer(std::optional<LaunchMethod> method, bool fresh, PricedLaunches& priced) const {
  if (!method) return;
  if (fresh) {
    const auto is_narrow = [&](const PassMethod& pass) {
      return method->threads / pass.lines * target_->point_bytes() < 2 * kSectorBytes;
    };
    method->coalesce_load = is_narrow(method->legs.front().front());
    method->coalesce_store = is_narrow(method->legs.back().back());
    method->residents = 0;
  }
  const auto [known, is_new] = prices_.try_emplace(std::move(*method));
  if (is_new) known->second = price(known->first, fresh);
  const std::optional<Priced<LaunchMethod>>& offered = known->second;
  if (offered && std::ranges::count(priced, offered->method, &Priced<LaunchMethod>::method) == 0)
    priced.push_back(*offered);
}

PricedLaunches LaunchSpace::samples() const {
  // Three axes' legs over a unit that outgrows L2 measured 11% to 42% slower than the best way, which the model misses.
  const bool returns = unit_.passes.front().digit == unit_.passes.back().digit;
  if (layout_.legs.size() > 2 && !returns && !Rules{*target_, points_}.stays_in_l2(unit_bytes())) return {};
  const Shape sizes = tile_sizes();
  const Index share = points_ / target_->limits.multiprocessors;
  PricedLaunches priced;
  Index previous = 0;
  for (const Index bytes : {2 << 10, 6 << 10, 16 << 10, 32 << 10, 64 << 10, 128 << 10}) {
    const Index wanted = bytes / target_->point_bytes();
    if (sizes.empty() || (bytes < (16 << 10) && share > 32 * wanted) || (previous > 0 && wanted > 4 * share)) continue;
    const Index size = *nearest(sizes, static_cast<double>(wanted));
    if (std::exchange(previous, size) == size) continue;
    const LaunchMethod tiled = with_tile(layout_, size);
    offer(with_threads(tiled, bytes < (16 << 10) ? 8 : 16), true, priced);
    offer(with_threads(tiled, bytes < (16 << 10) ? 16 : 32), true, priced);
    if (has_large_prime()) offer(with_threads(tiled, kLargestInnerRadix), true, priced);
  }
  return priced;
}

PricedLaunches LaunchSpace::other_blocks(const LaunchMethod& method) const {
  constexpr int kReach = 3;
  PricedLaunches priced;
  for (const int held : kHeldPoints) offer(with_threads(method, held), true, priced);
  if (has_large_prime()) offer(with_threads(method, kLargestInnerRadix), true, priced);

  const Shape sizes = tile_sizes();
  const PassMethod& first = method.legs.front().front();
  const Index points = first.length * first.lines;
  const auto here = sizes.empty() ? 0 : nearest(sizes, static_cast<double>(points)) - sizes.begin();
  const auto held =
      std::ranges::lower_bound(kHeldPoints.begin(), kHeldPoints.end() - 1, ceil_div(points, method.threads));
  for (auto i = std::max<Index>(here - kReach, 0); i <= here + kReach && i < std::ssize(sizes); ++i) {
    for (auto most = held; i != here && most < std::min(held + 2, kHeldPoints.end()); ++most) {
      offer(with_threads(with_tile(method, sizes[i]), *most), true, priced);
    }
  }

  for (std::size_t leg = 0; leg < method.legs.size(); ++leg) {
    for (std::size_t pass = 0; pass < method.legs[leg].size(); ++pass) {
      for (std::size_t run = 1; run < method.legs[leg][pass].radices.size(); ++run) {
        LaunchMethod swapped = method;
        std::vector<int>& radices = swapped.legs[leg][pass].radices;
        std::swap(radices[run - 1], radices[run]);
        offer(swapped, false, priced);
      }
      if (method.legs[leg][pass].inner_radices.size() < 2) continue;
      LaunchMethod reversed = method;
      std::ranges::reverse(reversed.legs[leg][pass].inner_radices);
      offer(reversed, false, priced);
    }
  }
  return priced;
}

PricedLaunches LaunchSpace::around(const LaunchMethod& method, Knob knob) const {
  PricedLaunches priced;
  const auto offer_with = [&](auto LaunchMethod::* setting, auto value) {
    LaunchMethod other = method;
    other.*setting = value;
    offer(other, false, priced);
  };
  const Rules rules = {*target_, points_};
  if (knob == Knob::block) priced = other_blocks(method);
  if (knob == Knob::registers) {
    const int step = std::max(method.residents / 4, 1);
    for (const int change : {step, -step}) offer_with(&LaunchMethod::residents, std::max(method.residents + change, 1));
    offer_with(&LaunchMethod::coalesce_load, !method.coalesce_load);
    offer_with(&LaunchMethod::coalesce_store, !method.coalesce_store);
  }
  if (knob == Knob::pace && rules.streams()) {
    for (const int halves : {0, 1}) offer_with(&LaunchMethod::ahead_kib, halves * rules.sixth_of_l2_kib() / 2);
    for (const int quarters : {2, 3, 6}) {
      if (method.legs.size() > 1)
        offer_with(&LaunchMethod::lag_kib, std::clamp(method.lag_kib * quarters / 4, 1, longest_lag_kib()));
    }
  }
  std::erase_if(priced, [&](const Priced<LaunchMethod>& other) { return other.method == method; });
  return priced;
}

}  // namespace texfft::detail
