#pragma once

#include <algorithm>
#include <cstdlib>
#include <span>
#include <vector>

#include <texfft/fft/planner/passes/steps.hpp>

namespace texfft::detail::cpu {

/// A distance in a step's two arrays, in reals.
struct Offset {
  Index from = 0;
  Index to = 0;
};

/// An axis that a step does not transform, or several that memory joins into one.
struct Loop {
  Index count = 1;
  Offset stride;
};

/// The reals in an element that a step loads, or stores. Both arrays of a cosine or sine transform hold reals.
inline int parts_of(const Step& step, bool loads) {
  const bool cosines = step.to.port.trigonometry() != nullptr;
  return cosines || step.kind == (loads ? Kind::real_to_complex : Kind::complex_to_real) ? 1 : 2;
}

inline Offset stride_of(const Step& step, std::size_t axis) {
  return {step.from.strides[axis] * parts_of(step, true), step.to.strides[axis] * parts_of(step, false)};
}

inline Index size_of(Offset stride) { return std::abs(stride.from) + std::abs(stride.to); }

/// The loops over a step's lines, fastest first. There is always one.
inline std::vector<Loop> loops_of(const Step& step) {
  std::vector<Loop> axes;
  for (int axis = 0; axis < std::ssize(step.to.shape); ++axis) {
    if (axis != step.axis && step.to.shape[axis] > 1) axes.push_back({step.to.shape[axis], stride_of(step, axis)});
  }
  if (axes.empty()) return {Loop{}};
  std::ranges::sort(axes, {}, [](const Loop& loop) { return size_of(loop.stride); });

  std::vector<Loop> loops = {axes[0]};
  for (const Loop& axis : std::span(axes).subspan(1)) {
    Loop& last = loops.back();
    if (axis.stride.from == last.stride.from * last.count && axis.stride.to == last.stride.to * last.count) {
      last.count *= axis.count;
    } else {
      loops.push_back(axis);
    }
  }
  return loops;
}

inline Index count_of(std::span<const Loop> loops) {
  Index count = 1;
  for (const Loop& loop : loops) count *= loop.count;
  return count;
}

/// Where line `index` starts.
inline Offset locate(std::span<const Loop> loops, Index index) {
  Offset offset;
  for (const Loop& loop : loops) {
    offset.from += index % loop.count * loop.stride.from;
    offset.to += index % loop.count * loop.stride.to;
    index /= loop.count;
  }
  return offset;
}

/// Whether the step's lines are closer to each other than their own points are, as an image's columns.
inline bool runs_across(const Step& step) {
  const Loop fastest = loops_of(step).front();
  return fastest.count > 1 && size_of(fastest.stride) < size_of(stride_of(step, step.axis));
}

}  // namespace texfft::detail::cpu
