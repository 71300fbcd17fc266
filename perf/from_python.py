"""Times texfft from Python beside CuPy and PyTorch, and writes a record of suite "python"."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cupy
import cupyx.scipy.signal
import texfft
import torch
from pybench import driver
from pybench.measure import (
    Call,
    Case,
    Group,
    Label,
    case_of,
    device_ms,
    first_call,
    interleaved,
    noise,
    timing,
    verdict,
)

STREAMING_POINTS = 1 << 27
# Few enough that CUDA's queue of launches never fills, which would make the host wait for the GPU.
HOST_CALLS = 20


@dataclass(frozen=True)
class Contest:
    """A `latency` contest measures the host's time to enqueue a call, and a `streaming` one the time until it ends."""

    case: Case
    reference: torch.Tensor
    calls: dict[Label, Call]


def transform(length: int, batch: int, regime: str) -> Contest:
    tensor = torch.view_as_complex(noise(batch, length, 2))
    array = cupy.from_dlpack(tensor)
    calls: dict[Label, Call] = {
        ("texfft", "CuPy array"): lambda: texfft.fft(array),
        ("texfft", "PyTorch tensor"): lambda: texfft.fft(tensor),
        ("cufft", "cupy.fft.fft"): lambda: cupy.fft.fft(array),
        ("cufft", "torch.fft.fft"): lambda: torch.fft.fft(tensor),
    }
    return Contest(case_of("c2c", [length], batch, regime), torch.fft.fft(tensor.to(torch.complex128)), calls)


def convolution(length: int, taps: int, regime: str) -> Contest:
    tensors = noise(length), noise(taps)
    arrays = [cupy.from_dlpack(tensor) for tensor in tensors]
    calls: dict[Label, Call] = {
        ("texfft", "CuPy array"): lambda: texfft.fftconvolve(arrays[0], arrays[1], "same"),
        ("texfft", "PyTorch tensor"): lambda: texfft.fftconvolve(*tensors, "same"),
        ("cufft", "CuPy fftconvolve"): lambda: cupyx.scipy.signal.fftconvolve(*arrays, "same"),
        ("cufft", "CuPy oaconvolve"): lambda: cupyx.scipy.signal.oaconvolve(*arrays, "same"),
    }
    first, second = (torch.fft.rfft(tensor.double(), 2 * length) for tensor in tensors)
    reference = torch.fft.irfft(first * second)[(taps - 1) // 2 :][:length]
    return Contest(case_of("conv-real", [length], 1, regime) | {"filter": [taps]}, reference, calls)


JOBS: dict[str, Callable[[], Contest]] = {
    **{f"fft-2^{bits}": partial(transform, 1 << bits, STREAMING_POINTS >> bits, "streaming") for bits in (12, 16, 20)},
    "convolve": partial(convolution, 1 << 26, 257, "streaming"),
    "host-fft": partial(transform, 1 << 10, 1, "latency"),
    "host-convolve": partial(convolution, 1 << 16, 257, "latency"),
}


def host_ms(call: Call) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(HOST_CALLS):
        call()
    return (time.perf_counter() - start) * 1000 / HOST_CALLS


def measure(contest: Contest, with_rivals: bool) -> Group:
    rows = {label: first_call(call) for label, call in contest.calls.items() if with_rivals or label[0] == "texfft"}
    for label, row in rows.items():
        if "status" not in row:
            row |= verdict([contest.calls[label]()], [contest.reference])
    on_host = contest.case["regime"] == "latency"
    sample = host_ms if on_host else partial(device_ms, before=torch.cuda.synchronize)
    for label, samples in interleaved(rows, contest.calls, sample).items():
        rows[label]["ms"] = timing(samples, "host-clock", HOST_CALLS) if on_host else timing(samples, "events")
    return contest.case, rows


if __name__ == "__main__":
    arguments = driver.parser_for(__doc__, JOBS).parse_args()
    driver.run("python", arguments, (measure(JOBS[name](), not arguments.no_rivals) for name in arguments.jobs or JOBS))
