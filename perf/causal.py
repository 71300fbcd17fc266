"""Times texfft.torch.causal_conv beside torch.fft and cuDNN, and writes a record of suite "causal"."""

import argparse
import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cudnn_ext
import texfft
import texfft.torch
import torch
from from_python import SAMPLES, SEED, awaited, case_of, device_ms, new_record, noise, timing, write_record
from texfft._benchmarks import harness
from torch import Tensor

# Rounding once to bfloat16 leaves 1.7e-3. A rival that rounds more often should still get its time.
ERROR_LIMIT = 2e-2
CALLS = 5  # in a sample
REFERENCE_CHANNELS = 16  # at a time

Row = dict[str, Any]


@dataclass(frozen=True)
class Job:
    name: str
    batch: int
    channels: int
    length: int
    taps: int

    def inputs(self) -> list[Tensor]:
        """u, k, and the output's gradient."""
        torch.manual_seed(SEED)
        signal = self.batch, self.channels, self.length
        return [noise(*shape).bfloat16() for shape in (signal, (self.channels, self.taps), signal)]

    def case(self, work: str) -> Row:
        case = case_of("conv-real", self.length, self.batch * self.channels, "streaming")
        return {
            "name": f"{work}-{self.name}",
            **case,
            "filter": [self.taps],
            "channels": self.channels,
            "format": "bf16",
        }


