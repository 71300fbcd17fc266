"""Seeded random calls on views of GPU arrays, against SciPy. Threads compile their kernels side by side."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import texfft
from gpu_libraries import EMULATED, CuPy

pytestmark = pytest.mark.skipif(texfft.gpu_count() == 0, reason="needs a GPU")

# For each library and test. A core compiles about three kernels a second.
THREADS = min(len(os.sched_getaffinity(0)), 16)
PROBLEMS = 2 if EMULATED else 6 * THREADS
EXTENTS = [1, 2, 3, 5, 8, 12, 16, 30, 37, 64]
LONG_EXTENTS = EXTENTS if EMULATED else [*EXTENTS, 100, 441, 1009, 1024, 4096, 6000]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def random_view(gpu, rng, shape, dtype):
    """The same sliced and transposed view of a NumPy array and of its copy on the GPU."""
    steps = rng.choice([1, 1, 2, -1] if isinstance(gpu, CuPy) else [1, 1, 2], len(shape)).tolist()
    room = [extent * abs(step) + 1 for extent, step in zip(shape, steps, strict=True)]
    whole = rng.uniform(-1, 1, room) + (1j * rng.uniform(-1, 1, room) if "complex" in dtype else 0)
    whole = (whole * 100).astype(dtype)
    cut = tuple(slice(1, None, step) if step > 0 else slice(None, 0, step) for step in steps)
    if len(shape) == 2 and rng.random() < 0.5:
        return whole[cut], gpu.put(whole.T.copy()).T[cut]
    return whole[cut], gpu.put(whole)[cut]


def random_shape(rng, rank):
    shape = rng.choice(EXTENTS, rank)
    shape[rng.integers(rank)] = pick(rng, LONG_EXTENTS if rank < 3 else EXTENTS)
    return shape.tolist()


def random_transform(gpu, rng):
    name = pick(rng, ["fftn", "ifftn", "rfftn", "irfftn"])
    dtype = pick(rng, ["float32", "float64", "int16"] + ([] if name == "rfftn" else ["complex64", "complex128"] * 2))
    shape = random_shape(rng, rng.integers(1, 4))
    axes = rng.permutation(len(shape))[: rng.integers(1, 3)].tolist()
    lengths = [max(2, shape[axis] + pick(rng, [0, 0, -1, 3])) for axis in axes]
    keywords = {"s": lengths, "axes": axes, "norm": pick(rng, ["backward", "ortho", "forward"])}
    x, array = random_view(gpu, rng, shape, dtype)
    return getattr(texfft, name)(array, **keywords), getattr(scipy.fft, name)(x, **keywords), 0


def random_convolution(gpu, rng):
    name, mode = pick(rng, ["fftconvolve", "correlate"]), pick(rng, ["full", "same", "valid"])
    dtype = pick(rng, ["float32", "float64", "complex64", "complex128"])
    shape = random_shape(rng, rng.integers(1, 3))
    x, array = random_view(gpu, rng, shape, dtype)
    taps, kernel = random_view(gpu, rng, [int(rng.integers(1, min(extent, 40) + 1)) for extent in shape], dtype)
    wide = np.result_type(dtype, "float64")
    expected = getattr(scipy.signal, name)(x.astype(wide), taps.astype(wide), mode).astype(dtype)
    # A few outputs may cancel, and the error still follows the size of the operands.
    return getattr(texfft, name)(array, kernel, mode), expected, np.abs(x).max() * np.linalg.norm(taps)


@pytest.mark.parametrize("problem", [random_transform, random_convolution])
def test_random_problems(gpu, problem):
    def solve(seed):
        with gpu.stream():
            result, expected, least_norm = problem(gpu, np.random.default_rng([seed, isinstance(gpu, CuPy)]))
            result = gpu.get(result)
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype), f"seed {seed}"
        limit = 2e-6 if result.real.dtype == np.float32 else 4e-15
        assert np.linalg.norm(result - expected) <= limit * max(np.linalg.norm(expected), least_norm), f"seed {seed}"

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(solve, range(PROBLEMS)))
