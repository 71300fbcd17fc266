#include <texfft/fft/planner/methods/radices.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/memo.hpp>
#include <texfft/fft/device/tile_shape.cuh>
#include <texfft/fft/planner/passes/tiling.hpp>
#include <texfft/lut/device/root_table.cuh>

namespace texfft::detail {
namespace {

constexpr int kProductFlops = 4;

/// Calls `found` with each list of `runs` radices, largest first, that continues `radices` and multiplies to `rest`.
void each_factoring(Index rest, int runs, int largest, std::vector<int>& radices, const auto& found) {
  if (runs == 0) {
    if (rest == 1) found(radices);
    return;
  }
  const int most = radices.empty() ? std::max(largest, kLargestDirectPrime) : radices.back();
  for (auto radix = static_cast<int>(std::min<Index>(most, rest)); radix > 1; --radix) {
    if (runs == 1 && radix < rest) return;
    if (rest % radix != 0) continue;
    if (std::pow(radix, runs) < static_cast<double>(rest)) return;
    if ((radix > largest && next_prime(radix) != radix) || next_prime(radix) > kLargestDirectPrime) continue;
    radices.push_back(radix);
    each_factoring(rest / radix, runs - 1, largest, radices, found);
    radices.pop_back();
  }
}

/// Two radices that together are no larger than a third are always better as one.
bool wastes_a_run(const std::vector<int>& radices) {
  return radices.size() > 2 && radices.back() * radices[radices.size() - 2] <= radices.front();
}

/// The lists with the fewest runs and up to `more` beyond. Unless the line is `real`, the radix that would fetch most
/// comes first, where it fetches least.
std::vector<std::vector<int>> factorings_of(Index length, int more, int largest, bool real = false) {
  std::vector<std::vector<int>> all;
  const auto add = [&](std::vector<int> radices) {
    if (wastes_a_run(radices)) return;
    if (!real) std::ranges::stable_sort(radices, std::ranges::greater(), [](int radix) { return outer_rows(radix); });
    all.push_back(std::move(radices));
  };
  std::vector<int> radices;
  if (!is_smooth(length, kLargestDirectPrime)) return all;
  const int most = fewest_runs(length) + more;
  for (int runs = 0; runs <= most; ++runs) each_factoring(length, runs, largest, radices, add);
  return all;
}

/// Of one butterfly, roughly, with its loads and stores.
int instructions_of(int radix, bool inner, bool outer, int point_bytes, bool reals = false) {
  const Arithmetic arithmetic = arithmetic_of(radix, inner, outer, reals);
  return arithmetic.flops * point_bytes / 8 + 4 * arithmetic.fetches + 6 * radix;
}

/// For each limit on the points that a thread holds, the inner radices of Rader's algorithm that take the fewest
/// instructions, idle threads included.
std::set<std::vector<int>> inner_factorings(int prime, bool reals, int point_bytes) {
  Shape lengths = padded_lengths(reals ? prime - 1 : 2 * prime - 3, 4);
  lengths.push_back((prime - 1) / (reals ? 2 : 1));
  std::vector<std::pair<Index, std::vector<int>>> priced;
  for (const Index length : lengths) {
    for (std::vector<int>& radices : factorings_of(length, 1, kLargestInnerRadix)) {
      const Index threads = length / std::ranges::max(radices);
      Index instructions = 0;
      for (const int& radix : radices)
        instructions +=
            round_up(length / radix, threads) * instructions_of(radix, &radix != radices.data(), false, point_bytes);
      priced.emplace_back(instructions, std::move(radices));
    }
  }
  std::ranges::sort(priced);
  std::set<std::vector<int>> best;
  for (const int most : {8, 12, 16, 22, kLargestRadix, kLargestInnerRadix}) {
    const auto fits = [&](const auto& one) { return std::ranges::max(one.second) <= most; };
    for (const auto& [instructions, radices] : priced | std::views::filter(fits) | std::views::take(2))
      best.insert(radices);
  }
  return best;
}

}  // namespace

Arithmetic arithmetic_of(int radix, bool inner, bool outer, bool reals) {
  Arithmetic sum;
  for (int span = 1; span < radix; span *= next_prime(radix / span)) {
    const int prime = next_prime(radix / span);
    const int half = prime / 2;
    const int butterflies = radix / prime;
    const int twiddled = inner || outer ? butterflies : butterflies - butterflies / span;
    sum.flops += prime == 2 ? 4 * butterflies + 2 * twiddled : half * ((4 * half + 10) * butterflies + 6 * twiddled);
    if (reals && span == 1) sum.flops = sum.flops * 2 / 5;
    if (!inner && !outer) continue;
    const int positions = prime == 2 && span % 2 == 0 ? span / 2 : span;
    sum.flops += kProductFlops * (prime - 1) * (inner && outer ? positions : positions - 1);
    sum.fetches += inner && outer ? 2 * ceil_log2(prime) : prime - 1;
  }
  return sum;
}

bool has_outer_twiddles(const Pass& pass) {
  return pass.count<Butterflies>([](const Butterflies& own) { return own.outer_points > 1; }) > 0;
}

int fewest_runs(Index length) {
  constexpr int kRaderRuns = 4;
  if (!is_smooth(length, kLargestDirectPrime)) {
    length /= prime_factors(length).back();
    return is_smooth(length, kLargestDirectPrime) ? kRaderRuns + fewest_runs(length) : kMostRuns + 1;
  }
  return memoized(length, [&] {
    int runs = 0;
    std::vector<int> radices;
    for (bool found = length == 1; !found && runs < kMostRuns;)
      each_factoring(length, ++runs, kLargestRadix, radices, [&](const auto& /*radices*/) { found = true; });
    return runs;
  });
}

Shape padded_lengths(Index least, std::size_t count) {
  // The instructions of a stage for each point, with its share of the exchanges.
  constexpr std::array<std::pair<Index, double>, 3> kOddStages = {{{3, 10}, {5, 15}, {7, 19}}};
  constexpr double kBinaryStage = 5.5;
  const Index multiple = least > 8192 ? 16 : 1;  // so that passes over columns move whole sectors
  const Index binary = ceil_power_of_two(least);
  std::vector<std::pair<double, Index>> odd_parts = {{0, 1}};
  for (const auto& [prime, stage] : kOddStages) {
    for (std::size_t i = 0; i < odd_parts.size(); ++i) {
      const auto [cost, part] = odd_parts[i];
      if (part * prime * multiple < binary) odd_parts.emplace_back(cost + stage, part * prime);
    }
  }
  for (auto& [cost, length] : odd_parts) {
    const int twos = ceil_log2(std::max(ceil_div(least, length), multiple));
    length <<= twos;
    cost = (cost + twos * kBinaryStage) * static_cast<double>(length);
  }
  std::erase_if(odd_parts, [&](const auto& one) { return one.second >= binary; });
  std::ranges::sort(odd_parts);
  Shape lengths = {binary};
  for (const auto& [cost, length] : odd_parts | std::views::take(count)) lengths.push_back(length);
  return lengths;
}

std::shared_ptr<const Factorings> Factorings::of(const Pass& pass, Index point_bytes) {
  return memoized(std::tuple(pass.length(), pass.real, has_outer_twiddles(pass), point_bytes),
                  [&] { return std::make_shared<const Factorings>(pass, point_bytes); });
}

Factorings::Factorings(const Pass& pass, Index point_bytes)
    : real_(pass.real), outer_(has_outer_twiddles(pass)), point_bytes_(static_cast<int>(point_bytes)) {
  for (const std::vector<int>& radices : factorings_of(pass.length(), 2, kLargestRadix, real_))
    add({.radices = radices});
  const int prime = next_prime(static_cast<int>(pass.length()));
  if (prime > kLargestRadix) add_with_rader(prime, pass.length() / prime);
  std::ranges::sort(line_threads_);
  line_threads_.erase(std::ranges::unique(line_threads_).begin(), line_threads_.end());
}

/// Between two other runs the prime needs none of radix 1. As the first it needs no twiddles, and has real points in a
/// real line.
void Factorings::add_with_rader(int prime, Index rest) {
  if (rest % prime == 0) return;
  const std::set<std::vector<int>> inner = inner_factorings(prime, real_, point_bytes_);
  for (std::vector<int> radices : factorings_of(rest, rest > kLargestRadix ? 0 : 1, kLargestRadix, real_)) {
    radices.insert(radices.begin() + (real_ || radices.size() < 2 ? 0 : 1), prime);
    for (const std::vector<int>& inner_radices : inner) add({.radices = radices, .inner_radices = inner_radices});
  }
}

void Factorings::add(const PassMethod& pass) {
  constexpr int kPermutedPoint = 6;  // instructions, with half of those of the product
  const TileShape tile = runs_of(pass, real_);
  Way& way = ways_.emplace_back(Way{pass});
  const auto add_run = [&](Run run) {
    way.runs.push_back(run);
    way.largest_prime = std::max(way.largest_prime, next_prime(run.radix));
    if (run.radix > 1)
      line_threads_.insert(line_threads_.end(),
                           {run.butterflies * run.sharers, ceil_div(run.butterflies, 2) * run.sharers});
  };
  for (int run = 0; run < tile.runs; ++run) {
    const int radix = tile.radices[run];
    if (run == 0 || run != tile.rader_run)
      add_run({radix, tile.butterflies(run), instructions_of(radix, run > 0, outer_, point_bytes_, real_ && run == 0)});
  }
  const int length = std::reduce(pass.inner_radices.begin(), pass.inner_radices.end(), 1, std::multiplies());
  for (const int& radix : pass.inner_radices) {
    const bool first = &radix == pass.inner_radices.data();
    const int instructions = instructions_of(radix, !first, false, point_bytes_) + (first ? kPermutedPoint * radix : 0);
    add_run({radix, length / radix, 2 * instructions, tile.butterflies(tile.rader_run)});
  }
}

std::optional<Factorings::Choice> Factorings::cheapest(int line_threads, int most_held) const {
  const auto [known, is_new] = cheapest_.try_emplace(line_threads * (kLargestInnerRadix + 1) + most_held);
  std::optional<Choice>& best = known->second;
  if (!is_new) return best;
  for (const Way& way : ways_) {
    int instructions = 0;
    const bool fits = std::ranges::all_of(way.runs, [&](const Run& run) {
      if (line_threads < run.sharers) return false;
      const int turns = ceil_div(run.butterflies, line_threads / run.sharers);
      instructions += turns * run.instructions;
      return run.radix == 1 || turns * run.radix <= std::max(most_held, way.largest_prime);
    });
    if (fits && (!best || instructions < best->instructions)) best = {&way.pass, instructions};
  }
  return best;
}

}  // namespace texfft::detail
