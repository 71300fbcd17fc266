#pragma once

#include <nanobind/nanobind.h>

namespace texfft::python {

/// Adds the functions that make and run the job of a causal convolution.
void define_causal(nanobind::module_& module);

}  // namespace texfft::python
