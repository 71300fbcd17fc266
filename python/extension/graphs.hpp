#pragma once

#include <nanobind/nanobind.h>

#include <texfft/core/types.hpp>

/// Python objects that live as long as a CUDA graph. Both functions need the GIL.
namespace texfft::python {

/// `stream` is being captured. Keeps `objects` until its graph, and every copy and launch of that, has ended.
void keep_for_graph(int gpu, Stream stream, nanobind::handle objects);

/// Drops what ended graphs kept. It costs one load when there is nothing to drop.
void drop_what_graphs_left();

}  // namespace texfft::python
