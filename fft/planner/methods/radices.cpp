#include <texfft/fft/planner/methods/radices.hpp>

#include <algorithm>

#include <texfft/core/integers.hpp>
#include <texfft/fft/device/tile_shape.cuh>
#include <texfft/lut/device/root_table.cuh>

namespace texfft::detail {
namespace {

constexpr int kProductFlops = 4;

/// Calls `found` with each list of `runs` radices, largest first, that continues `radices` and multiplies to `rest`.
void each_factoring(Index rest, int runs, std::vector<int>& radices, const auto& found) {
  if (runs == 0) {
    if (rest == 1) found(radices);
    return;
  }
  for (int radix = radices.empty() ? kLargestRadix : radices.back(); radix > 1; --radix) {
    if (rest % radix != 0) continue;
    radices.push_back(radix);
    each_factoring(rest / radix, runs - 1, radices, found);
    radices.pop_back();
  }
}

/// Two radices that together are no larger than a third are always better as one.
bool wastes_a_run(const std::vector<int>& radices) {
  return radices.size() > 2 && radices.back() * radices[radices.size() - 2] <= radices.front();
}

}  // namespace

Arithmetic arithmetic_of(int radix, bool inner, bool outer) {
  Arithmetic sum;
  for (int span = 1; span < radix; span *= next_prime(radix / span)) {
    const int prime = next_prime(radix / span);
    const int half = prime / 2;
    const int butterflies = radix / prime;
    const int twiddled = inner || outer ? butterflies : butterflies - butterflies / span;
    sum.flops += prime == 2 ? 4 * butterflies + 2 * twiddled : half * ((4 * half + 10) * butterflies + 6 * twiddled);
    if (!inner && !outer) continue;
    const int positions = prime == 2 && span % 2 == 0 ? span / 2 : span;
    sum.flops += kProductFlops * (prime - 1) * (inner && outer ? positions : positions - 1);
    sum.fetches += inner && outer ? 2 * ceil_log2(prime) : prime - 1;
  }
  return sum;
}

bool has_outer_twiddles(const Pass& pass) {
  return std::ranges::any_of(pass.body, [](const Policy& policy) {
    const auto* butterflies = std::get_if<Butterflies>(&policy.action);
    return butterflies != nullptr && butterflies->outer_points > 1;
  });
}

int fewest_runs(Index length) {
  int runs = 0;
  std::vector<int> radices;
  for (bool found = length == 1; !found && runs < kMostRuns;) {
    each_factoring(length, ++runs, radices, [&](const auto& /*radices*/) { found = true; });
  }
  return runs;
}

Factorings::Factorings(const Pass& pass, Index point_bytes)
    : largest_prime_(next_prime(static_cast<int>(pass.length()))) {
  const bool outer = has_outer_twiddles(pass);
  const auto add = [&](std::vector<int> radices) {
    if (wastes_a_run(radices)) return;
    // The first run fetches least, so it takes the radix that would fetch most.
    const auto fetches = [](int radix) { return outer_rows(radix); };
    if (!pass.real) std::ranges::stable_sort(radices, std::ranges::greater(), fetches);
    TileShape tile = {.real = pass.real};
    for (const int radix : radices) tile.radices[tile.runs++] = radix;
    Way& way = ways_.emplace_back(Way{radices});
    for (int run = 0; run < tile.runs; ++run) {
      const Arithmetic arithmetic = arithmetic_of(radices[run], run > 0, outer);
      const int instructions = arithmetic.flops * static_cast<int>(point_bytes) / 8 + 4 * arithmetic.fetches;
      way.runs.push_back({radices[run], tile.butterflies(run), instructions + 6 * radices[run]});
      line_threads_.insert(line_threads_.end(), {tile.butterflies(run), ceil_div(tile.butterflies(run), 2)});
    }
  };
  std::vector<int> radices;
  const int fewest = fewest_runs(pass.length());
  for (int runs = fewest; runs <= fewest + 2; ++runs) each_factoring(pass.length(), runs, radices, add);
  std::ranges::sort(line_threads_);
  line_threads_.erase(std::ranges::unique(line_threads_).begin(), line_threads_.end());
}

std::optional<Factorings::Choice> Factorings::cheapest(int line_threads, int most_held) const {
  std::optional<Choice> best;
  for (const Way& way : ways_) {
    int instructions = 0;
    const bool fits = std::ranges::all_of(way.runs, [&](const Run& run) {
      const int turns = ceil_div(run.butterflies, line_threads);
      instructions += turns * run.instructions;
      return turns * run.radix <= std::max(most_held, largest_prime_);
    });
    if (fits && (!best || instructions < best->instructions)) best = {&way.radices, instructions};
  }
  return best;
}

}  // namespace texfft::detail
