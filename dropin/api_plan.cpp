// cuFFT's calls that make a plan or tell the size of its work area.

#include <cufftXt.h>

#include <texfft/dropin/handles.hpp>

using namespace texfft::detail::dropin;

namespace {

/// CUFFT_PLAN_NULL, which older toolkits do not name.
constexpr cufftHandle kNoPlan = -1;

void make(Handle& handle, const Request& request, std::size_t* work_size) {
  if (handle.transform) fail(CUFFT_INVALID_PLAN, "the handle has a plan already");
  auto transform = std::make_shared<Transform>(request);
  if (handle.allocates) {
    const std::shared_ptr area = texfft::detail::allocate(transform->device().ordinal(), transform->work_bytes());
    handle.work_area = {area.get(), area};
  }
  if (work_size != nullptr) *work_size = transform->work_bytes();
  handle.transform = std::move(transform);
}

// Each of these takes the name of the exported function, and ends in the arguments of a `request_of`.

cufftResult create_plan(const char* function, cufftHandle* number, auto... arguments) {
  return guarded(function, [&] {
    const Request request = request_of(arguments...);
    cufftHandle& result = required(number, "plan");
    auto handle = std::make_shared<Handle>();
    make(*handle, request, nullptr);
    result = add_handle(std::move(handle));
  });
}

cufftResult make_plan(const char* function, cufftHandle plan, std::size_t* work_size, auto... arguments) {
  return with_handle(function, plan, [&](Handle& handle) { make(handle, request_of(arguments...), work_size); });
}

/// A call that takes a handle only checks that it is one.
cufftResult estimate(const char* function, std::optional<cufftHandle> plan, std::size_t* work_size, auto... arguments) {
  return guarded(function, [&] {
    if (plan) find_handle(*plan);
    required(work_size, "workSize") = estimate_work_bytes(problems_of(request_of(arguments...)));
  });
}

}  // namespace

cufftResult cufftCreate(cufftHandle* handle) {
  return guarded(__func__, [&] {
    cufftHandle& result = required(handle, "handle");
    current_device();  // without a GPU, cuFFT fails here already
    result = add_handle(std::make_shared<Handle>());
  });
}

cufftResult cufftDestroy(cufftHandle plan) {
  return plan == kNoPlan ? CUFFT_SUCCESS : guarded(__func__, [&] { remove_handle(plan); });
}

cufftResult cufftPlan1d(cufftHandle* plan, int nx, cufftType type, int batch) {
  return create_plan(__func__, plan, std::array{nx}, type, batch);
}

cufftResult cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType type) {
  return create_plan(__func__, plan, std::array{nx, ny}, type);
}

cufftResult cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type) {
  return create_plan(__func__, plan, std::array{nx, ny, nz}, type);
}

cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed,
                          int ostride, int odist, cufftType type, int batch) {
  return create_plan(__func__, plan, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch);
}

cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* work_size) {
  return make_plan(__func__, plan, work_size, std::array{nx}, type, batch);
}

cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* work_size) {
  return make_plan(__func__, plan, work_size, std::array{nx, ny}, type);
}

cufftResult cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t* work_size) {
  return make_plan(__func__, plan, work_size, std::array{nx, ny, nz}, type);
}

cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed,
                              int ostride, int odist, cufftType type, int batch, size_t* work_size) {
  return make_plan(__func__, plan, work_size, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch);
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                                long long idist, long long* onembed, long long ostride, long long odist, cufftType type,
                                long long batch, size_t* work_size) {
  return make_plan(__func__, plan, work_size, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch);
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                                long long idist, cudaDataType input, long long* onembed, long long ostride,
                                long long odist, cudaDataType output, long long batch, size_t* work_size,
                                cudaDataType execution) {
  return make_plan(__func__, plan, work_size, rank, n, inembed, istride, idist, onembed, ostride, odist,
                   DataTypes{input, output, execution}, batch);
}

/// No header declares this. `libcufftw` calls it for FFTW's guru interface, with FFTW's arrays of dimensions.
extern "C" cufftResult cufftXtMakePlanGuru64(cufftHandle plan, int rank, const Dimension* axes, int batch_rank,
                                             const Dimension* batch, cudaDataType input, cudaDataType output,
                                             cudaDataType execution, size_t* work_size) {
  return make_plan(__func__, plan, work_size, rank, axes, batch_rank, batch, DataTypes{input, output, execution});
}

cufftResult cufftEstimate1d(int nx, cufftType type, int batch, size_t* work_size) {
  return estimate(__func__, {}, work_size, std::array{nx}, type, batch);
}

cufftResult cufftEstimate2d(int nx, int ny, cufftType type, size_t* work_size) {
  return estimate(__func__, {}, work_size, std::array{nx, ny}, type);
}

cufftResult cufftEstimate3d(int nx, int ny, int nz, cufftType type, size_t* work_size) {
  return estimate(__func__, {}, work_size, std::array{nx, ny, nz}, type);
}

cufftResult cufftEstimateMany(int rank, int* n, int* inembed, int istride, int idist, int* onembed, int ostride,
                              int odist, cufftType type, int batch, size_t* work_size) {
  return estimate(__func__, {}, work_size, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch);
}

cufftResult cufftGetSize1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* work_size) {
  return estimate(__func__, plan, work_size, std::array{nx}, type, batch);
}

cufftResult cufftGetSize2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* work_size) {
  return estimate(__func__, plan, work_size, std::array{nx, ny}, type);
}

cufftResult cufftGetSize3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t* work_size) {
  return estimate(__func__, plan, work_size, std::array{nx, ny, nz}, type);
}

cufftResult cufftGetSizeMany(cufftHandle plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed,
                             int ostride, int odist, cufftType type, int batch, size_t* work_size) {
  return estimate(__func__, plan, work_size, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch);
}

cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                               long long idist, long long* onembed, long long ostride, long long odist, cufftType type,
                               long long batch, size_t* work_size) {
  return estimate(__func__, plan, work_size, rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch);
}

cufftResult cufftXtGetSizeMany(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                               long long idist, cudaDataType input, long long* onembed, long long ostride,
                               long long odist, cudaDataType output, long long batch, size_t* work_size,
                               cudaDataType execution) {
  return estimate(__func__, plan, work_size, rank, n, inembed, istride, idist, onembed, ostride, odist,
                  DataTypes{input, output, execution}, batch);
}

cufftResult cufftGetSize(cufftHandle plan, size_t* work_size) {
  return with_handle(__func__, plan,
                     [&](Handle& handle) { required(work_size, "workSize") = handle.planned().work_bytes(); });
}
