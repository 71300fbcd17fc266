// The builder of whole programs. tests/python holds it to random programs.

#include <texfft/fft/fusion.hpp>
#include <texfft/fft/planner/routine.hpp>
#include <texfft/fft/runtime/program.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

TEXFFT_DEVICE_SUITE(Fusions);

TEST_P(Fusions, TheMeanPowerOfShiftedSpectra) {
  const Shape shape = {6, 20};
  const ElementType complex = {Precision::f64, Domain::complex};
  Fusion fusion;
  const Expression spectra = transform(fusion.input(DataType::complex128, shape), {.axes = {1}});
  const Expression sizes = apply(Elementwise::absolute, {roll(spectra, 1, 10)});
  fusion.output(reduce(Elementwise::add, sizes * sizes, {0}) / fusion.constant(6, DataType::float64));

  const Values values = random_values(count_of(shape), complex, 1);
  const Array input(device(), complex, shape);
  const Array output(device(), {Precision::f64, Domain::real}, {20});
  input.write(values);
  const FusedPlan plan(fusion, options());
  plan.execute({input.data(), output.data()});

  const Values exact = reference_transform({.shape = shape, .axes = {1}}, Direction::forward, values);
  Values expected(20);
  for (std::size_t i = 0; i < exact.size(); ++i) expected[(i + 10) % 20] += std::norm(exact[i]) / 6;
  EXPECT_LE(relative_error(output.read(), expected), 1e-14);
  EXPECT_TRUE(output.guards_intact());
  EXPECT_TRUE(refuses([&] { plan.execute({input.data()}); }, "takes 2 arrays, not 1"));
  EXPECT_TRUE(refuses([&] { plan.execute({input.data(), input.data()}); }, "overlaps"));
}

TEST_P(Fusions, EmptyArraysMayShareAnAddress) {
  Fusion fusion;
  const Expression x = fusion.input(DataType::float64, {0, 3});
  fusion.output(x + x);
  fusion.output(reduce(Elementwise::add, x, {0}));
  const Array sums(device(), {Precision::f64, Domain::real}, {3});
  sums.write({1, 2, 3});
  void* none = nullptr;
  FusedPlan(fusion, options()).execute({none, none, sums.data()});
  EXPECT_EQ(sums.read(), Values(3));
}

TEST(CpuFusions, MistakesAreNamed) {
  Fusion fusion;
  const Expression x = fusion.input(DataType::complex64, {3, 4});
  EXPECT_TRUE(refuses([&] { x + Fusion().range(4); }, "different fusions"));
  EXPECT_TRUE(refuses([&] { x + fusion.range(3); }, "(3, 4) and (3) cannot be broadcast"));
  EXPECT_TRUE(refuses([&] { slice(x, 1, 2, 3); }, "2 to 4 leave an axis of 4"));
  EXPECT_TRUE(refuses([&] { replace(x, 1, 0, 1, fusion.range(3)); }, "(3) fit no such slice of (3, 4)"));
  EXPECT_TRUE(refuses([&] { reshape(x, {5}); }, "cannot take the shape (5)"));
  EXPECT_TRUE(refuses([&] { roll(x, 2, 1); }, "axis 2 lies outside"));
  EXPECT_TRUE(refuses([&] { take(x, 0, {x}); }, "must be an integer"));
  EXPECT_TRUE(refuses([&] { transform(x, {.kind = Kind::real_to_complex}); }, "takes reals"));
  EXPECT_TRUE(refuses<Unsupported>([&] { reduce(Elementwise::maximum, x, {0}); }, "no maximum of complex64"));
}

/// Two passes for each step, and one more. Their arrays take turns in the workspace.
TEST(CpuFusions, TheStepsOfAPropagationJoin) {
  constexpr int kSteps = 8;
  Fusion fusion;
  Expression wave = fusion.input(DataType::complex64, {64, 512, 512});
  const Expression screen = fusion.input(DataType::complex64, {512, 512});
  for (int step = 0; step < kSteps; ++step)
    wave = transform(transform(wave * screen, {.axes = {1, 2}}) * screen, {.axes = {1, 2}}, true);
  fusion.output(wave);

  const detail::Routine routine =
      plan(fusion.graph(), detail::target_for(Precision::f32, {}, detail::modelled_gpus().at("h100")));
  std::size_t passes = 0;
  for (const detail::Section& section : routine.sections) {
    for (const detail::Launch& launch : section.schedule.launches) passes += launch.method.lengths().size();
  }
  EXPECT_EQ(passes, 2 * kSteps + 1);
  EXPECT_LE(routine.array_bytes, 2 * 64 * 512 * 512 * 8);
}

}  // namespace
}  // namespace texfft::test
