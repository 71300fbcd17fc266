#pragma once

#include <texfft/dropin/request.hpp>
#include <texfft/perf/contenders/contender.hpp>

namespace texfft::perf {

/// texfft and cuFFT on a case whose arrays have the layout of `request`, in which the input does not overlap itself.
/// Those arrays lie in the workspace, and the copies from and to the harness's dense ones are not timed.
std::vector<Entry> laid_out_entries(const Case& subject, const detail::dropin::Request& request);

}  // namespace texfft::perf
