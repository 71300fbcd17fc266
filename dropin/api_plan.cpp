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

void create_and_make(cufftHandle* number, const Request& request) {
  cufftHandle& result = required(number, "plan");
  auto handle = std::make_shared<Handle>();
  make(*handle, request, nullptr);
  result = add_handle(std::move(handle));
}

void estimate(const Request& request, std::size_t* work_size) {
  required(work_size, "workSize") = estimate_work_bytes(problems_of(request));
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
  return guarded(__func__, [&] { create_and_make(plan, {{nx}, DataTypes::of(type), batch}); });
}

cufftResult cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType type) {
  return guarded(__func__, [&] { create_and_make(plan, {{nx, ny}, DataTypes::of(type)}); });
}

cufftResult cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type) {
  return guarded(__func__, [&] { create_and_make(plan, {{nx, ny, nz}, DataTypes::of(type)}); });
}

cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed,
                          int ostride, int odist, cufftType type, int batch) {
  return guarded(__func__, [&] {
    create_and_make(plan,
                    request_of(rank, n, inembed, istride, idist, onembed, ostride, odist, DataTypes::of(type), batch));
  });
}

cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* work_size) {
  return with_handle(__func__, plan,
                     [&](Handle& handle) { make(handle, {{nx}, DataTypes::of(type), batch}, work_size); });
}

cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* work_size) {
  return with_handle(__func__, plan, [&](Handle& handle) { make(handle, {{nx, ny}, DataTypes::of(type)}, work_size); });
}

cufftResult cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t* work_size) {
  return with_handle(__func__, plan,
                     [&](Handle& handle) { make(handle, {{nx, ny, nz}, DataTypes::of(type)}, work_size); });
}

cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed,
                              int ostride, int odist, cufftType type, int batch, size_t* work_size) {
  return with_handle(__func__, plan, [&](Handle& handle) {
    make(handle, request_of(rank, n, inembed, istride, idist, onembed, ostride, odist, DataTypes::of(type), batch),
         work_size);
  });
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                                long long idist, long long* onembed, long long ostride, long long odist, cufftType type,
                                long long batch, size_t* work_size) {
  return with_handle(__func__, plan, [&](Handle& handle) {
    make(handle, request_of(rank, n, inembed, istride, idist, onembed, ostride, odist, DataTypes::of(type), batch),
         work_size);
  });
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                                long long idist, cudaDataType input, long long* onembed, long long ostride,
                                long long odist, cudaDataType output, long long batch, size_t* work_size,
                                cudaDataType execution) {
  return with_handle(__func__, plan, [&](Handle& handle) {
    make(handle,
         request_of(rank, n, inembed, istride, idist, onembed, ostride, odist, {input, output, execution}, batch),
         work_size);
  });
}

/// No header declares this. `libcufftw` calls it for FFTW's guru interface, with FFTW's arrays of dimensions.
extern "C" cufftResult cufftXtMakePlanGuru64(cufftHandle plan, int rank, const Dimension* axes, int batch_rank,
                                             const Dimension* batch, cudaDataType input, cudaDataType output,
                                             cudaDataType execution, size_t* work_size) {
  return with_handle(__func__, plan, [&](Handle& handle) {
    make(handle, request_of(rank, axes, batch_rank, batch, {input, output, execution}), work_size);
  });
}

cufftResult cufftEstimate1d(int nx, cufftType type, int batch, size_t* work_size) {
  return guarded(__func__, [&] { estimate({{nx}, DataTypes::of(type), batch}, work_size); });
}

cufftResult cufftEstimate2d(int nx, int ny, cufftType type, size_t* work_size) {
  return guarded(__func__, [&] { estimate({{nx, ny}, DataTypes::of(type)}, work_size); });
}

cufftResult cufftEstimate3d(int nx, int ny, int nz, cufftType type, size_t* work_size) {
  return guarded(__func__, [&] { estimate({{nx, ny, nz}, DataTypes::of(type)}, work_size); });
}

cufftResult cufftEstimateMany(int rank, int* n, int* inembed, int istride, int idist, int* onembed, int ostride,
                              int odist, cufftType type, int batch, size_t* work_size) {
  return guarded(__func__, [&] {
    estimate(request_of(rank, n, inembed, istride, idist, onembed, ostride, odist, DataTypes::of(type), batch),
             work_size);
  });
}

cufftResult cufftGetSize1d(cufftHandle plan, int nx, cufftType type, int batch, size_t* work_size) {
  return with_handle(__func__, plan, [&](Handle&) { estimate({{nx}, DataTypes::of(type), batch}, work_size); });
}

cufftResult cufftGetSize2d(cufftHandle plan, int nx, int ny, cufftType type, size_t* work_size) {
  return with_handle(__func__, plan, [&](Handle&) { estimate({{nx, ny}, DataTypes::of(type)}, work_size); });
}

cufftResult cufftGetSize3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t* work_size) {
  return with_handle(__func__, plan, [&](Handle&) { estimate({{nx, ny, nz}, DataTypes::of(type)}, work_size); });
}

cufftResult cufftGetSizeMany(cufftHandle plan, int rank, int* n, int* inembed, int istride, int idist, int* onembed,
                             int ostride, int odist, cufftType type, int batch, size_t* work_size) {
  return with_handle(__func__, plan, [&](Handle&) {
    estimate(request_of(rank, n, inembed, istride, idist, onembed, ostride, odist, DataTypes::of(type), batch),
             work_size);
  });
}

cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                               long long idist, long long* onembed, long long ostride, long long odist, cufftType type,
                               long long batch, size_t* work_size) {
  return with_handle(__func__, plan, [&](Handle&) {
    estimate(request_of(rank, n, inembed, istride, idist, onembed, ostride, odist, DataTypes::of(type), batch),
             work_size);
  });
}

cufftResult cufftXtGetSizeMany(cufftHandle plan, int rank, long long* n, long long* inembed, long long istride,
                               long long idist, cudaDataType input, long long* onembed, long long ostride,
                               long long odist, cudaDataType output, long long batch, size_t* work_size,
                               cudaDataType execution) {
  return with_handle(__func__, plan, [&](Handle&) {
    estimate(request_of(rank, n, inembed, istride, idist, onembed, ostride, odist, {input, output, execution}, batch),
             work_size);
  });
}

cufftResult cufftGetSize(cufftHandle plan, size_t* work_size) {
  return with_handle(__func__, plan,
                     [&](Handle& handle) { required(work_size, "workSize") = handle.planned().work_bytes(); });
}
