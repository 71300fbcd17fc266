#include <texfft/fft/planner/passes/digits.hpp>

#include <algorithm>
#include <limits>
#include <ranges>

namespace texfft::detail {

Weights Location::distances() const {
  Weights result(offset.size());
  for (std::size_t digit = 0; digit < result.size(); ++digit) {
    result[digit] = std::abs(offset[digit].n + position[digit] * stride.n);
    if (result[digit] == 0) result[digit] = std::numeric_limits<Index>::max();
  }
  return result;
}

Location at_positions(const Weights& position) { return {Values(position.size()), position, {1}}; }

Split Split::of(int digit, const Shape& lengths, Values& extents) {
  Split split = {{digit}, lengths};
  extents[digit] = {lengths[0]};
  for (const Index length : lengths | std::views::drop(1)) {
    split.digits.push_back(static_cast<int>(extents.size()));
    extents.push_back({length});
  }
  return split;
}

Split Split::reversed() const {
  return {
      {digits.rbegin(), digits.rend()}, {lengths.rbegin(), lengths.rend()}, {packed_axes.rbegin(), packed_axes.rend()}};
}

Weights Split::signal_weights(std::size_t count) const { return reversed().frequency_weights(count); }

Weights Split::frequency_weights(std::size_t count) const {
  Weights weights(count);
  Index below = 1;
  for (std::size_t i = 0; i < digits.size(); below *= lengths[i++]) weights[digits[i]] = below;
  return weights;
}

bool contains(const Digits& digits, int digit) { return std::ranges::find(digits, digit) != digits.end(); }

Digits sorted_by(Digits digits, const Weights& weights) {
  std::ranges::stable_sort(digits, {}, [&](int digit) { return weights[digit]; });
  return digits;
}

int fastest_digit(const Values& extents, int own, const Weights& weights) {
  int fastest = own;
  for (int digit = 0; digit < std::ssize(weights); ++digit) {
    if (extents[digit].n > 1 && weights[digit] < weights[fastest]) fastest = digit;
  }
  return fastest;
}

Index product_of(const Values& extents, const Digits& digits) {
  Index product = 1;
  for (const int digit : digits) product *= extents[digit].n;
  return product;
}

Values dense_weights(const Values& extents, const Digits& digits) {
  Values weights(extents.size());
  Value weight = {1};
  for (const int digit : digits) {
    weights[digit] = weight;
    weight = weight * extents[digit];
  }
  return weights;
}

}  // namespace texfft::detail
