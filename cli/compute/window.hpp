#pragma once

#include <texfft/cli/array.hpp>
#include <texfft/cli/flags.hpp>

namespace texfft::cli {

/// Multiplies the problem's input by the window along each transformed axis. The window spans the samples that the
/// transform reads, and not the zeros that pad them.
void apply_window(Window window, const Problem& problem, const Array& input);

}  // namespace texfft::cli
