"""Ten times the benchmarks' sizes, with little more memory than a call's input, its output and one array between."""

import numpy as np
import pytest
import texfft
from gpu_libraries import EMULATED

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(EMULATED or not torch.cuda.is_available(), reason="needs a real GPU")

INPUT_BYTES, CAP_BYTES = 10 << 30, 34 << 30


@pytest.fixture(autouse=True)
def cap():
    free, total = torch.cuda.mem_get_info()
    if free < CAP_BYTES:
        pytest.skip("needs 34 GiB on the GPU")
    torch.cuda.set_per_process_memory_fraction(CAP_BYTES / total)
    torch.manual_seed(1)
    yield
    texfft.clear_cache()
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1.0)


def batch_of(shape, dtype):
    return torch.randn((INPUT_BYTES // (np.prod(shape) * dtype.itemsize), *shape), dtype=dtype, device="cuda")


def filtered(x):
    return np.fft.fftshift(abs(np.fft.ifft2(np.fft.fft2(x) * x)) ** 2, -1)


TAPS = np.linspace(-1, 1, 257, dtype="float32")[None]
CASES = {
    "a block": ((1024,), torch.complex64, texfft.fft),
    "a cluster": ((48000,), torch.complex64, texfft.fft),
    "a trailing pass": ((1 << 19,), torch.complex64, texfft.ifft),
    "Rader": ((1009,), torch.float32, texfft.rfft),
    "Bluestein": ((100003,), torch.complex64, texfft.fft),
    "real planes": ((1080, 961), torch.complex64, texfft.irfft2),
    "doubles": ((61, 72, 80), torch.float64, lambda x: texfft.rfftn(x, axes=(1, 2, 3))),
    "cosines": ((512, 512), torch.float32, lambda x: texfft.dctn(x, axes=(1, 2))),
    "convolution": ((1 << 20,), torch.float32, lambda x: texfft.fftconvolve(x, TAPS, "same", axes=1)),
    "STFT": ((160000,), torch.float32, lambda x: texfft.stft(x, 400, 160, power=2)),
    "Welch": ((1 << 20,), torch.float32, lambda x: texfft.welch(x, nperseg=4096)[1]),
    "a whole program": ((640, 368), torch.complex64, texfft.fuse(filtered)),
}


@pytest.mark.parametrize("name", CASES)
def test_a_large_batch_agrees_with_the_cpu_engine(name):
    shape, dtype, function = CASES[name]
    x = batch_of(shape, dtype)
    result = function(x)
    for row in (0, len(x) // 3, len(x) - 1):
        expected = function(x[row : row + 1].to("cpu", torch.promote_types(dtype, torch.float64)))[0]
        assert (result[row].cpu() - expected).norm() < (1e-14 if dtype == torch.float64 else 2e-6) * expected.norm()


@pytest.mark.parametrize("n", [1 << 30, 500_000_000])
def test_the_longest_transforms_agree_with_direct_sums(n):
    x = torch.randn(n, dtype=torch.complex64, device="cuda")
    spectrum, piece = texfft.fft(x), 1 << 25
    for k in (0, 1, 377_777_777, n - 1):
        total = 0
        for first in range(0, n, piece):
            turns = (torch.arange(first, min(first + piece, n), device="cuda") * k % n).double() / n
            total += (x[first : first + piece] * torch.exp(-2j * np.pi * turns)).sum()
        assert abs(spectrum[k] - total) < 2e-6 * n**0.5
