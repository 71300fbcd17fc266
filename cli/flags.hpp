#pragma once

#include <optional>
#include <string>
#include <vector>

#include <texfft/conv/convolution.hpp>
#include <texfft/core/options.hpp>
#include <texfft/fft/problem.hpp>

/// The commands' flags. An empty list stands for a flag that was not given.
namespace texfft::cli {

/// scipy.signal.get_window's, which are periodic.
enum class Window { none, hann, hamming, blackman, blackmanharris };

struct EngineFlags {
  std::string device = "auto";
  std::string twiddles = Options().twiddles;
  std::string tuning;
};

struct TransformFlags {
  bool inverse = false;
  bool real = false;
  Shape lengths;

  [[nodiscard]] Kind kind() const {
    if (!real) return Kind::complex;
    return inverse ? Kind::complex_to_real : Kind::real_to_complex;
  }
};

struct FilterFlags {
  std::optional<Mode> mode;
  std::optional<Boundary> boundary;
  Shape anchor;
  bool correlate = false;

  /// `convolution` with the flags that were given.
  [[nodiscard]] Convolution applied_to(Convolution convolution) const {
    convolution.mode = mode.value_or(convolution.mode);
    convolution.boundary = boundary.value_or(convolution.boundary);
    convolution.anchor = anchor;
    convolution.operation = correlate ? Operation::correlate : Operation::convolve;
    return convolution;
  }
};

struct FftFlags {
  std::string input;
  std::string raw;  ///< the type of the input's samples, if it has no header
  std::string output;
  std::vector<int> axes;
  std::optional<Index> frame;
  std::optional<Index> hop;
  std::optional<Window> window;
  Norm norm = Norm::backward;
  TransformFlags transform;
  EngineFlags engine;
};

struct ConvolveFlags {
  std::string signal;
  std::string raw;  ///< the type of the signal's samples, if it has no header
  std::string filter;
  std::string output;
  std::vector<int> axes;
  bool normalize = false;
  FilterFlags filtering;
  EngineFlags engine;
};

struct PlanFlags {
  Shape shape;
  Index batch = 1;
  Precision precision = Precision::f32;
  std::vector<int> axes;
  bool in_place = false;
  Shape filter;
  TransformFlags transform;
  FilterFlags filtering;
  EngineFlags engine;
  std::string gpu;  ///< of `detail::modelled_gpus`, to plan for instead of a device
  bool compile = false;
};

struct RunFlags {
  std::string record;
  char** program = nullptr;  ///< and its arguments, up to a null pointer
};

}  // namespace texfft::cli
