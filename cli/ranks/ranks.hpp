#pragma once

#include <functional>

#include <texfft/cli/flags.hpp>
#include <texfft/cli/io/files.hpp>
#include <texfft/cli/ranks/launcher.hpp>

/// `fft` and `convolve` under mpirun or srun. Each rank reads, computes and writes its own share. Rank 0 alone speaks,
/// and throws the error of whichever rank failed.
namespace texfft::cli {

void transform_on_ranks(const FftFlags& flags, const std::function<Problem(const InputFile&)>& problem_for);

void convolve_on_ranks(const ConvolveFlags& flags,
                       const std::function<Convolution(const InputFile&, const InputFile&)>& convolution_for);

}  // namespace texfft::cli
