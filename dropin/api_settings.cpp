// cuFFT's calls that set or tell a property of a plan or of the library.

#include <cufftXt.h>

#include <texfft/dropin/handles.hpp>
#include <texfft/dropin/signature.hpp>

using namespace texfft::detail::dropin;

namespace {

long long& property_of(Handle& handle, cufftProperty property) {
  const auto place = static_cast<std::size_t>(property) - 1;
  if (place >= handle.properties.size()) fail(CUFFT_INVALID_VALUE, static_cast<int>(property), " is no cufftProperty");
  return handle.properties[place];
}

int library_property(libraryPropertyType type) {
  if (type == MAJOR_VERSION) return CUFFT_VER_MAJOR;
  if (type == MINOR_VERSION) return CUFFT_VER_MINOR;
  if (type == PATCH_LEVEL) return CUFFT_VER_PATCH;
  if (type == kSignatureProperty) return kSignature;
  fail(CUFFT_INVALID_TYPE, static_cast<int>(type), " is no libraryPropertyType");
}

}  // namespace

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return with_handle(__func__, plan, [&](Handle& handle) { handle.stream = stream; });
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates) {
  return with_handle(__func__, plan, [&](Handle& handle) { handle.allocates = allocates != 0; });
}

cufftResult cufftSetWorkArea(cufftHandle plan, void* work_area) {
  return with_handle(__func__, plan, [&](Handle& handle) { handle.work_area = {work_area}; });
}

/// A plan has one schedule, so a limit is either met already or cannot be.
cufftResult cufftXtSetWorkAreaPolicy(cufftHandle plan, cufftXtWorkAreaPolicy policy, size_t* work_size) {
  return with_handle(__func__, plan, [&](Handle& handle) {
    const std::size_t needed = handle.planned().work_bytes();
    const std::size_t limit = policy == CUFFT_WORKAREA_PERFORMANCE ? needed
                              : policy == CUFFT_WORKAREA_USER      ? required(work_size, "workSize")
                                                                   : 0;
    if (needed > limit) fail(CUFFT_NOT_SUPPORTED, "a work area under ", needed, " bytes is not supported by this plan");
    if (work_size != nullptr) *work_size = needed;
  });
}

cufftResult cufftSetPlanPropertyInt64(cufftHandle plan, cufftProperty property, const long long value) {
  return with_handle(__func__, plan, [&](Handle& handle) { property_of(handle, property) = value; });
}

cufftResult cufftGetPlanPropertyInt64(cufftHandle plan, cufftProperty property, long long* value) {
  return with_handle(__func__, plan,
                     [&](Handle& handle) { required(value, "the value") = property_of(handle, property); });
}

cufftResult cufftResetPlanProperty(cufftHandle plan, cufftProperty property) {
  return with_handle(__func__, plan, [&](Handle& handle) { property_of(handle, property) = 0; });
}

cufftResult cufftGetVersion(int* version) {
  if (version != nullptr) *version = CUFFT_VERSION;
  return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(libraryPropertyType type, int* value) {
  return guarded(__func__, [&] { required(value, "the value") = library_property(type); });
}
