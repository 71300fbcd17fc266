#pragma once

#include <texfft/cli/array.hpp>
#include <texfft/fft/problem.hpp>

namespace texfft::cli {

/// scipy.signal.get_window's, which are periodic.
enum class Window { none, hann, hamming, blackman, blackmanharris };

/// Multiplies the problem's input by the window along each transformed axis. The window spans the samples that the
/// transform reads, and not the zeros that pad them.
void apply_window(Window window, const Problem& problem, const Array& input);

}  // namespace texfft::cli
