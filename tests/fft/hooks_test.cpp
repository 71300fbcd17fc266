#include <texfft/tests/support/ports.hpp>
#include <texfft/tests/support/tuned.hpp>

namespace texfft::test {
namespace {

using Hooks = GpuTest;

void expect_hooked(const Problem& problem, const Options& options, const Road& road = {}) {
  expect_hooks_see_each_element(
      road.take(options, [&](const Options& tuned) { return Plan(with_weighing_hooks(problem), tuned); }));
}

TEST_F(Hooks, GetTheirIndicesAndArgumentsAndStoreOnce) {
  expect_hooked({.shape = {7, 30}, .batch = 3, .axes = {1}}, options(),
                {"f32 complex rows n30 | 0 | 5.6/4 t32 r1 coalesce-load coalesce-store", "coalesce-store"});
  expect_hooked({.shape = {2, 512}, .batch = 2, .axes = {1}}, options(),
                {"f32 in-place rows 9 | 0 | 4 p4 t32 r1; 5 p8 t64 r1", "launch 2"});
  expect_hooked({.shape = {4, 20}, .kind = Kind::real_to_complex, .lengths = {8, 16}}, options());
  expect_hooked({.shape = {3, 38}, .precision = Precision::f64, .kind = Kind::complex_to_real, .axes = {1}}, options());
}

TEST_F(HardwareTest, HooksFollowEveryLargeSchedule) {
  for (const Shape& shape : {Shape{70, 65536}, Shape{5, 1 << 20}, Shape{50, 44100}, Shape{9, 10007}, Shape{100, 225}}) {
    for (const Kind kind : {Kind::complex, Kind::real_to_complex, Kind::complex_to_real}) {
      expect_hooked({.shape = shape, .kind = kind, .axes = {1}, .lengths = {shape[1]}}, options());
    }
  }
  // Its last few columns get a launch of their own.
  expect_hooked({.shape = {4096, 1030}, .kind = Kind::real_to_complex}, options());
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
  EXPECT_TRUE(refuses<Unsupported>(
      [] {
        Plan({.shape = {2}, .store_hook = {"auto on_store(auto z, auto) { return z; }"}}, {.device = Device::cpu()});
      },
      "on_store needs a GPU"));
}

}  // namespace
}  // namespace texfft::test
