"""A host array for which the GPU has no room goes to the CPU engine, unless the GPU was asked for."""

import ctypes

import pytest
import scipy.fft
import scipy.signal
import texfft
from closeness import assert_close
from gpu_libraries import EMULATED
from programs import run_program

pytestmark = pytest.mark.skipif(texfft.gpu_count() == 0, reason="needs a GPU")

THROUGH_GPU = {"twiddles": "texture1d"}  # as a large array goes


def in_place(x):
    x = x.copy()
    return texfft.fft(x, out=x, **THROUGH_GPU)


CALLS = {
    "fft": (lambda x: texfft.fft(x, **THROUGH_GPU), scipy.fft.fft),
    "in place": (in_place, scipy.fft.fft),
    "a plan": (lambda x: texfft.Plan(x, axes=1, **THROUGH_GPU).forward(x), scipy.fft.fft),
    "fftconvolve": (lambda x: texfft.fftconvolve(x, x[:1, :9], **THROUGH_GPU), None),
    "a convolver": (lambda x: texfft.Convolver(x, x[:1, :9], **THROUGH_GPU)(x), None),
}


@pytest.mark.skipif(not EMULATED, reason="needs an emulated machine")
@pytest.mark.parametrize("name", CALLS)
def test_any_allocation_may_fail(noise, name):
    fail_allocation = ctypes.CDLL(texfft._core.__file__)._ZN6texfft8emulator15fail_allocationEi
    x, (call, reference) = noise((6, 256), "complex64"), CALLS[name]
    expected = reference(x) if reference else scipy.signal.fftconvolve(x, x[:1, :9])
    try:
        for n in (1, 2, 3, 4):
            texfft.clear_cache()
            fail_allocation(n)
            assert_close(call(x), expected)
        texfft.clear_cache()
        fail_allocation(1)
        with pytest.raises(MemoryError):
            texfft.fft(x, devices=[0])
    finally:
        fail_allocation(0)


@pytest.mark.skipif(EMULATED, reason="fills a real GPU")
def test_a_large_array_beside_a_full_gpu():
    pytest.importorskip("cupy")
    run_program("""
        import cupy
        held = []
        for bits in range(36, 19, -1):
            try:
                while True:
                    held.append(cupy.cuda.runtime.malloc(1 << bits))
            except cupy.cuda.runtime.CUDARuntimeError:
                pass
        x = np.ones((256, 4096), "complex64")
        assert np.allclose(texfft.fft(x)[:, :2], [4096, 0], atol=1e-2)
        assert np.allclose(texfft.fftconvolve(x, x[:1, :9], "valid"), 9)
    """)
