#pragma once

#include <nanobind/nanobind.h>

namespace texfft::python {

/// Adds the values that describe a transform: its element types, its hooks, and the problem itself.
void define_problems(nanobind::module_& module);

}  // namespace texfft::python
