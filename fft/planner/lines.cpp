#include <texfft/fft/planner/lines.hpp>

#include <algorithm>

#include <texfft/core/text.hpp>

namespace texfft::detail {
namespace {

/// As the device's `Term`.
struct Term {
  Index divisor;
  Index extent;
  Index weight;
};

Digits joined(Digits first, const Digits& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Digits sorted_by(Digits digits, const Weights& weights) {
  std::ranges::stable_sort(digits, {}, [&](int digit) { return weights[digit]; });
  return digits;
}

int fastest_digit(const Pass& pass, const Weights& weights) {
  int fastest = pass.digit;
  for (int digit = 0; digit < std::ssize(weights); ++digit) {
    if (pass.extents[digit] > 1 && weights[digit] < weights[fastest]) fastest = digit;
  }
  return fastest;
}

Index product_of(const Shape& extents, const Digits& digits) {
  Index product = 1;
  for (const int digit : digits) product *= extents[digit];
  return product;
}

Weights dense_weights(const Shape& extents, const Digits& digits) {
  Weights weights(extents.size());
  Index weight = 1;
  for (const int digit : digits) {
    weights[digit] = weight;
    weight *= extents[digit];
  }
  return weights;
}

std::string Lines::form(const Weights& weights, Index ring_units, Index ring_stride) const {
  std::vector<Term> terms;
  const auto add = [&](Term term) {
    if (term.weight == 0 || term.extent == 1) return;
    Term* last = terms.empty() ? nullptr : &terms.back();
    // A digit that carries on where the last one ends costs no arithmetic of its own.
    if (last != nullptr && last->divisor * last->extent == term.divisor && last->weight * last->extent == term.weight) {
      last->extent *= term.extent;
    } else {
      terms.push_back(term);
    }
  };
  Index divisor = 1;
  for (const int digit : joined(inner, outer)) {
    add({divisor, !outer.empty() && digit == outer.back() ? 0 : extents[digit], weights[digit]});
    divisor *= extents[digit];
  }
  add({product_of(extents, inner), ring_units, ring_stride});

  std::vector<std::string> types;
  types.reserve(terms.size());
  for (const Term& term : terms)
    types.push_back(concat("Term<", term.divisor, ", ", term.extent, ", ", term.weight, ">"));
  return concat("Form<", join(types), ">");
}

std::string Lines::where(const Location& location) const {
  std::string offset = form(location.offset, location.ring_units, location.ring_stride);
  if (location.origin != 0) offset = concat("Form<", offset, ", Origin<", location.origin, ">>");
  return concat("Where<", offset, ", ", form(location.position), ", ", location.position[point_digit], ">");
}

std::string Lines::policy(const Policy& policy, const std::string& extra) const {
  if (!policy.location) return policy.name;
  return concat(policy.name, "<", where(*policy.location), ", ", policy.arguments, extra, ">");
}

Weights Lines::numbering() const { return dense_weights(extents, joined(inner, outer)); }

}  // namespace texfft::detail
