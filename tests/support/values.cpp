#include <texfft/tests/support/values.hpp>

#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <random>

namespace texfft::test {

Values random_values(Index count, ElementType type, std::uint64_t seed) {
  std::mt19937_64 bits(seed);
  const auto draw = [&]() -> long double {
    const double value = static_cast<double>(bits() >> 11) * 0x1p-53 - 0.5;
    if (type.format == ElementFormat::i16) return std::floor(value * 65536);
    if (type.format == ElementFormat::i8) return std::floor(value * 256);
    if (type.format != ElementFormat::native) return std::floor(value * 256) / 256;
    return type.precision == Precision::f32 ? static_cast<float>(value) : value;
  };
  Values values(count);
  for (Exact& value : values) value = {draw(), type.domain == Domain::complex ? draw() : 0};
  return values;
}

double relative_error(const Values& actual, const Values& expected) {
  if (actual.size() != expected.size()) return std::numeric_limits<double>::infinity();
  long double error = 0;
  long double size = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    error += std::norm(actual[i] - expected[i]);
    size += std::norm(expected[i]);
  }
  return static_cast<double>(std::sqrt(size == 0 ? error : error / size));
}

Index count_of(const Shape& shape) { return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies()); }

void advance(Shape& index, const Shape& shape) {
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (++index[axis] < shape[axis]) return;
    index[axis] = 0;
  }
}

}  // namespace texfft::test
