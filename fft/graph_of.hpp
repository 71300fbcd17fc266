#pragma once

#include <texfft/fft/graph/graph.hpp>
#include <texfft/fft/problem.hpp>

namespace texfft::detail {

/// A problem with every default filled in. Axis 0 is the batch.
struct Arrays {
  Operand input;
  Operand output;
  node::Transform transform;
};

/// Makes every check of a problem. Throws InvalidArgument, naming the value.
Arrays arrays_of(const Problem& problem);

/// Its operands are the input and the output.
Graph graph_of(const Problem& problem);

ElementType input_type(const Problem& problem);
ElementType output_type(const Problem& problem);

/// Whether it is a Fourier transform between arrays of its own precision, and nothing more.
bool is_plain(const Problem& problem);

/// Throws InvalidArgument if a transform of that kind has no such direction.
void check_direction(Kind kind, Direction direction);

}  // namespace texfft::detail
