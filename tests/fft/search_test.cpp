#include <texfft/fft/planner/methods/search.hpp>

#include <texfft/core/factors.hpp>
#include <texfft/fft/planner/methods/cost.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/fft/methods.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/planning.hpp>
#include <texfft/tests/support/random_problem.hpp>

namespace texfft::test {
namespace {

using detail::Method;

Index smooth_extent(Dice& dice, Index least, Index most) {
  Index extent = dice.between(least, most);
  while (!detail::is_smooth(extent, dice.pick<Index>({5, 7, 31})) || detail::is_power_of_two(extent)) ++extent;
  return extent;
}

/// Rows, columns or planes of any kind.
Problem smooth_problem(Dice& dice) {
  Problem problem = {.batch = dice.between(1, 5),
                     .precision = dice.pick({Precision::f32, Precision::f32, Precision::f64}),
                     .kind = dice.pick({Kind::complex, Kind::real_to_complex, Kind::complex_to_real})};
  const Index form = dice.between(0, 3);
  if (form < 2) problem.shape = {smooth_extent(dice, 256, form == 0 ? 2000 : 12000)};
  if (form == 2) problem.shape = {smooth_extent(dice, 8, 80), smooth_extent(dice, 8, 80)};
  problem.lengths = problem.shape;
  if (form == 3) {
    problem.shape = {smooth_extent(dice, 256, 700), dice.between(2, 24)};
    problem.lengths = {problem.shape[0]};
    problem.axes = {0};
  }
  Index& halved = form == 3 ? problem.shape.front() : problem.shape.back();
  if (problem.kind == Kind::complex_to_real) halved = halved / 2 + 1;
  if (problem.kind == Kind::complex && dice.one_in(2)) problem.placement = Placement::in_place;
  return problem;
}

/// So little L2 and shared memory that the search cuts small problems as it would large ones.
detail::Limits cramped(detail::Limits gpu) {
  gpu.shared_bytes_per_block = 16 << 10;
  gpu.l2_bytes = 32 << 10;
  gpu.multiprocessors = 2;
  return gpu;
}

template <class T>
T any_of(const std::vector<T>& choices, Dice& dice) {
  return choices[dice.between(0, std::ssize(choices) - 1)];
}

class SearchedMethods : public GpuTest, public testing::WithParamInterface<int> {};

/// The rates only decide among the methods that the search lists, so every one of those must be right.
TEST_P(SearchedMethods, MatchTheReference) {
  Dice dice(GetParam());
  for (int round = 0; round < 2 && !HasFailure(); ++round) {
    const Problem problem = smooth_problem(dice);
    const std::vector<detail::Step> steps = test::decompose(problem).steps;
    const detail::Target target = {cramped(detail::limits_of(0)), problem.precision};
    const detail::PricedMethods layouts = detail::best_layouts(steps, target);
    if (layouts.empty()) continue;
    Method method = any_of(layouts, dice).method;
    for (const detail::Knob knob : {detail::Knob::block, detail::Knob::registers}) {
      const detail::PricedMethods around = detail::methods_around(steps, method, knob, target);
      if (!around.empty()) method = any_of(around, dice).method;
    }
    SCOPED_TRACE(text_of(problem) + " by " + to_text(method));
    const std::string signature =
        detail::concat(detail::name_of(problem.precision), " ", detail::signatures_of(steps)[0]);
    const Plan plan = ForcedMethod{"searched", problem, signature, to_text(method)}.plan(options());
    EXPECT_NE(plan.describe().find(detail::to_text({method.back()})), std::string::npos) << plan.describe();
    expect_matches_reference(plan);
  }
}

INSTANTIATE_TEST_SUITE_P(, SearchedMethods, testing::Range(0, 16));

TEST(CpuSearch, ListsMethodsThatFitAndCostWhatItSays) {
  const std::vector<detail::Step> steps = test::decompose({.shape = {44100}, .batch = 3000}).steps;
  for (const detail::Limits& gpu : every_gpu()) {
    const detail::Target target = {gpu};
    const Method best = detail::best_layouts(steps, target).at(0).method;
    for (const detail::Knob knob : detail::kKnobs) {
      double previous = 0;
      for (const auto& [method, microseconds] : detail::methods_around(steps, best, knob, target)) {
        const detail::Expected<detail::Schedule> schedule = detail::schedule_by(steps, method, target);
        ASSERT_TRUE(schedule) << to_text(method) << ": " << schedule.refusal().reason;
        EXPECT_NEAR(detail::microseconds(*schedule, target), microseconds, 1e-6 * microseconds);
        EXPECT_LE(std::exchange(previous, microseconds), microseconds);
        EXPECT_EQ(detail::parse_method(to_text(method)), method);
      }
    }
  }
}

TEST(CpuSearch, AChoiceDoesNotDependOnEarlierOnes) {
  const Problem planes = {.shape = {24, 32}, .batch = 8000, .kind = Kind::real_to_complex};
  const auto plan = [&](const std::string& gpu_name, detail::Radices radices) {
    detail::Target target = {h100()};
    target.limits.name = gpu_name;  // of which nothing is remembered yet
    return detail::plan_transform(test::decompose(planes, radices), target);
  };
  const detail::Schedule alone = plan("first", detail::Radices::mixed);
  plan("second", detail::Radices::binary);
  EXPECT_EQ(plan("second", detail::Radices::mixed).describe(), alone.describe());
  EXPECT_EQ(alone.launches.size(), 1);
}

TEST(CpuSearch, CountsTheSectorsOfNarrowColumns) {
  const auto load_of = [](Index width, const char* method) {
    const std::vector<detail::Step> steps = test::decompose({.shape = {100, width}, .axes = {0}}).steps;
    return usage_of(detail::schedule_by(steps, detail::parse_method(method), {h100()})->launches[0]).legs[0].load;
  };
  EXPECT_EQ(load_of(64, "10.10/16 t160 r1").sectors, 400);
  EXPECT_EQ(load_of(64, "10.10/16 t160 r1").cache_lines, 100);
  EXPECT_EQ(load_of(64, "10.10/2 t32 r1").sectors, 100);  // half of each
  EXPECT_GT(load_of(65, "10.10/16 t160 r1").shared_sectors, 100);
}

}  // namespace
}  // namespace texfft::test
