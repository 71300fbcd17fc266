#include <algorithm>

#include <texfft/core/factors.hpp>
#include <texfft/core/integers.hpp>
#include <texfft/core/text.hpp>
#include <texfft/perf/contenders/cufft_tiles.hpp>

// cuFFT plans one size at a time, and slowly, so a case gets only the sizes that an estimate puts first.

namespace texfft::perf {
namespace {

using detail::ceil_power_of_two;
using Cut = Pipeline::Cut;
using Glue = Pipeline::Glue;
using Pipelines = std::vector<Pipeline>;

bool is_volume(const Case& subject) { return subject.shape.size() == 3; }

TileAxis tile_axis(Index extent, Index taps, Index tile, Cut cut) {
  Index step = tile - taps + 1;
  if (cut == Cut::segments) step -= step % 32;  // every segment starts on a cache line
  return {extent, tile, step, detail::ceil_div(extent, step), taps - 1 - (taps - 1) / 2, taps - 1};
}

/// The least multiple of `granule` from `least` on whose prime factors are cuFFT's favourites.
Index smooth_length(Index least, Index granule) {
  Index length = detail::round_up(least, granule);
  while (!detail::is_smooth(length, 7)) length += granule;
  return length;
}

/// The shape that holds the signal and its border, with `round` applied to each extent.
template <class Round>
Shape padded(const Case& subject, Round round) {
  Shape shape;
  for (std::size_t axis = 0; axis < subject.shape.size(); ++axis) {
    shape.push_back(round(subject.shape[axis] + subject.filter[axis] - 1));
  }
  return shape;
}

/// The least smooth size, then rounder ones that are at most half as large again. A long axis would round to a huge
/// prime factor, so it stays smooth.
Pipelines whole_sizes(const Case& subject) {
  constexpr Index kLongAxis = Index{1} << 16;
  const Shape least = padded(subject, [](Index extent) {
    return smooth_length(extent, extent > kLongAxis ? ceil_power_of_two(extent) / 32 : 2);
  });
  Pipelines pipelines = {{Cut::whole, least}};
  if (std::ranges::max(least) > kLongAxis) return pipelines;
  const auto rounder = [&](Index extent) {
    return is_volume(subject) ? smooth_length(extent, 32) : detail::round_up(extent, 128);
  };
  for (const Shape& shape : {padded(subject, rounder), padded(subject, ceil_power_of_two)}) {
    const Pipeline pipeline{Cut::whole, shape};
    if (2 * product(shape) <= 3 * product(least) && std::ranges::count(pipelines, pipeline) == 0) {
      pipelines.push_back(pipeline);
    }
  }
  return pipelines;
}

/// cuFFT's time for a batch of 2^`bits` points each, over a copy's, as measured in fp32 on an H100.
double transform_cost(int bits, bool real) {
  if (bits <= 13) return 1;
  if (bits == 14) return 1.1;
  if (real) return bits == 15 ? 1.35 : bits == 16 ? 2 : 3.1;
  return bits == 15 ? 1.7 : bits <= 21 ? 2.15 : 2.5;
}

/// Points moved, times the trips that they make. Square tiles cost the same at any size, except that with callbacks
/// 512 measured a quarter faster.
double estimate(const Case& subject, const Pipeline& pipeline) {
  const Tiling tiling = tiling_of(subject, pipeline);
  const auto points = static_cast<double>(tile_count(tiling) * tile_size(tiling));
  if (pipeline.cut == Cut::tiles)
    return points * (pipeline.glue != Glue::kernels && pipeline.shape[0] == 512 ? 0.75 : 1);
  // A point of fp64 fills shared memory as two of fp32 do.
  const int bits = detail::ceil_log2(pipeline.shape[0]) + (subject.precision == Precision::f64 ? 1 : 0);
  const bool real = subject.op == Op::conv_real && pipeline.glue != Glue::paired_callbacks;
  return points * (2 * transform_cost(bits, real) + (pipeline.glue == Glue::kernels ? 1 : 0));
}

/// Adds the `count` most promising powers of two that are at least half useful, and shorter than the signal.
void add_overlap_save(const Case& subject, Cut cut, Glue glue, std::size_t count, Pipelines& pipelines) {
  const Index taps = std::ranges::max(subject.filter);
  // Below these cuFFT is no faster. With callbacks, version 12.0 leaves NaN in smaller tiles.
  const Index least = cut != Cut::tiles ? 1 << 10 : glue == Glue::kernels || is_volume(subject) ? 32 : 256;
  const Index most = cut == Cut::tiles ? std::max<Index>(512, 8 * taps) : std::max<Index>(1 << 15, 32 * taps);
  Pipelines all;
  for (Index length = std::max(least, ceil_power_of_two(2 * taps - 1));
       length <= most && length < std::ranges::min(subject.shape); length *= 2) {
    all.push_back({cut, Shape(subject.shape.size(), length), glue});
  }
  std::ranges::stable_sort(all, {}, [&](const Pipeline& pipeline) { return estimate(subject, pipeline); });
  all.resize(std::min(count, all.size()));
  pipelines.insert(pipelines.end(), all.begin(), all.end());
}

Pipelines with_callbacks(const Case& subject) {
  const bool real = subject.op == Op::conv_real;
  const bool image = subject.shape.size() > 1;
  Pipelines pipelines;
  add_overlap_save(subject, image ? Cut::tiles : Cut::segments, real ? Glue::paired_callbacks : Glue::callbacks,
                   real && !image ? 1 : 2, pipelines);
  if (real && !image) add_overlap_save(subject, Cut::segments, Glue::callbacks, 1, pipelines);
  // One transform of the whole can only keep up if it is a power of two.
  const Shape whole = whole_sizes(subject).back().shape;
  if (pipelines.empty() || (image && detail::is_power_of_two(product(whole)))) {
    pipelines.push_back({Cut::whole, whole, Glue::callbacks});
  }
  return pipelines;
}

Pipelines with_kernels(const Case& subject) {
  Pipelines pipelines;
  if (subject.shape.size() > 1) {
    add_overlap_save(subject, Cut::tiles, Glue::kernels, 1, pipelines);
  } else if (subject.op == Op::conv_real) {  // cuFFT's fastest real kernels need not serve every layout
    add_overlap_save(subject, Cut::dense_segments, Glue::kernels, 2, pipelines);
    add_overlap_save(subject, Cut::segments, Glue::kernels, 1, pipelines);
  } else {
    add_overlap_save(subject, Cut::segments, Glue::kernels, 2, pipelines);
  }
  // A signal many times as long as its best segment gains nothing as a whole.
  if (subject.shape.size() == 1 && !pipelines.empty() && subject.shape[0] > 16 * pipelines[0].shape[0])
    return pipelines;
  const Pipelines whole = whole_sizes(subject);
  pipelines.insert(pipelines.end(), whole.begin(), whole.end());
  return pipelines;
}

}  // namespace

Tiling tiling_of(const Case& subject, const Pipeline& pipeline) {
  return tiling_with(subject.shape.size(), [&](std::size_t axis) {
    return tile_axis(subject.shape[axis], subject.filter[axis], pipeline.shape[axis], pipeline.cut);
  });
}

Pipelines cufft_pipelines(const Case& subject) {
  Pipelines pipelines = with_callbacks(subject);
  const Pipelines plain = with_kernels(subject);
  pipelines.insert(pipelines.end(), plain.begin(), plain.end());
  return pipelines;
}

Pipeline reference_pipeline(const Case& subject) {
  const bool image = subject.shape.size() == 2;
  const Index length = ceil_power_of_two(std::max<Index>(image ? 256 : 4096, 3 * std::ranges::max(subject.filter)));
  if (is_volume(subject) || length >= std::ranges::min(subject.shape)) return whole_sizes(subject).front();
  return {image ? Cut::tiles : Cut::dense_segments, Shape(subject.shape.size(), length)};
}

Label label_of(const Pipeline& pipeline) {
  const std::string size = detail::join(pipeline.shape, "x");
  std::string variant = (pipeline.cut == Cut::tiles ? "tiles of " : "segments of ") + size;
  if (pipeline.cut == Cut::whole) variant = "padded to " + size;
  if (pipeline.cut == Cut::dense_segments) variant = "dense " + variant;
  if (pipeline.glue == Glue::kernels) return {pipeline.cut == Cut::tiles ? "cufft-tiled" : "cufft", variant};
  return {"cufft-callbacks", detail::concat("callbacks, ", pipeline.glue == Glue::callbacks ? "" : "paired ", variant)};
}

}  // namespace texfft::perf
