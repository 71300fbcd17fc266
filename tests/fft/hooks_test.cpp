#include <algorithm>

#include <texfft/fft/arrays.hpp>
#include <texfft/tests/support/transform.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

using Hooks = GpuTest;

/// Both weigh an element by its indices, and the store also counts its calls.
constexpr const char* kWeighing = R"(
__device__ texfft::Real weight(texfft::Element at) { return at.scalar(1) + (at.batch + 2 * at.index[0] + 3 * at.index[1]) % 7; }
auto on_load(auto value, auto at) { return value * weight(at); }
auto on_store(auto value, texfft::Element at) {
  texfft::detail::fetch_and_increment(const_cast<unsigned*>(at.array<unsigned>(2)) + at.flat);
  return value * weight(at);
}
)";

Values weighed(Values values, const Shape& shape) {
  Shape index(3);
  for (Exact& value : values) {
    value *= 0.5L + (index[0] + 2 * index[1] + 3 * index[2]) % 7;
    advance(index, {std::ssize(values), shape[0], shape[1]});
  }
  return values;
}

void expect_hooks_see_each_element(Problem problem, const Options& options, const Road& road = {}) {
  problem.load_hook = problem.store_hook = {kWeighing};
  const Plan plan = road.take(options, [&](const Options& tuned) { return Plan(problem, tuned); });
  SCOPED_TRACE(plan.describe());
  std::vector<unsigned> calls(problem.batch * count_of(output_shape(problem)));
  const Buffer counters(options.device, calls.size() * sizeof(unsigned));
  counters.fill({});

  const Direction direction = problem.kind == Kind::complex_to_real ? Direction::inverse : Direction::forward;
  const Values input = random_input(problem);
  const Values expected =
      weighed(reference_transform(problem, direction, weighed(input, problem.shape)), output_shape(problem));
  const Values actual = transformed(plan.with({{nullptr, nullptr, counters.data()}, {0, 0.5}}), direction, input);
  EXPECT_LE(relative_error(actual, expected), tolerance_of(problem.precision));
  counters.read(0, calls.data(), counters.size());
  EXPECT_EQ(std::ranges::count(calls, 1), std::ssize(calls));
}

TEST_F(Hooks, GetTheirIndicesAndArgumentsAndStoreOnce) {
  expect_hooks_see_each_element(
      {.shape = {7, 30}, .batch = 3, .axes = {1}}, options(),
      {"f32 complex rows n30 | 0 | 5.6/4 t32 r1 coalesce-load coalesce-store", "coalesce-store"});
  expect_hooks_see_each_element({.shape = {2, 512}, .batch = 2, .axes = {1}}, options(),
                                {"f32 in-place rows 9 | 0 | 4 p4 t32 r1; 5 p8 t64 r1", "launch 2"});
  expect_hooks_see_each_element({.shape = {4, 20}, .kind = Kind::real_to_complex, .lengths = {8, 16}}, options());
  expect_hooks_see_each_element(
      {.shape = {3, 38}, .precision = Precision::f64, .kind = Kind::complex_to_real, .axes = {1}}, options());
}

TEST_F(HardwareTest, HooksFollowEveryLargeSchedule) {
  for (const Shape& shape : {Shape{70, 65536}, Shape{5, 1 << 20}, Shape{50, 44100}, Shape{9, 10007}, Shape{100, 225}}) {
    for (const Kind kind : {Kind::complex, Kind::real_to_complex, Kind::complex_to_real}) {
      expect_hooks_see_each_element({.shape = shape, .kind = kind, .axes = {1}, .lengths = {shape[1]}}, options());
    }
  }
  // Its last few columns get a launch of their own.
  expect_hooks_see_each_element({.shape = {4096, 1030}, .kind = Kind::real_to_complex}, options());
}

TEST_F(Hooks, AFileMayGiveRealsAndAFaultNamesItsLine) {
  const TemporaryFile file("power.cuh", "auto on_store(auto z, auto) { return z.re * z.re + z.im * z.im; }");
  const Plan plan({.shape = {2}, .real_output = true, .store_hook = {.path = file.path()}}, options());
  EXPECT_EQ(transformed(plan, Direction::forward, {{1, 3}, {2, 1}}), Values({25, 5}));

  const auto with = [](const Hook& hook) { return [hook] { Plan({.shape = {2}, .load_hook = hook}, options()); }; };
  EXPECT_TRUE(refuses<CompileError>(with({"\n\nauto on_load(auto z, auto) { return nonsense; }"}),
                                    emulated() ? "hook:3" : "hook(3)"));
  EXPECT_TRUE(refuses(with({.path = "missing.cuh"}), "missing.cuh"));
  EXPECT_TRUE(refuses(with({"text", "file.cuh"}), "both as source text and as the file"));
}

TEST(CpuHooks, AreRefused) {
  EXPECT_TRUE(refuses<Unsupported>([] { Plan({.shape = {2}, .store_hook = {kWeighing}}, {.device = Device::cpu()}); },
                                   "on_store needs a GPU"));
}

}  // namespace
}  // namespace texfft::test
