"""Times calls on shapes that a process has not seen, beside PyTorch, and writes a record of suite "first-call"."""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import texfft
import torch
from from_python import SEED, awaited, case_of, new_record, noise, timing, verdict, write_record
from texfft._benchmarks import harness

CLIP_LENGTHS = [20000 + 731 * i for i in range(10)]
FRAME = 1024
HOP = 256
TAPS = 257


@dataclass(frozen=True)
class Job:
    """`arguments` makes a call's tensors from a clip. PyTorch's call, `peer`, on them in double is the reference."""

    case: dict[str, Any]
    arguments: Callable[[torch.Tensor], list[torch.Tensor]]
    own: Callable[..., torch.Tensor]
    peer: Callable[..., torch.Tensor]


def torch_convolve(signal: torch.Tensor, taps: torch.Tensor) -> torch.Tensor:
    """Padding to a power of two lets clips of many lengths share cuFFT's plans."""
    length = len(signal) + len(taps) - 1
    padded = 1 << (length - 1).bit_length()
    return torch.fft.irfft(torch.fft.rfft(signal, padded) * torch.fft.rfft(taps, padded), padded)[:length]


JOBS = {
    "new-length": Job(case_of("r2c", CLIP_LENGTHS[-1], 1, "latency"), lambda clip: [clip], texfft.rfft, torch.fft.rfft),
    "new-frame-count": Job(
        case_of("r2c", FRAME, 1 + (CLIP_LENGTHS[-1] - FRAME) // HOP, "latency"),
        lambda clip: [clip.unfold(0, FRAME, HOP)],
        texfft.rfft,
        torch.fft.rfft,
    ),
    "new-signal-length": Job(
        case_of("conv-real", CLIP_LENGTHS[-1], 1, "latency") | {"filter": [TAPS]},
        lambda clip: [clip, noise(TAPS)],
        texfft.fftconvolve,
        torch_convolve,
    ),
}
VARIANTS = {"texfft": "PyTorch tensor", "cufft": "torch.fft"}


def measure(name: str, contender: str) -> dict[str, Any]:
    """A row's outcome. The references come last, since computing one would warm cuFFT up."""
    job = JOBS[name]
    call = job.own if contender == "texfft" else job.peer
    torch.manual_seed(SEED)
    inputs = [job.arguments(noise(length)) for length in CLIP_LENGTHS]
    outcomes = [awaited(partial(call, *tensors)) for tensors in inputs]
    first, *samples = (ms for _, ms in outcomes)
    references = [job.peer(*(tensor.double() for tensor in tensors)) for tensors in inputs]
    row: dict[str, Any] = verdict([result for result, _ in outcomes], references)
    row["plan"] = {"ms": first, "threads": 1}
    if row["status"] == "ok":
        row["ms"] = timing(samples, "host-clock", 1) | {"sum": sum(samples), "largest": max(samples)}
    return row


def measure_afresh(name: str, contender: str) -> dict[str, Any]:
    """In a new process, whose caches of texfft's kernels and of the driver's are empty."""
    with tempfile.TemporaryDirectory() as caches:
        os.environ.update(TEXFFT_CACHE_DIR=f"{caches}/texfft", CUDA_CACHE_PATH=f"{caches}/driver")
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(measure, name, contender).result()


def show(row: dict[str, Any]) -> None:
    outcome = row.get("reason") or "then median {median:.3g}, largest {largest:.3g}, sum {sum:.3g}".format(**row["ms"])
    print(f"{row['case']['name']:18} {row['contender']:7} ms: first {row['plan']['ms']:.0f}, {outcome}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, help="default: results/GPU/first-call.json")
    path = parser.parse_args().output

    start = time.perf_counter()
    record = new_record("first-call")
    path = path or Path("results", harness().gpu_slug(record["run"]["gpu"]), "first-call.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    for group, (name, job) in enumerate(JOBS.items()):
        for contender, variant in VARIANTS.items():
            row = {"group": group, "case": {"name": name} | job.case, "contender": contender, "variant": variant}
            record["rows"].append(row | measure_afresh(name, contender))
            show(record["rows"][-1])
    record["run"] |= {"kernel_cache": "cold", "complete": True, "seconds": time.perf_counter() - start}
    write_record(record, path)
    print(f"Wrote {path}.")
    if any(row["status"] != "ok" for row in record["rows"]):
        sys.exit("some results are wrong")


if __name__ == "__main__":
    main()
