#pragma once

#include <texfft/fft/arrays.hpp>
#include <texfft/spectral/operator.hpp>

namespace texfft::detail {

/// The arrays of a spectral operator, with every default filled in.
struct OperatorArrays {
  Arrays there;  ///< from the input to the spectrum
  View output;
  ElementType output_type;
  std::optional<Multiplier> multiplier;
};

/// Makes every check. Throws InvalidArgument, naming the value.
OperatorArrays arrays_of(const Problem& problem, const SpectralOperation& operation);

/// The steps there, of which the last applies the operation and a conjugation as it stores, and then the same in
/// reverse order. The output must not be empty.
Steps decompose(const Problem& problem, const SpectralOperation& operation, Radices radices = Radices::mixed);

}  // namespace texfft::detail
