#pragma once

#include <texfft/core/device/complex.cuh>

namespace texfft::detail {

/// `Boundary`, for kernels, which cannot include its header. The values match.
enum class Border { zero, nearest, reflect, mirror, wrap };

/// After how many positions the continued signal repeats; 0 if it does not. `reflect` repeats the edge sample
/// (c b a | a b c) and `mirror` does not (c b | a b c).
TEXFFT_HOST_DEVICE Index period_of(Border border, Index extent) {
  if (border == Border::zero || border == Border::nearest) return 0;
  return border == Border::wrap ? extent : border == Border::reflect ? 2 * extent : 2 * extent - 2;
}

/// The sample of a signal of `extent` that stands at `position`, however far outside; -1 where a zero stands.
TEXFFT_HOST_DEVICE Index fold(Border border, Index position, Index extent) {
  if (position >= 0 && position < extent) return position;
  const Index period = period_of(border, extent);
  if (period == 0) return border == Border::zero ? -1 : position < 0 ? 0 : extent - 1;
  Index phase = position % period;
  if (phase < 0) phase += period;
  return phase < extent ? phase : period - phase - (border == Border::reflect ? 1 : 0);
}

}  // namespace texfft::detail
