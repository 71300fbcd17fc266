#include <texfft/core/text.hpp>
#include <texfft/fft/codegen/render.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/array.hpp>
#include <texfft/tests/support/planning.hpp>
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
  const Buffer memory(device(), 32);
  EXPECT_TRUE(refuses([&] { plan.with({{memory.data() + 20}}).forward(memory.data(), memory.data() + 16); },
                      "the array of a hook"));

  const auto with = [](const Hook& hook) { return [hook] { Plan({.shape = {2}, .load_hook = hook}, options()); }; };
  EXPECT_TRUE(refuses<CompileError>(with({"\n\nauto on_load(auto z, auto) { return nonsense; }"}),
                                    emulated() ? "hook:3" : "hook(3)"));
  EXPECT_TRUE(refuses(with({.path = "missing.cuh"}), "missing.cuh"));
  EXPECT_TRUE(refuses(with({"text", "file.cuh"}), "both as source text and as the file"));
}

TEST(HookArrays, AreReadOnlyAsTheirOwnTypes) {
  const auto compile = [](const std::string& reads, const std::vector<std::string>& types) {
    const Hook hook = {
        detail::concat("#ifdef __CUDACC__\n#include <cuda_fp16.h>\n#endif\n",
                       "auto on_load(auto x, texfft::Element at) { using namespace texfft; return x * Real(", reads,
                       "); }"),
        "", types};
    const detail::Steps steps = test::decompose({.shape = {2}, .load_hook = hook});
    const detail::Schedule schedule = plan_transform(steps, {h100()});
    detail::compile(render(schedule, schedule.launches[0], detail::find_source("texture1d")).kernel, 90);
  };
  const std::vector<std::string> mixed = {"float", "long", "Complex<float>", "bool", "", "__half"};
  compile(
      "*at.array<Real>(0) + *array<long long>(at, 1) + at.array<Complex<Real>>(1 + 1)->re + "
      "*at.array<unsigned char>(3) + *at.array<double>(4)",
      mixed);
  compile("*at.array<float>(at.index[0])", {"float", "float"});
  EXPECT_TRUE(refuses<CompileError>([&] { compile("*at.array<Real>(3 - 2)", mixed); }, "array_1_holds_long_but"));
  if (emulated()) return;
  compile("at.array<float2>(0)->x + at.array<float2>(2)->x + float(*at.array<__half>(5))", mixed);
  EXPECT_TRUE(refuses<CompileError>([&] { compile("*at.array<float>(2)", mixed); }, "array_2_holds_Complex_float"));
  EXPECT_TRUE(refuses<CompileError>([&] { compile("*at.array<short>(5)", mixed); }, "array_5_holds___half"));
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
