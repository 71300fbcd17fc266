#include <texfft/perf/suites/random_cases.hpp>

#include <array>
#include <cmath>
#include <random>

#include <texfft/core/factors.hpp>

namespace texfft::perf {
namespace {

constexpr double kLeastExtent = 8;
constexpr Index kLargestFactor = 13;

/// The standard fixes the engine's numbers, but not what its distributions make of them.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : engine_(seed) {}

  template <class T, std::size_t kCount>
  T one_of(const std::array<T, kCount>& choices) {
    return choices[engine_() % kCount];
  }

  double log_uniform(double least, double most) {
    const double fraction = std::ldexp(static_cast<double>(engine_() >> 11), -53);
    return least * std::pow(most / least, fraction);
  }

 private:
  std::mt19937_64 engine_;
};

Index nearest_smooth(double value) {
  auto below = static_cast<Index>(value);
  Index above = below + 1;
  while (!detail::is_smooth(below, kLargestFactor)) --below;
  while (!detail::is_smooth(above, kLargestFactor)) ++above;
  return 2 * value < static_cast<double>(below + above) ? below : above;
}

Case draw_case(Draws& draws, const RandomBounds& bounds) {
  Case subject;
  subject.op = draws.one_of(std::array{Op::c2c, Op::r2c, Op::c2r});
  subject.precision = draws.one_of(std::array{Precision::f32, Precision::f64});
  const int rank = draws.one_of(std::array{1, 2, 3});
  const double most_extent = std::pow(static_cast<double>(bounds.points), 1.0 / rank);
  for (int axis = 0; axis < rank; ++axis) {
    const double extent = draws.log_uniform(kLeastExtent, most_extent);
    subject.shape.push_back(bounds.any ? std::llround(extent) : nearest_smooth(extent));
  }
  const Index most_arrays = arrays_within(subject, bounds.bytes);
  subject.batch = std::llround(draws.log_uniform(1, static_cast<double>(most_arrays)));
  subject.regime = subject.batch == 1 ? Regime::latency : Regime::streaming;
  subject.interleaved = bounds.any && draws.one_of(std::array{true, false, false, false}) && subject.batch > 1;
  return subject;
}

}  // namespace

std::vector<Case> random_cases(std::uint64_t seed, const RandomBounds& bounds) {
  Draws draws(seed);
  std::vector<Case> cases(bounds.cases);
  for (Case& subject : cases) subject = draw_case(draws, bounds);
  return cases;
}

}  // namespace texfft::perf
