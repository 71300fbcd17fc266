"""Solves Poisson's equation, laplacian(u) = f, in a periodic box. With CuPy or PyTorch arrays it runs on their GPU."""

from typing import Any

import numpy as np
import texfft

Array = np.ndarray[Any, Any]


def inverse_laplacian(shape: tuple[int, ...], spacing: float) -> Array:
    """-1 / |k|^2 at the bins of `rfftn`, and 0 for the mean."""
    cycles = [*(np.fft.fftfreq(n, spacing) for n in shape[:-1]), np.fft.rfftfreq(shape[-1], spacing)]
    squares = np.sum(np.square(2 * np.pi * np.array(np.meshgrid(*cycles, indexing="ij"))), axis=0)
    return np.array(-1 / np.where(squares > 0, squares, np.inf))


def largest_error(side: int) -> float:
    x, y, z = 2 * np.pi / side * np.indices((side, side, side))
    u = np.exp(np.sin(x)) * np.cos(2 * y + z)
    f = (np.cos(x) ** 2 - np.sin(x) - 5) * u
    solution = texfft.spectral_operator(f, inverse_laplacian(f.shape, 2 * np.pi / side))
    return float(abs(solution - u).max())


if __name__ == "__main__":
    for side in (8, 16, 32):
        print(f"{side}^3 points: the largest error is {largest_error(side):.1e}")