JOBS = [
    *(Job(str(length), 65536 // length, 768, length, length) for length in (1024, 4096, 8192, 16384, 32768)),
    Job("131072", 1, 512, 131072, 131072),
    Job("2^20", 2, 32, 1 << 20, 1 << 20),
    Job("short", 8, 768, 8192, 128),
]
VARIANT_PREFIXES = {"cudnn": "cuDNN "}
WORKS = ("forward", "step")


def torch_pipeline(u: Tensor, k: Tensor) -> Tensor:
    working = torch.promote_types(u.dtype, torch.float32)
    n = texfft.next_fast_len(u.shape[2] + k.shape[1] - 1, real=True)
    product = torch.fft.rfft(u.to(working), n) * torch.fft.rfft(k.to(working), n)
    return torch.fft.irfft(product, n)[..., : u.shape[2]].to(u.dtype)


def by_autograd(forward: Callable[[Tensor, Tensor], Tensor], u: Tensor, k: Tensor, dy: Tensor | None) -> list[Tensor]:
    if dy is None:
        return [forward(u, k)]
    u, k = u.detach().requires_grad_(), k.detach().requires_grad_()
    y = forward(u, k)
    return [y.detach(), *torch.autograd.grad(y, (u, k), dy)]


def error_of(results: list[Tensor], u: Tensor, k: Tensor, dy: Tensor) -> Row:
    """The largest relative L2 error among the output and the gradients."""
    squares = u.new_zeros((len(results), 2), dtype=torch.float64)
    for first in range(0, len(k), REFERENCE_CHANNELS):
        some = ..., slice(first, first + REFERENCE_CHANNELS), slice(None)
        references = by_autograd(torch_pipeline, u[some].double(), k[some].double(), dy[some].double())
        for sums, result, exact in zip(squares, results, references, strict=False):
            sums += torch.stack([(result[some] - exact).square().sum(), exact.square().sum()])
    distance = float((squares[:, 0] / squares[:, 1]).max().sqrt())
    return {"l2": distance, "limit": ERROR_LIMIT, "reference": "cufft-f64", "scalars": sum(x.numel() for x in results)}


def peak_bytes(call: Callable[[], object]) -> int:
    """The most that a call holds at once beyond its inputs, so with its results."""
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    call()
    return int(torch.cuda.max_memory_allocated() - before)


def samples_of(call: Callable[[], object]) -> list[float]:
    def calls() -> None:
        for _ in range(CALLS):
            call()

    calls()
    return [device_ms(calls) / CALLS for _ in range(SAMPLES)]


@dataclass(frozen=True)
class Entry:
    """One contender at one job. `library` is cuDNN's path."""

    job: Job
    contender: str
    variant: str
    library: str

    def convolve(self) -> cudnn_ext.Convolve:
        if self.contender == "cudnn":
            return getattr(cudnn_ext.Cudnn(self.library), self.variant)
        return partial(by_autograd, texfft.torch.causal_conv if self.contender == "texfft" else torch_pipeline)

    def prepare(self) -> list[float]:
        """The milliseconds of the first forward pass and of the first step, which compile."""
        u, k, dy = self.job.inputs()
        return [awaited(partial(self.convolve(), u, k, gradient))[1] for gradient in (None, dy)]

    def measure(self, work: str) -> Row:
        u, k, dy = self.job.inputs()
        reverses = self.variant == "direct"
        call = partial(self.convolve(), u, k.flip(1) if reverses else k, dy if work == "step" else None)
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            results = call()
        samples = samples_of(graph.replay)
        error = error_of([x.flip(1) if reverses and x.ndim == 2 else x for x in results], u, k, dy)
        if not error["l2"] <= ERROR_LIMIT:
            return {"status": "wrong", "reason": f"its error is {error['l2']}"}
        times = {"ms": timing(samples, "graph", CALLS), "eager_ms": timing(samples_of(call), "events", CALLS)}
        return {"status": "ok", "error": error, **times, "peak_bytes": peak_bytes(call)}


def tidily(function: Callable[..., Any], *arguments: object) -> Any:
    """Leaves the GPU's memory to the other processes."""
    result = function(*arguments)
    torch.cuda.empty_cache()
    return result


def entries_of(job: Job, library: str, with_cudnn: bool) -> list[Entry]:
    rivals = [("cudnn", variant) for variant in cudnn_ext.variants(job.length, job.taps) if with_cudnn]
    return [Entry(job, *names, library) for names in (("texfft", "causal_conv"), ("cufft", "torch.fft"), *rivals)]


def show(row: Row) -> None:
    outcome = row.get("reason") or (
        f"{row['ms']['median']:7.3f} ms, eager {row['eager_ms']['median']:7.3f} ms, "
        f"peak {row['peak_bytes'] >> 20:5} MiB, error {row['error']['l2']:.1e}"
    )
    print(f"{row['case']['name']:15} {row['contender']:7} {row['variant']:14} {outcome}", flush=True)


def measure_all(entries: list[Entry]) -> list[Row]:
    """cuDNN compiles for up to a minute, so each of its entries has a process. All compile before any is timed."""
    with ExitStack() as stack:

        def new_process() -> ProcessPoolExecutor:
            return stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))

        shared = {contender: new_process() for contender in ("texfft", "cufft")}
        processes = {entry: shared.get(entry.contender) or new_process() for entry in entries}
        preparing = {entry: process.submit(tidily, entry.prepare) for entry, process in processes.items()}
        wait(preparing.values())
        rows = []
        for entry, process in processes.items():
            for i, work in enumerate(WORKS):
                row: Row = {"group": len(WORKS) * JOBS.index(entry.job) + i, "case": entry.job.case(work)}
                row |= {
                    "contender": entry.contender,
                    "variant": VARIANT_PREFIXES.get(entry.contender, "") + entry.variant,
                }
                try:
                    row["plan"] = {"ms": preparing[entry].result()[i], "threads": 1}
                    row |= process.submit(tidily, entry.measure, work).result()
                except RuntimeError as error:
                    row |= {"status": "failed", "reason": repr(error)}
                show(row)
                rows.append(row)
    return sorted(rows, key=lambda row: int(row["group"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "-o", "--output", type=Path, help="default: results/GPU/causal.json, or bench-causal.json with --jobs"
    )
    parser.add_argument("--cudnn", default="libcudnn_ext.so.9", help="the library's path or name; default: %(default)s")
    parser.add_argument("--jobs", nargs="+", choices=[job.name for job in JOBS], help="default: all")
    arguments = parser.parse_args()

    start = time.perf_counter()
    record = new_record("causal")
    whole = Path("results", harness().gpu_slug(record["run"]["gpu"]), "causal.json")
    path = arguments.output or (Path("bench-causal.json") if arguments.jobs else whole)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with_cudnn = bool(cudnn_ext.Cudnn(arguments.cudnn))
    except OSError as error:
        with_cudnn = False
        print(f"cuDNN is left out: {error}", flush=True)
    jobs = [job for job in JOBS if job.name in (arguments.jobs or [job.name])]
    record["rows"] = measure_all([entry for job in jobs for entry in entries_of(job, arguments.cudnn, with_cudnn)])
    record["run"] |= {"complete": True, "seconds": time.perf_counter() - start}
    write_record(record, path)
    print(f"Wrote {path}.")
    if any(row["status"] != "ok" for row in record["rows"] if row["contender"] == "texfft"):
        sys.exit("some of texfft's results are wrong or missing")


if __name__ == "__main__":
    main()
