// The stand-in's error codes against cuFFT's. No array is null here, since cuFFT launches its kernel on one.

#include <texfft/tests/dropin/libraries.hpp>
#include <texfft/tests/support/array.hpp>

namespace texfft::test {
namespace {

constexpr int kLength = 64;

/// A handle in each state of its life, and room for any transform of kLength points.
struct Scene {
  explicit Scene(const Library& library) : library(library) {
    memory.fill({});
    TEXFFT_CALL(library, cufftCreate, &empty);
    TEXFFT_CALL(library, cufftPlan1d, &complex, kLength, CUFFT_C2C, 1);
    TEXFFT_CALL(library, cufftPlan1d, &real, kLength, CUFFT_R2C, 1);
    TEXFFT_CALL(library, cufftCreate, &destroyed);
    TEXFFT_CALL(library, cufftDestroy, destroyed);
  }
  ~Scene() {
    for (const cufftHandle plan : {empty, complex, real, made}) TEXFFT_CALL(library, cufftDestroy, plan);
  }

  template <class T = cufftComplex>
  [[nodiscard]] T* array(int number) const {
    return reinterpret_cast<T*>(memory.data() + 4096 * number);
  }

  /// Two transforms of 8 x 8 points.
  cufftResult embedded(int rank, int width, int stride, int input_distance, int output_distance) {
    int n[] = {8, 8, 8, 8};
    int embed[] = {8, width, 8, 8};
    return TEXFFT_CALL(library, cufftPlanMany, &made, rank, n, embed, stride, input_distance, n, 1, output_distance,
                       CUFFT_C2C, 2);
  }

  cufftResult typed(cudaDataType input, cudaDataType output, cudaDataType execution) {
    long long n = kLength;
    return TEXFFT_CALL(library, cufftXtMakePlanMany, empty, 1, &n, nullptr, 1, 1, input, nullptr, 1, 1, output, 1,
                       &bytes, execution);
  }

