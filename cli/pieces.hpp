#pragma once

#include <functional>

#include <texfft/cli/compute.hpp>
#include <texfft/cli/files.hpp>

/// Runs a checked job on files, holding as little of them at a time as the job allows.
namespace texfft::cli {

/// `problem.shape` is the file's, or that with the last axis cut into frames, of which zeros fill the last. `write`
/// takes the output's shares in order.
void transform_file(InputFile& input, const Problem& problem, bool inverse, const Engine& engine,
                    const std::function<void(const Share&, const Array&)>& write);

/// `write` takes the output in pieces along its last axis, or in one piece if `whole`.
void convolve_files(InputFile& signal, InputFile& filter, const Convolution& convolution, const Engine& engine,
                    bool whole, const std::function<void(const Array&)>& write);

}  // namespace texfft::cli
