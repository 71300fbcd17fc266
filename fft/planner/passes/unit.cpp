#include <texfft/fft/planner/passes/unit.hpp>

#include <algorithm>
#include <set>

namespace texfft::detail {
namespace {

void for_each_location(Pass& pass, auto action) {
  const auto for_each_sum = [&](std::vector<Adapted>& adaptors) {
    for (Adapted& adapted : adaptors) std::ranges::for_each(adapted.sums, action);
  };
  for (std::optional<Transfer>* end : {&pass.load, &pass.store}) {
    if (!*end) continue;
    action((*end)->location);
    for_each_sum((*end)->adaptors);
  }
  for (Policy& policy : pass.body) {
    if (!policy.location.position.empty()) action(policy.location);
    if (auto* operation = std::get_if<OnSpectrum>(&policy.action)) for_each_sum(operation->functions);
  }
}

/// Leaves the `low` fastest values to `digit`, and gives the rest to a new digit.
void split_digit(Unit& unit, int digit, Index low) {
  unit.order.push_back(unit.order[digit] * low);
  for (Pass& pass : unit.passes) {
    pass.extents.push_back({pass.extents[digit].n / low, pass.extents[digit].fixed});
    pass.extents[digit] = {low};
    for_each_location(pass, [&](Location& location) {
      location.offset.push_back(location.offset[digit] * Value{low});
      location.position.push_back(location.position[digit] * low);
    });
  }
}

/// The digits that the passes transform or mirror, and those whose extent changes on the way.
std::set<int> involved_digits(const std::vector<Pass>& passes) {
  std::set<int> digits;
  const Values& first = passes.front().extents;
  for (const Pass& pass : passes) {
    digits.insert(pass.digit);
    for (const int digit : pass.mirrored_digits()) digits.insert(digit);
    for (int digit = 0; digit < std::ssize(first); ++digit) {
      if (pass.extents[digit] != first[digit]) digits.insert(digit);
    }
  }
  return digits;
}

/// A unit's shape is compiled in. So are the strides within it where passes are joined, as those have no registers to
/// spare for addresses.
void fix_inner_values(Unit& unit) {
  for (Pass& pass : unit.passes) {
    for (const int digit : unit.inner) pass.extents[digit].fixed = true;
    if (unit.passes.size() == 1) return;
    for_each_location(pass, [&](Location& location) {
      location.stride.fixed = true;
      for (const int digit : unit.inner) location.offset[digit].fixed = true;
    });
  }
}

}  // namespace

Unit Unit::of(std::vector<Pass> passes, Weights order, Index strip) {
  std::set<int> inner = involved_digits(passes);
  Unit unit = {std::move(passes), std::move(order)};
  for (const Pass& pass : unit.passes) {
    const int across = fastest_digit(pass.extents, pass.digit, unit.line_distances(pass));
    if ((unit.passes.size() == 1 && pass.mirrored_digits().empty()) || !inner.insert(across).second) continue;
    const Index width = pass.extents[across].n;
    unit.columns = width;
    if (width > strip && width % strip == 0) split_digit(unit, across, strip);
  }
  unit.inner.assign(inner.begin(), inner.end());
  unit.outer = digits_in_order(unit.passes, unit.line_distances(unit.passes.front()));
  std::erase_if(unit.outer, [&](int digit) { return inner.contains(digit); });
  fix_inner_values(unit);
  return unit;
}

int Unit::fastest_at(const Pass& pass, const std::optional<Transfer>& end) const {
  return fastest_digit(pass.extents, pass.digit, end ? end->location.distances() : order);
}

std::optional<int> Unit::across_mirrored(const Pass& pass) const {
  const Digits mirrored = pass.mirrored_digits();
  const int across = fastest_digit(pass.extents, pass.digit, line_distances(pass));
  if (mirrored.empty() || across == pass.digit || contains(mirrored, across)) return {};
  return across;
}

Weights Unit::line_distances(const Pass& pass) const {
  const bool only_store_lies_across =
      fastest_at(pass, pass.load) == pass.digit && fastest_at(pass, pass.store) != pass.digit;
  const std::optional<Transfer>& end = only_store_lies_across ? pass.store : pass.load;
  return end ? end->location.distances() : order;
}

Digits digits_in_order(const std::vector<Pass>& passes, const Weights& distances) {
  Digits digits;
  for (int digit = 0; digit < std::ssize(distances); ++digit) {
    if (std::ranges::any_of(passes, [&](const Pass& pass) { return pass.extents[digit].n > 1; })) {
      digits.push_back(digit);
    }
  }
  digits = sorted_by(digits, distances);
  if (!contains(digits, 0)) digits.push_back(0);  // so that a batch of one runs the same kernel as any other
  return digits;
}

}  // namespace texfft::detail
