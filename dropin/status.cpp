#include <texfft/dropin/status.hpp>

#include <cstdio>
#include <new>

namespace texfft::detail::dropin {

cufftResult report_exception(const char* function) noexcept {
  const auto report = [function](cufftResult code, const char* cause) {
    // Programs often destroy a handle that they never made, and cuFFT says nothing.
    if (code != CUFFT_INVALID_PLAN) std::fprintf(stderr, "texfft: %s: %s\n", function, cause);
    return code;
  };
  try {
    throw;
  } catch (const Failure& failure) {
    return report(failure.code, failure.what());
  } catch (const InvalidArgument& error) {
    return report(CUFFT_INVALID_VALUE, error.what());
  } catch (const Unsupported& error) {
    return report(CUFFT_NOT_SUPPORTED, error.what());
  } catch (const OutOfMemory& error) {
    return report(CUFFT_ALLOC_FAILED, error.what());
  } catch (const std::bad_alloc&) {
    return report(CUFFT_ALLOC_FAILED, "there is not enough host memory");
  } catch (const std::exception& error) {
    return report(CUFFT_INTERNAL_ERROR, error.what());
  } catch (...) {
    return report(CUFFT_INTERNAL_ERROR, "an unknown exception");
  }
}

}  // namespace texfft::detail::dropin
