#pragma once

#include <cufft.h>

/// How a benchmark tells the stand-in from cuFFT, whose symbols are all that it exports: `cufftGetProperty` gives
/// `kSignature` for a property that cuFFT does not have.
namespace texfft::detail::dropin {

inline constexpr auto kSignatureProperty = static_cast<libraryPropertyType>(PATCH_LEVEL + 1);
inline constexpr int kSignature = 0x74657866;  // "texf"

}  // namespace texfft::detail::dropin
