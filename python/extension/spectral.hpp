#pragma once

#include <nanobind/nanobind.h>

namespace texfft::python {

/// Adds the functions that make jobs of the classes in spectral/, and of the causal convolution.
void define_spectral(nanobind::module_& module);

}  // namespace texfft::python
