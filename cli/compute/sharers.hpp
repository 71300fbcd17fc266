#pragma once

#include <string_view>

#include <texfft/conv/convolution.hpp>
#include <texfft/fft/problem.hpp>

/// Tells the user when a job leaves some of its GPUs or ranks with nothing to do.
namespace texfft::cli {

struct Sharers {
  Index count = 1;
  std::string_view name;  ///< "GPUs" or "ranks"
};

/// Each says a line unless all have work, and returns how many have.
Index remark_on_idle(Sharers sharers, const Problem& problem);
Index remark_on_idle(Sharers sharers, const Convolution& convolution, const void* filter);

}  // namespace texfft::cli
