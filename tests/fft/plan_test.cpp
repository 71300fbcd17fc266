#include <sys/wait.h>
#include <unistd.h>

#include <texfft/core/text.hpp>
#include <texfft/fft/graph_of.hpp>
#include <texfft/tests/support/calls.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/transform.hpp>

namespace texfft::test {
namespace {

TEXFFT_DEVICE_SUITE(Plans);
using GpuPlans = GpuTest;

constexpr ElementType kComplex64 = {Precision::f32, Domain::complex};

/// Problems that need a workspace on every device: for passes, for a chirp, and for staging.
std::vector<Problem> hungry_problems() {
  return {{.shape = {1 << 17}, .placement = Placement::in_place},
          {.shape = {10007}, .batch = 3},
          {.shape = {128, 129}, .kind = Kind::complex_to_real}};
}

Subject inverse_of(const Plan& plan) {
  return {plan.device(),
          [plan] { return input_array(plan.problem(), plan.device()); },
          [plan] { return output_array(plan.problem(), plan.device()); },
          [plan](const Array& from, const Array& to, Stream stream, WorkspaceView lent) {
            plan.inverse(from.data(), to.data(), stream, lent);
          },
          plan.workspace_bytes(),
          detail::input_type(plan.problem()),
          plan.problem().batch * count_of(plan.problem().shape)};
}

TEST_P(Plans, AreSafeFromSeveralThreadsAndStreams) {
  for (const Problem& problem : hungry_problems()) expect_safe_from_threads(inverse_of(Plan(problem, options())));
}

TEST_P(Plans, UseTheCallersWorkspace) {
  for (const Problem& problem : hungry_problems()) {
    const Subject subject = inverse_of(Plan(problem, {.device = device(), .workspace = WorkspaceOwner::caller}));
    const Values input = random_values(subject.input_count, kComplex64);
    const Values output = expect_uses_lent_workspace(subject, input);
    EXPECT_LE(relative_error(output, reference_transform(problem, Direction::inverse, input)), error_bound(problem));
  }
}

TEST_F(GpuPlans, CanBeCapturedInAGraph) {
  for (const Problem& problem : hungry_problems()) expect_capturable(inverse_of(Plan(problem, options())));
}

TEST_F(GpuPlans, RefuseHostMemoryAndHalfAlignedPoints) {
  const Plan plan({.shape = {8}}, options());
  std::vector<std::complex<double>> host(8);
  const Array array(device(), {Precision::f32, Domain::real}, {64});
  EXPECT_TRUE(
      refuses([&] { plan.forward(static_cast<void*>(host.data()), array.data()); }, "input is ordinary host memory"));
  EXPECT_TRUE(refuses([&] { plan.forward(array.data(), array.data(33)); }, "not aligned to 8"));
}

TEST_P(Plans, RefuseWrongArrays) {
  const Plan plan({.shape = {8}}, options());
  const Array array(device(), kComplex64, {16});
  EXPECT_TRUE(refuses([&] { plan.forward(static_cast<void*>(nullptr), array.data()); }, "input is a null pointer"));
  EXPECT_TRUE(
      refuses([&] { plan.forward(array.data(), static_cast<double*>(array.data(8))); }, "output holds float64"));
  EXPECT_TRUE(refuses([&] { plan.forward(static_cast<char*>(array.data()) + 1, array.data(8)); }, "not aligned"));
  EXPECT_TRUE(refuses([&] { plan.forward(array.data(), array.data()); }, "Placement::in_place"));
  EXPECT_TRUE(refuses([&] { plan.forward(array.data(), array.data(7)); }, "overlaps the output"));
  EXPECT_NO_THROW(plan.forward(array.data(), array.data(8)));
  EXPECT_TRUE(array.guards_intact());
}

TEST_P(Plans, SeeOverlapThroughNegativeStrides) {
  const Plan plan({.shape = {8}, .input_strides = {8, -1}}, options());
  const Array array(device(), kComplex64, {16});
  EXPECT_TRUE(refuses([&] { plan.forward(array.data(14), array.data()); }, "overlaps"));
}

TEST_P(Plans, RefuseTheWrongDirection) {
  const Array array(device(), kComplex64, {16});
  const Plan rfft({.shape = {4}, .kind = Kind::real_to_complex}, options());
  const Plan irfft({.shape = {3}, .kind = Kind::complex_to_real}, options());
  EXPECT_TRUE(refuses([&] { rfft.inverse(array.data(), array.data(8)); }, "forward only"));
  EXPECT_TRUE(refuses([&] { irfft.forward(array.data(), array.data(8)); }, "inverse only"));
}

TEST_P(Plans, RefuseBadOptions) {
  EXPECT_TRUE(refuses([] { const Plan plan({.shape = {8}}, {.device = device(), .twiddles = "abacus"}); }, "abacus"));
  EXPECT_TRUE(refuses([] { const Plan plan({.shape = {8}}, {.device = device(), .threads = -2}); }, "-2 threads"));
}

TEST_P(Plans, DescribeThemselves) {
  const Plan plan({.shape = {4}, .batch = 7, .kind = Kind::real_to_complex}, options());
  EXPECT_TRUE(detail::concat(plan).starts_with("float32 (4) to complex64 (3), batch 7, on " + device().name()));
}

TEST(CpuPlans, AllocateNothingInACall) {
  for (const Problem& problem : hungry_problems()) {
    expect_no_host_allocation(inverse_of(Plan(problem, {.device = Device::cpu(), .threads = 3})));
  }
}

TEST(CpuPlans, GiveTheSameBitsOnAnyNumberOfThreads) {
  for (const Problem& problem :
       {Problem{.shape = {1 << 19}, .kind = Kind::real_to_complex}, Problem{.shape = {300, 512}},
        Problem{.shape = {65537}},
        Problem{.shape = {61461}, .kind = Kind::real_to_real, .trigonometric = {Trigonometric::dst3}}}) {
    const Values input = random_values(count_of(problem.shape), detail::input_type(problem));
    const auto on = [&](int threads) {
      return transformed(Plan(problem, {.device = Device::cpu(), .threads = threads}), Direction::forward, input);
    };
    EXPECT_TRUE(on(1) == on(7));
  }
}

TEST(CpuPlans, WorkInAForkedChild) {
  const Plan plan({.shape = {1 << 16}}, {.device = Device::cpu(), .threads = 3});
  const Values input = random_values(1 << 16, kComplex64);
  const Values expected = transformed(plan, Direction::forward, input);
  const pid_t child = fork();
  if (child == 0) _exit(transformed(plan, Direction::forward, input) == expected ? 0 : 1);
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST(CpuPlans, TakeArraysAlignedAsStdComplex) {
  const Plan plan({.shape = {64}, .batch = 9, .precision = Precision::f64}, {.device = Device::cpu()});
  std::vector<double> parts(1 + 2 * 2 * 64 * 9, 1.0);
  plan.forward(static_cast<void*>(&parts[1]), static_cast<void*>(&parts[1 + 2 * 64 * 9]));
  EXPECT_EQ(parts[1 + 2 * 64 * 9], 64);
}

TEST(CpuPlans, AcceptOnlySourcesWithTheTablesValues) {
  for (const char* name : {"texture1d-strided", "texture2d", "texture2d-pitched", "global", "shared", "constant"}) {
    const Plan plan({.shape = {8}}, {.device = Device::cpu(), .twiddles = name});
    EXPECT_NE(plan.describe().find("table in host memory"), std::string::npos);
  }
  const Options interpolated = {.device = Device::cpu(), .twiddles = "texture-interpolated"};
  EXPECT_TRUE(refuses<Unsupported>([&] { const Plan plan({.shape = {8}}, interpolated); }, "needs a GPU"));
}

}  // namespace
}  // namespace texfft::test
