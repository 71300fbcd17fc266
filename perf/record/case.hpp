#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <texfft/conv/convolution.hpp>
#include <texfft/fft/problem.hpp>
#include <texfft/perf/device/shapes.cuh>

namespace texfft::perf {

enum class Op { c2c, r2c, c2r, conv_real, conv_complex };

enum class Regime {
  streaming,  ///< the data comes from DRAM and goes back there
  latency,    ///< one transform alone
  on_chip,    ///< `kOnChipTransforms` transforms for each trip through DRAM
};

/// What is measured: an unscaled transform over all axes, or a convolution in `same` mode.
struct Case {
  Op op = Op::c2c;
  Precision precision = Precision::f32;
  /// Of one array; the real one in a real transform.
  Shape shape;
  Index batch = 1;
  Placement placement = Placement::out_of_place;
  Regime regime = Regime::streaming;
  /// A convolution's taps along each axis.
  Shape filter;
  /// Decides the input and the filter.
  std::uint64_t seed = 1;
  /// The batch is the fastest axis of input and output, so that the transform runs along their slow axes.
  bool interleaved = false;
  std::string name;  ///< of a job that a script of perf/ recorded

  bool operator==(const Case&) const = default;
};

/// A dense array.
struct ArraySize {
  ElementType type;
  Index elements;

  [[nodiscard]] Index scalars() const { return type.domain == Domain::complex ? 2 * elements : elements; }
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(elements) * type.bytes(); }
};

Index product(const Shape& shape);

/// The shape of a real transform's spectrum.
Shape halved(Shape shape);

bool is_convolution(Op op);

/// Points transformed, or outputs convolved, in one call.
Index points_of(const Case& subject);
ArraySize input_of(const Case& subject);
ArraySize output_of(const Case& subject);

/// How many of the case's arrays fit in `bytes`, but at least one. A real transform counts its real array.
Index arrays_within(const Case& subject, Index bytes);

/// Whether a call may leave its input changed: cuFFT's inverse real transform does, as does any in place.
bool consumes_input(const Case& subject);

/// The output is this times the result of one transform or convolution.
double gain_of(const Case& subject);

Problem problem_of(const Case& subject);

/// Signals are extended by zeros, and images by their edge pixels.
Convolution convolution_of(const Case& subject);

/// Expands "2^4..2^6 1000 32x32". Throws InvalidArgument.
std::vector<Shape> parse_shapes(std::string_view text);

/// "2^10", "1000" or "32x32".
std::string size_text(const Shape& shape);

/// "c2c f32 2^10 x131072", with the filter, layout, placement and regime where they are not the usual ones.
std::string describe(const Case& subject);

}  // namespace texfft::perf
