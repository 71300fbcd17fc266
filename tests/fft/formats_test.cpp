#include <cmath>
#include <limits>
#include <span>

#include <texfft/core/device/narrow.cuh>
#include <texfft/tests/support/many_cases.hpp>
#include <texfft/tests/support/ports.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

using enum ElementFormat;
using enum Kind;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

TEST(CpuNarrow, EveryNumberSurvivesAndTiesGoToTheEven) {
  const auto check = []<class Number>(Number, unsigned infinity) {
    for (unsigned bits = 0; bits < infinity; ++bits) {
      const float low = Number{static_cast<unsigned short>(bits)}.value();
      const float high = Number{static_cast<unsigned short>(bits + 1)}.value();
      ASSERT_EQ(Number::of(-low).bits, bits | 0x8000);
      if (high == kInfinity) break;
      ASSERT_EQ(Number::of(low + (high - low) / 2).bits, bits + bits % 2);
    }
    EXPECT_EQ(Number::of(kInfinity).value(), kInfinity);
    EXPECT_TRUE(std::isnan(Number::of(std::nanf("")).value()));
  };
  check(detail::Float16{}, 0x7c00);
  check(detail::BFloat16{}, 0x7f80);
  EXPECT_EQ(detail::Float16{0x3555}.value(), 0.333251953125F);
  EXPECT_EQ(detail::Float16{1}.value(), 0x1p-24F);
  EXPECT_EQ(detail::Float16::of(65519).value(), 65504);
  EXPECT_EQ(detail::Float16::of(65520).value(), kInfinity);
}

TEXFFT_DEVICE_SUITE(Formats);

TEST_P(Formats, IntegersRoundToEvenAndSaturateAfterTheScale) {
  const Values input = {{1.25, -1.75}, {0.25, 0.75}, {63.7, -64.2}, {1e9, -1e9}, {NAN, NAN}};
  const Plan plan({.shape = {1}, .batch = 5, .output_format = i8, .scale = 2}, options());
  const Array from = input_array(plan.problem(), device());
  const Array to = output_array(plan.problem(), device());
  from.write(input);
  plan.forward(from.data(), to.data());
  EXPECT_EQ(to.read(), Values({{2, -4}, {0, 2}, {127, -128}, {127, -128}, {0, 0}}));
}

struct Case {
  Problem problem;
  Road road;
};

void expect_right(const Case& one, const Options& options) {
  const Problem& problem = one.problem;
  const Plan plan = one.road.take(options, [&](const Options& tuned) { return Plan(problem, tuned); });
  for (const Index misalignment : {0, 1}) expect_right_through_ports(plan, misalignment);
}

// An input that would overflow fp16 between the passes shows that only the last store narrows.
TEST_P(Formats, OnlyTheEndsAreNarrow) {
  const std::vector<Case> cases = {
      {{.shape = {1024}, .batch = 9, .input_format = i16, .output_format = f16, .scale = 0x1p-12},
       {"f32 narrow complex rows 10 | 0 | 5>5 p8 t32 r1 lag16 ahead8", "through a ring"}},
      {{.shape = {64, 16}, .batch = 3, .placement = Placement::in_place, .input_format = bf16, .output_format = bf16},
       {"f32 narrow complex rows 4 + complex columns 6 | 0 | 4>6 p8 t32 r1 lag16", "trailing"}},
      {{.shape = {60}, .batch = 7, .kind = real_to_complex, .input_format = i8, .output_format = f16}},
      {{.shape = {4, 9}, .kind = complex_to_real, .input_format = f16, .output_format = bf16}},
      {{.shape = {37},
        .batch = 3,
        .precision = Precision::f64,
        .input_format = i16,
        .real_input = true,
        .real_output = true}},
  };
  for (const Case& one : cases) expect_right(one, options());
}

TEST_P(Formats, EveryKindAndSortOfLength) {
  const std::vector<Shape> shapes = {{1},     {2},     {15},      {74},       {4096},      {1000},    {4099},
                                     {65536}, {48000}, {1 << 20}, {300, 128}, {12, 10, 8}, {256, 256}};
  int number = 0;
  for (const Shape& shape : std::span(shapes).first(by_device<std::size_t>(7, 0, shapes.size()))) {
    for (const Kind kind : {complex, real_to_complex, complex_to_real}) {
      ++number;
      expect_right({{.shape = shape,
                     .batch = 3,
                     .kind = kind,
                     .lengths = shape,
                     .norm = Norm::ortho,
                     .input_format = static_cast<ElementFormat>(number % 5),
                     .output_format = number % 2 == 0 ? f16 : bf16,
                     .real_input = number % 4 == 0,
                     .scale = 0x1p-4}},  // some bins of int16 noise are beyond fp16
                   options());
    }
  }
  EXPECT_TRUE(refuses([] { Plan({.shape = {8}, .placement = Placement::in_place, .input_format = f16}, options()); },
                      "float16 pairs into complex64 in place"));
}

TEST_P(Formats, SeededProblems) {
  check_each(device(), by_device(100, 2, 40), [](Index seed) {
    Dice dice(seed);
    Problem problem = random_problem(dice, 4096);
    problem.input_format = problem.output_format = dice.pick({f16, bf16});
    if (problem.placement == Placement::out_of_place) {
      problem.output_format = dice.pick({native, bf16});
      problem.real_input = dice.one_in(3);
      problem.real_output = dice.one_in(3);
    }
    expect_right({problem}, options());
  });
}

}  // namespace
}  // namespace texfft::test
