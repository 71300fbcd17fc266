#pragma once

#include <texfft/cli/compute/compute.hpp>
#include <texfft/cli/io/files.hpp>
#include <texfft/cli/io/result_writer.hpp>

namespace texfft::cli {

/// Writes the convolution with one gain for all of it, which brings its largest finite magnitude to the writer's full
/// scale. An output that comes in pieces is computed twice, first to find that peak, so that it is never held whole.
void convolve_normalized(InputFile& signal, InputFile& filter, const Convolution& convolution, const Engine& engine,
                         ResultWriter& writer);

}  // namespace texfft::cli
