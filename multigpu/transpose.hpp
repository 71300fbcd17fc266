#pragma once

#include <texfft/multigpu/stages.hpp>
#include <texfft/multigpu/work.hpp>

namespace texfft::detail::multi {

/// The device in `options` is resolved. The twiddles come from two tables in double precision, each about as long as
/// the square root of the length, whatever `options.twiddles` says.
Task transpose_task(const Transpose& transpose, const Options& options);

}  // namespace texfft::detail::multi