  const Library& library;
  Buffer memory{Device::gpu(0), 16384};
  cufftHandle empty = -1;
  cufftHandle complex = -1;
  cufftHandle real = -1;
  cufftHandle destroyed = -1;
  cufftHandle made = -1;
  std::size_t bytes = 0;
  long long value = 0;
};

using Probe = std::function<cufftResult(Scene&)>;

/// cuFFT's, then the stand-in's.
std::pair<int, int> codes_of(const Probe& call) {
  const auto code_of = [&](const Library& library) {
    Scene scene(library);
    return static_cast<int>(call(scene));
  };
  return {code_of(cufft()), code_of(stand_in())};
}

void expect_same_code(const char* text, const Probe& call) {
  const auto [theirs, ours] = codes_of(call);
  if (ours != theirs) ADD_FAILURE() << text << ": cuFFT gives " << theirs << ", and the stand-in " << ours;
}

#define TEXFFT_SAME(name, ...) \
  expect_same_code(#name "(" #__VA_ARGS__ ")", [](Scene& s) { return TEXFFT_CALL(s.library, name, __VA_ARGS__); })
#define TEXFFT_DIFFERENT(theirs, ours, name, ...)                                         \
  EXPECT_EQ(codes_of([](Scene& s) { return TEXFFT_CALL(s.library, name, __VA_ARGS__); }), \
            (std::pair<int, int>(theirs, ours)))
#define TEXFFT_SAME_IN_SCENE(call) expect_same_code(#call, [](Scene& s) { return s.call; })

TEST(VersusCufftAnywhere, OneLibraryIsTheStandInAndTheOtherIsNot) {
  EXPECT_FALSE(cufft().is_stand_in());
  EXPECT_TRUE(stand_in().is_stand_in());
}

using VersusCufftCalls = GpuTest;

TEST_F(VersusCufftCalls, PlanningCodes) {
  TEXFFT_SAME(cufftPlan1d, &s.made, 0, CUFFT_C2C, 1);
  TEXFFT_SAME(cufftPlan1d, &s.made, -4, CUFFT_C2C, 1);
  TEXFFT_SAME(cufftPlan1d, &s.made, kLength, CUFFT_C2C, 0);
  TEXFFT_SAME(cufftPlan1d, &s.made, kLength, CUFFT_C2C, -1);
  TEXFFT_SAME(cufftPlan1d, &s.made, kLength, static_cast<cufftType>(5), 1);
  TEXFFT_SAME(cufftPlan3d, &s.made, 0, 8, 8, CUFFT_Z2D);
  TEXFFT_SAME(cufftEstimate1d, 0, CUFFT_C2C, 1, &s.bytes);
  TEXFFT_SAME(cufftEstimate2d, 8, 8, static_cast<cufftType>(5), &s.bytes);
  TEXFFT_SAME(cufftEstimate3d, 8, 8, 8, CUFFT_C2R, &s.bytes);
  TEXFFT_SAME(cufftMakePlan1d, s.complex, kLength, CUFFT_C2C, 1, &s.bytes);
  TEXFFT_SAME(cufftMakePlan1d, s.destroyed, kLength, CUFFT_C2C, 1, &s.bytes);
  TEXFFT_SAME(cufftGetSize1d, s.empty, kLength, CUFFT_C2C, 1, &s.bytes);
  TEXFFT_SAME(cufftGetSize1d, s.complex, kLength, CUFFT_C2C, 1, &s.bytes);
  TEXFFT_SAME(cufftGetSize1d, s.destroyed, kLength, CUFFT_C2C, 1, &s.bytes);
  TEXFFT_SAME_IN_SCENE(typed(CUDA_R_32F, CUDA_R_32F, CUDA_C_32F));
  TEXFFT_SAME_IN_SCENE(typed(CUDA_C_32F, CUDA_C_64F, CUDA_C_64F));
  TEXFFT_SAME_IN_SCENE(typed(CUDA_R_32F, CUDA_C_32F, CUDA_R_32F));
  TEXFFT_SAME_IN_SCENE(typed(CUDA_C_32I, CUDA_C_32I, CUDA_C_32I));
}

TEST_F(VersusCufftCalls, SettingCodes) {
  TEXFFT_SAME(cufftDestroy, s.destroyed);
  TEXFFT_SAME(cufftDestroy, -1);
  TEXFFT_SAME(cufftGetSize, s.empty, &s.bytes);
  TEXFFT_SAME(cufftSetStream, s.empty, nullptr);
  TEXFFT_SAME(cufftSetStream, s.destroyed, nullptr);
  TEXFFT_SAME(cufftSetAutoAllocation, s.complex, 0);
  TEXFFT_SAME(cufftSetWorkArea, s.empty, s.array(0));
  TEXFFT_SAME(cufftSetWorkArea, s.complex, nullptr);
  TEXFFT_SAME(cufftXtSetWorkAreaPolicy, s.complex, CUFFT_WORKAREA_MINIMAL, &s.bytes);
  TEXFFT_SAME(cufftXtSetWorkAreaPolicy, s.empty, CUFFT_WORKAREA_MINIMAL, &s.bytes);
  TEXFFT_SAME(cufftSetPlanPropertyInt64, s.empty, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, 1);
  TEXFFT_SAME(cufftSetPlanPropertyInt64, s.empty, static_cast<cufftProperty>(5), 1);
  TEXFFT_SAME(cufftResetPlanProperty, s.empty, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT);
}

TEST_F(VersusCufftCalls, ExecutionCodes) {
  TEXFFT_SAME(cufftExecC2C, s.empty, s.array(0), s.array(1), CUFFT_FORWARD);
  TEXFFT_SAME(cufftExecC2C, s.destroyed, s.array(0), s.array(1), CUFFT_FORWARD);
  TEXFFT_SAME(cufftExecC2C, s.complex, s.array(0), s.array(1), 0);
  TEXFFT_SAME(cufftExecC2C, s.complex, s.array(0), s.array(1), 2);
  TEXFFT_SAME(cufftExecC2C, s.real, s.array(0), s.array(1), CUFFT_FORWARD);
  TEXFFT_SAME(cufftExecR2C, s.complex, s.array<float>(0), s.array(1));
  TEXFFT_SAME(cufftExecC2R, s.real, s.array(0), s.array<float>(1));
  TEXFFT_SAME(cufftExecZ2Z, s.complex, s.array<double2>(0), s.array<double2>(1), CUFFT_FORWARD);
  TEXFFT_SAME(cufftXtExec, s.real, s.array(0), s.array(1), CUFFT_INVERSE);
  TEXFFT_SAME(cufftXtExec, s.real, s.array(0), s.array(1), 0);
}

TEST_F(VersusCufftCalls, CodesThatTheManualListsAsDifferent) {
  TEXFFT_DIFFERENT(CUFFT_INTERNAL_ERROR, CUFFT_INVALID_SIZE, cufftPlan2d, &s.made, 8, 0, CUFFT_R2C);
  TEXFFT_DIFFERENT(CUFFT_NOT_SUPPORTED, CUFFT_SUCCESS, cufftSetPlanPropertyInt64, s.complex,
                   NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, 1);
  TEXFFT_DIFFERENT(CUFFT_NOT_SUPPORTED, CUFFT_SUCCESS, cufftGetPlanPropertyInt64, s.empty,
                   NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS, &s.value);
}

// Last, since cuFFT does not promise to survive all of these.
TEST_F(VersusCufftCalls, LayoutCodes) {
  TEXFFT_SAME_IN_SCENE(embedded(0, 8, 1, 64, 64));
  TEXFFT_SAME_IN_SCENE(embedded(4, 8, 1, 4096, 4096));
  TEXFFT_SAME_IN_SCENE(embedded(2, 7, 1, 64, 64));
  TEXFFT_SAME_IN_SCENE(embedded(2, 0, 1, 64, 64));
  TEXFFT_SAME_IN_SCENE(embedded(2, 8, 0, 64, 64));
  TEXFFT_SAME_IN_SCENE(embedded(2, 8, -1, 64, 64));
  TEXFFT_SAME_IN_SCENE(embedded(2, 8, 1, 0, 64));
  TEXFFT_SAME_IN_SCENE(embedded(2, 8, 1, -64, 64));
  TEXFFT_SAME_IN_SCENE(embedded(2, 8, 1, 8, 64));
  TEXFFT_SAME_IN_SCENE(embedded(2, 8, 1, 64, 0));
}

}  // namespace
}  // namespace texfft::test
