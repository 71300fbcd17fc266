#pragma once

#include <vector>

#include <texfft/perf/contenders/contender.hpp>

namespace texfft::perf {

/// A way to convolve with cuFFT: transform, multiply by the filter's ready spectrum, transform back.
struct Pipeline {
  enum class Cut {
    /// One transform of the padded signal. Padding and cropping are not timed.
    whole,
    /// Overlap-save in one dimension. cuFFT reads the overlapping segments straight from the padded signal; padding and
    /// cropping are not timed.
    segments,
    /// The same, but the untimed padding also copies the segments apart, so that cuFFT reads its densest layout.
    dense_segments,
    /// Overlap-save in two or three dimensions. cuFFT cannot address overlapping tiles, so kernels cut them out and
    /// paste the results together, and those are timed.
    tiles,
  };

  /// What pads, multiplies and crops.
  enum class Glue {
    kernels,
    /// cuFFT's own kernels, as they load and store. All of it is then timed, whatever the cut.
    callbacks,
    /// The same, with two real segments or tiles as one complex one.
    paired_callbacks,
  };

  Cut cut;
  /// Of one transform.
  Shape shape;
  Glue glue = Glue::kernels;

  bool operator==(const Pipeline&) const = default;
};

/// The pipelines that have a chance to be the fastest, with callbacks and without. The first is the most promising.
std::vector<Pipeline> cufft_pipelines(const Case& subject);

/// The plainest use of cuFFT, at a size that many cases share.
Pipeline reference_pipeline(const Case& subject);

Tiling tiling_of(const Case& subject, const Pipeline& pipeline);

Label label_of(const Pipeline& pipeline);

/// Only a pipeline of kernels may have another precision than its case.
std::unique_ptr<Contender> plan_pipeline(const Case& subject, Precision precision, const Pipeline& pipeline);

/// Two executions of cuFFT and no other kernel. Throws Unsupported if cuFFT refuses to plan them.
std::unique_ptr<Contender> plan_with_callbacks(const Case& subject, const Pipeline& pipeline);

}  // namespace texfft::perf
