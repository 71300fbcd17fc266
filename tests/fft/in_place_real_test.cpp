#include <texfft/tests/fft/methods.hpp>
#include <texfft/tests/support/device_test.hpp>

#include <texfft/core/limits.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/multigpu/multi_plan.hpp>
#include <texfft/tests/support/in_place_real.hpp>
#include <texfft/tests/support/planning.hpp>

namespace texfft::test {
namespace {

constexpr auto kR2c = Kind::real_to_complex;
constexpr auto kC2r = Kind::complex_to_real;
constexpr auto kInPlace = Placement::in_place;

void expect_right_both_ways(const Shape& shape, Index batch, const Options& options,
                            Precision precision = Precision::f32) {
  for (const Kind kind : {kR2c, kC2r})
    expect_right_in_place(Plan(real_in_place(kind, shape, batch, precision), options));
}

TEXFFT_DEVICE_SUITE(InPlaceReal);

TEST_P(InPlaceReal, EveryKindOfLength) {
  Shape lengths = {1, 2, 45, 64, 74, 37};
  if (!on_gpu()) {
    for (Index length = 3; length <= 130; ++length) lengths.push_back(length);
    lengths.insert(lengths.end(), {4096, 4097, 6561, 8192, 2 * 4099, 48000, 59049, 1 << 17});
  }
  for (const Index length : lengths) {
    expect_right_both_ways({length}, length > 1000 ? 2 : 19, options());
    if (!on_gpu()) expect_right_both_ways({length}, 1, options(), Precision::f64);
  }
}

TEST_P(InPlaceReal, SeveralAxes) {
  expect_right_both_ways({12, 15}, 3, options(), Precision::f64);
  expect_right_both_ways({4, 8, 16}, 2, options());
  if (!on_gpu()) expect_right_both_ways({3, 1, 37, 5, 6}, 2, options());
}

TEST_P(InPlaceReal, AnInputThatMayBeOverwrittenSparesTheWorkspace) {
  const std::vector<Shape> large = {{130, 256}, {5, 70, 75}, {256, 256}, {37, 74}, {40000, 6}, {6, 50625}};
  for (const Shape& shape : by_device(large, {{130, 256}, {3, 70, 75}}, large)) {
    Problem problem = real_in_place(kC2r, shape, emulated() ? 1 : 2);
    problem.overwrite_input = true;
    expect_right_in_place(Plan(problem, options()));

    problem.placement = Placement::out_of_place;
    const Plan overwriting(problem, options());
    problem.overwrite_input = false;
    const Plan keeping(problem, options());
    const Values values = random_input(problem);
    const Array input = input_array(problem, device());
    const Array output = output_array(problem, device());
    input.write(values);
    overwriting.inverse(input.data(), output.data());
    EXPECT_LE(relative_error(output.read(), transformed(keeping, Direction::inverse, values)), error_bound(problem));
    EXPECT_TRUE(input.guards_intact() && output.guards_intact());
    if (shape == large.front()) {
      EXPECT_LE(overwriting.workspace_bytes() + count_of(problem.shape) * sizeof(std::complex<float>),
                keeping.workspace_bytes());
    }
  }
}

TEST_P(InPlaceReal, RowsMayHaveMorePadding) {
  Problem problem = real_in_place(kR2c, {5, 64}, 3);
  problem.axes = {1};
  problem.lengths = {};
  problem.input_strides = {-500, 80, 1};
  problem.output_strides = {-250, 40, 1};
  expect_right_in_place(Plan(problem, options()));
}

/// The real problems that reach each kind of launch, and the inverse ones that those leave out.
std::vector<ForcedMethod> real_methods() {
  std::vector<ForcedMethod> methods = forced_methods();
  std::erase_if(methods, [](const ForcedMethod& forced) {
    const Problem& problem = forced.problem;
    const bool padded = !problem.lengths.empty() && problem.lengths.back() / 2 >= problem.shape.back();
    return problem.kind == Kind::complex || padded;
  });
  methods.insert(
      methods.end(),
      {{"InverseRing", real_in_place(kC2r, {2048}, 11), "f32 c2r rows 10", "5>5 p8 t32 r1 lag16 ahead8",
        "through a ring"},
       {"InverseTwoLaunches", real_in_place(kC2r, {1024}, 3), "f32 c2r rows 9", "4 p4 t32 r1; 5 p8 t64 r1", "launch 2"},
       {"InverseChirpRing", real_in_place(kC2r, {802}, 5), "f32 chirp rows 10", "4>6>4 p8 t32 r1 lag16", "ring"},
       {"InversePlaneTrailing", real_in_place(kC2r, {32, 64}, 7), "f32 complex columns 5 + c2r rows 5",
        "5>5 p8 t32 r1 lag16", "trailing"}});
  for (ForcedMethod& forced : methods) forced.problem.placement = kInPlace;
  return methods;
}

class InPlaceRealMethods : public GpuTest, public testing::WithParamInterface<ForcedMethod> {};

TEST_P(InPlaceRealMethods, MatchTheReference) {
  const ForcedMethod& forced = GetParam();
  if (forced.words.starts_with("cluster") && detail::limits_of(0).cluster_blocks == 1) GTEST_SKIP() << "no clusters";
  const Plan plan = forced.plan(options());
  ASSERT_NE(plan.describe().find(forced.words), std::string::npos) << plan;
  expect_right_in_place(plan);
}

INSTANTIATE_TEST_SUITE_P(, InPlaceRealMethods, testing::ValuesIn(real_methods()),
                         [](const auto& one) { return one.param.name; });

using InPlaceRealOnGpus = GpuTest;

TEST_F(InPlaceRealOnGpus, IsNotSharedOut) {
  EXPECT_TRUE(refuses([] { MultiPlan(real_in_place(kR2c, {8}, 1), {.gpus = {0}}); }, "cannot run in place"));
}

TEST(CpuInPlaceReal, AnInputThatIsOverwrittenIsNotReadAsConstant) {
  const auto first_load = [](const Problem& problem) {
    const detail::Target target = {.limits = detail::modelled_gpus().at("h100")};
    return plan_transform(test::decompose(problem), target).launches[0].legs[0].passes[0].load->cache;
  };
  for (const Index length : {256, 45}) {
    Problem problem = real_in_place(kC2r, {length}, 100);
    EXPECT_EQ(first_load(problem), detail::Cache::ordinary);
    problem.placement = Placement::out_of_place;
    EXPECT_EQ(first_load(problem), detail::Cache::reused);
  }
}

TEST(CpuInPlaceReal, BadLayoutsAreNamed) {
  const auto refused = [](Problem problem, const std::string& words) {
    problem.placement = kInPlace;
    return refuses([&] { output_shape(problem); }, words);
  };
  EXPECT_TRUE(refused({.shape = {4}, .batch = 2, .kind = kR2c, .input_strides = {4, 1}}, "with strides (6, 1)"));
  EXPECT_TRUE(refused({.shape = {4, 6}, .kind = kR2c, .axes = {0}}, "stride 1 along axis 0"));
  EXPECT_TRUE(refused({.shape = {4}, .kind = kR2c, .lengths = {8}}, "cannot pad or cut"));
  EXPECT_TRUE(refused({.shape = {4}, .kind = kC2r, .lengths = {4}}, "cannot pad or cut"));
  EXPECT_TRUE(refused({.shape = {3}, .batch = 2, .kind = kC2r, .input_strides = {2, 1}}, "spectrum overlaps itself"));
}

}  // namespace
}  // namespace texfft::test
