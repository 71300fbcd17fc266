#include <regex>

#include <texfft/core/integers.hpp>
#include <texfft/fft/planner/methods/transform.hpp>
#include <texfft/fft/runtime/program.hpp>
#include <texfft/spectral/graph_of.hpp>
#include <texfft/tests/fft/gpus.hpp>
#include <texfft/tests/support/device_test.hpp>
#include <texfft/tests/support/planning.hpp>

// NVRTC needs no GPU, so the kernels that each generation would get are compiled here, and their spills read.

namespace texfft::test {
namespace {

using detail::power_of_two;

/// A handful of registers; real spilling runs to hundreds of bytes, and halves the speed.
constexpr int kMostSpilledBytes = 64;

void expect_compiles(const detail::Schedule& schedule, const detail::Limits& gpu,
                     const std::string& twiddles = "texture1d") {
  for (const detail::Launch& launch : schedule.launches) {
    const std::string log =
        compile(render(schedule, launch, detail::find_source(twiddles)).kernel, gpu.architecture).log;
    std::smatch spilled;
    // A machine with a driver may answer from NVRTC's own cache, which keeps no log.
    if (!std::regex_search(log, spilled, std::regex("(\\d+) bytes spill stores"))) {
      EXPECT_GT(gpu_count(), 0) << log;
    } else if (gpu.architecture == 90) {
      EXPECT_LE(std::stoi(spilled[1]), kMostSpilledBytes) << detail::to_text({launch.method});
    }
  }
}

void expect_compiles(Problem problem, const detail::Limits& gpu, const std::string& twiddles = "texture1d") {
  Index points = 1;
  for (const Index extent : problem.shape) points *= extent;
  problem.batch = std::max<Index>(power_of_two(27) / points, 1);
  expect_compiles(plan_transform(test::decompose(problem), {gpu, problem.precision}), gpu, twiddles);
}

class CpuArchitectures : public testing::TestWithParam<detail::Limits> {};

TEST_P(CpuArchitectures, CompileEveryKindOfKernel) {
  const detail::Limits& gpu = GetParam();
  expect_compiles({.shape = {4096}}, gpu, "texture2d");
  expect_compiles({.shape = {16384}, .precision = Precision::f64}, gpu);
  expect_compiles({.shape = {65536}}, gpu);
  expect_compiles({.shape = {131072}, .kind = Kind::real_to_complex}, gpu);
  expect_compiles({.shape = {501}, .kind = Kind::complex_to_real}, gpu);
  expect_compiles({.shape = {1000}}, gpu, "texture2d");
  expect_compiles({.shape = {88200}, .kind = Kind::real_to_complex}, gpu);
  expect_compiles({.shape = {105, 77}, .precision = Precision::f64}, gpu);
  const Convolution blur = {.signal = {2000, 2000}, .filter = {7, 6}};
  expect_compiles(test::plan_convolution(blur, {gpu}).convolve, gpu);
}

TEST(CpuFusedKernels, CompileForTheOldestGpuAndTheH100) {
  const Hook hook = {
      "#include <cuda_fp16.h>\n"
      "auto on_load(auto x, texfft::Element at) { return x * __half2float(at.array<__half>(0)[at.flat]); }\n"
      "auto on_store(auto x, auto at) { return x * at.scalar(at.index[0] % 2); }\n"
      "auto on_spectrum(auto z, auto) { return z * rsqrtf(z.re * z.re + z.im * z.im); }"};
  expect_compiles({.shape = {8, 8},
                   .kind = Kind::real_to_real,
                   .input_format = ElementFormat::i8,
                   .output_format = ElementFormat::bf16},
                  t4());
  const Problem hooked = {
      .shape = {512}, .batch = 1 << 18, .kind = Kind::real_to_complex, .load_hook = hook, .store_hook = hook};
  expect_compiles(plan_transform(decompose(detail::graph_of(hooked, SpectralOperation{.hook = hook})), {h100()}),
                  h100());
}

INSTANTIATE_TEST_SUITE_P(, CpuArchitectures, testing::ValuesIn(every_gpu()),
                         [](const auto& gpu) { return "sm_" + std::to_string(gpu.param.architecture); });

TEST(CpuTunedKernels, StayInRegistersOnAnH100) {
  for (int stages = 13; stages <= 24; ++stages) expect_compiles({.shape = {power_of_two(stages)}}, h100());
}

TEST(CpuTunedKernels, CompileWithEverySource) {
  for (const std::string& name : detail::source_names()) {
    expect_compiles({.shape = {256}}, h100(), name);
    if (detail::find_source(name).only_binary.empty()) expect_compiles({.shape = {240}}, h100(), name);
  }
  expect_compiles({.shape = {256}}, h100(), TEXFFT_SOURCE_DIR "/docs/examples/octant.cuh");
}

}  // namespace
}  // namespace texfft::test
