#pragma once

#include <vector>

#include <texfft/core/options.hpp>
#include <texfft/dropin/request.hpp>
#include <texfft/perf/contenders/contender.hpp>

/// Every contender. Those on a GPU use the one that is current when they are planned.
namespace texfft::perf {

/// The library on a GPU, with the workspace lent whatever the options say.
Entry texfft_entry(const Case& subject, const Options& options);

/// The library's CPU engine, on all cores.
Entry cpu_entry(const Case& subject);

/// cuFFT's own plan for a transform. For a convolution, the pipelines that may be its best, the likeliest first.
std::vector<Entry> cufft_entries(const Case& subject);

/// VkFFT on a transform, through pyvkfft's CUDA library: with pyvkfft's defaults, and in fp32 also with the table of
/// twiddles that fp64 always has. Throws InvalidArgument if the library does not load.
std::vector<Entry> vkfft_entries(const Case& subject, const std::string& library);

/// The floor: as many bytes as the smaller of input and output, copied by a kernel and by `cudaMemcpyAsync`.
std::vector<Entry> copy_entries(const Case& subject);

/// A convolution summed from its definition, through shared memory and registers.
Entry direct_entry(const Case& subject);

/// The two rungs below the library, with the source named `twiddles`: the textbook's launch for each stage, and one
/// kernel whose stages meet in shared memory.
std::vector<Entry> ladder_entries(const Case& subject, const std::string& twiddles);

std::unique_ptr<Contender> plan_cufft(Op op, const detail::dropin::Request& request);

/// cuFFT in double and out of place, whatever the case's precision and placement.
std::unique_ptr<Contender> plan_reference(const Case& subject);

/// The request's problem, in the case's placement.
Problem laid_out_problem(const Case& subject, const detail::dropin::Request& request);

/// texfft and cuFFT on a case whose arrays have the layout of `request`, in which the input does not overlap itself.
/// Those arrays lie in the workspace, and the copies from and to the harness's dense ones are not timed.
std::vector<Entry> laid_out_entries(const Case& subject, const detail::dropin::Request& request);

}  // namespace texfft::perf
