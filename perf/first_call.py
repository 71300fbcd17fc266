"""Times calls on shapes that a process has not seen, beside PyTorch, and writes a record of suite "first-call"."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import texfft
import torch
from pybench import driver
from pybench.measure import SEED, Case, Group, Row, attempt, awaited, case_of, new_process, noise, timing, verdict

CLIP_LENGTHS = [20000 + 731 * i for i in range(10)]
FRAME = 1024
HOP = 256
TAPS = 257


@dataclass(frozen=True)
class Job:
    """`arguments` makes a call's tensors from a clip. PyTorch's call, `peer`, on them in double is the reference."""

    case: Case
    arguments: Callable[[torch.Tensor], list[torch.Tensor]]
    own: Callable[..., torch.Tensor]
    peer: Callable[..., torch.Tensor]


def torch_convolve(signal: torch.Tensor, taps: torch.Tensor) -> torch.Tensor:
    """Padding to a power of two lets clips of many lengths share cuFFT's plans."""
    length = len(signal) + len(taps) - 1
    padded = 1 << (length - 1).bit_length()
    return torch.fft.irfft(torch.fft.rfft(signal, padded) * torch.fft.rfft(taps, padded), padded)[:length]


JOBS = {
    "new-length": Job(
        case_of("r2c", CLIP_LENGTHS[-1:], 1, "latency"), lambda clip: [clip], texfft.rfft, torch.fft.rfft
    ),
    "new-frame-count": Job(
        case_of("r2c", [FRAME], 1 + (CLIP_LENGTHS[-1] - FRAME) // HOP, "latency"),
        lambda clip: [clip.unfold(0, FRAME, HOP)],
        texfft.rfft,
        torch.fft.rfft,
    ),
    "new-signal-length": Job(
        case_of("conv-real", CLIP_LENGTHS[-1:], 1, "latency") | {"filter": [TAPS]},
        lambda clip: [clip, noise(TAPS)],
        texfft.fftconvolve,
        torch_convolve,
    ),
}
OWN, PEER = ("texfft", "PyTorch tensor"), ("cufft", "torch.fft")


def measure(name: str, contender: str) -> Row:
    """A row's outcome. The references come last, since computing one would warm cuFFT up."""
    job = JOBS[name]
    call = job.own if contender == "texfft" else job.peer
    torch.manual_seed(SEED)
    inputs = [job.arguments(noise(length)) for length in CLIP_LENGTHS]
    outcomes = [awaited(partial(call, *tensors)) for tensors in inputs]
    first, *samples = (ms for _, ms in outcomes)
    references = [job.peer(*(tensor.double() for tensor in tensors)) for tensors in inputs]
    row = verdict([result for result, _ in outcomes], references)
    row["plan"] = {"ms": first, "threads": 1}
    if row["status"] == "ok":
        row["ms"] = timing(samples, "host-clock") | {"sum": sum(samples), "largest": max(samples)}
    return row


def measure_afresh(name: str, contender: str) -> Row:
    """In a new process, whose caches of texfft's kernels and of the driver's are empty."""
    with tempfile.TemporaryDirectory() as caches:
        os.environ.update(TEXFFT_CACHE_DIR=f"{caches}/texfft", CUDA_CACHE_PATH=f"{caches}/driver")
        with new_process() as process:
            return attempt(process.submit(measure, name, contender).result)


def groups(names: Iterable[str], with_rivals: bool) -> Iterator[Group]:
    labels = [OWN, PEER] if with_rivals else [OWN]
    for name in names:
        yield {"name": name} | JOBS[name].case, {label: measure_afresh(name, label[0]) for label in labels}


if __name__ == "__main__":
    arguments = driver.parser_for(__doc__, JOBS).parse_args()
    driver.run("first-call", arguments, groups(arguments.jobs or JOBS, not arguments.no_rivals), kernel_cache="cold")
