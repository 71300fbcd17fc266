#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include <texfft/fft/device/conv/causal_arguments.cuh>
#include <texfft/fft/graph/operand.hpp>

namespace texfft::detail {

/// The long convolution of sequence models, for real arrays of (batch, channels, length) and a filter for each channel:
///
///     v = pre_gate signal
///     output[b, c, t] = post_gate[b, c, t] (skip[c] v[b, c, t] + sum over j <= t of filter[c, j] v[b, c, t - j])
///
/// With `output` it runs forward. With `output_gradient` instead, it computes those gradients that it has.
struct CausalProblem {
  Index batch = 1;
  Index channels = 1;
  Index length = 1;
  Index taps = 1;  ///< at most `length`
  Precision precision = Precision::f32;
  /// For each `CausalArray`; nothing for one that is left out.
  std::array<std::optional<ElementFormat>, kCausalArrays> formats;
  /// In elements, along the batch and the channels. None means dense. Each row is dense.
  std::array<Shape, kCausalArrays> strides;
  /// Channels run in chunks whose workspace stays within this, unless a single one needs more.
  Index workspace_limit = Index{512} << 20;

  [[nodiscard]] std::optional<ElementFormat>& format(CausalArray array) { return formats[static_cast<int>(array)]; }
  [[nodiscard]] bool has(CausalArray array) const { return formats[static_cast<int>(array)].has_value(); }
  /// Among the operands.
  [[nodiscard]] Index place_of(CausalArray array) const {
    return std::count_if(formats.begin(), formats.begin() + static_cast<int>(array),
                         [](auto given) { return given.has_value(); });
  }

  [[nodiscard]] bool is_forward() const { return has(CausalArray::output); }
  /// Whether it needs the filter's spectrum.
  [[nodiscard]] bool convolves() const {
    return is_forward() || has(CausalArray::signal_gradient) || has(CausalArray::pre_gate_gradient);
  }
  /// Whether it sums over the batch.
  [[nodiscard]] bool sums() const { return has(CausalArray::filter_gradient) || has(CausalArray::skip_gradient); }

  /// One of its arrays, of shape (batch, channels, row). That of a filter or a skip term has a batch of one.
  [[nodiscard]] Operand operand(CausalArray array) const;
};

}  // namespace texfft::detail
