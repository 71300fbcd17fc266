"""Finds how far an image has moved, by phase correlation. A hook whitens the cross spectrum between the transforms."""

import cupy
import numpy as np
import texfft

WHITEN = """
auto on_spectrum(auto value, texfft::Element at) {
  const auto cross = value * conjugate(at.array<texfft::Complex<float>>(0)[at.flat]);
  return cross * (1 / fmaxf(hypotf(cross.re, cross.im), at.scalar(0)));
}
"""


def shift_of(moved: cupy.ndarray, image: cupy.ndarray) -> list[int]:
    """The shift by which `numpy.roll` makes `moved` of `image`. Both hold float32."""
    peaks = texfft.spectral_operator(moved, on_spectrum=WHITEN, arrays=[texfft.rfft2(image)], scalars=[1e-20])
    place = np.unravel_index(int(peaks.argmax()), image.shape)
    return [(int(i) + n // 2) % n - n // 2 for i, n in zip(place, image.shape, strict=True)]


if __name__ == "__main__":
    scene = np.random.default_rng(1).random((480, 640), "float32")
    print(shift_of(cupy.asarray(np.roll(scene, (17, -40), (0, 1))), cupy.asarray(scene)))
