#pragma once

#include <texfft/core/compiler.hpp>
#include <texfft/fft/planner/passes/ports.hpp>

namespace texfft::detail {

/// Adds a hook's code to a kernel's, and returns the name of the type that calls it. Throws InvalidArgument for a file
/// that cannot be read.
std::string add_hook_source(const UserCode& code, Precision precision, KernelSource& kernel);

}  // namespace texfft::detail
