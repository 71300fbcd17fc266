#pragma once

// Tuning entries for one twiddle source. Their signature ends in the source's tag: "f32 complex rows 12 @global".

#include <texfft/fft/planner/passes/tuning.hpp>

namespace texfft::detail {

/// '@' and the source's name, without the folder of a file. Characters that a tuning file would misread become %XX.
std::string tag_of_source(const std::string& twiddles);

/// The entries that hold for this source, without tags. Its own replace those of their signature that have no tag.
Tuning tuning_for_source(const Tuning& tuning, const std::string& twiddles);

}  // namespace texfft::detail
