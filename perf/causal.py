"""Times texfft.torch.causal_conv beside torch.fft and cuDNN, and writes a record of suite "causal"."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import texfft
import texfft.torch
import torch
from pybench import cudnn_ext, driver, measure
from pybench.measure import Case, Group, Label, Row
from torch import Tensor

# Rounding once to bfloat16 leaves 1.7e-3. A rival that rounds more often should still get its time.
ERROR_LIMIT = 2e-2
CALLS = 5  # in a sample
REFERENCE_CHANNELS = 16  # at a time


@dataclass(frozen=True)
class Job:
    batch: int
    channels: int
    length: int
    taps: int
    works: tuple[str, ...] = ("forward", "step")

    def inputs(self) -> list[Tensor]:
        """u, k, and the output's gradient."""
        torch.manual_seed(measure.SEED)
        signal = self.batch, self.channels, self.length
        return [measure.noise(*shape).bfloat16() for shape in (signal, (self.channels, self.taps), signal)]

    def case(self) -> Case:
        case: Case = measure.case_of("conv-real", [self.length], self.batch * self.channels)
        return case | {"filter": [self.taps], "channels": self.channels, "format": "bf16"}


JOBS = {
    **{str(length): Job(65536 // length, 768, length, length) for length in (1024, 4096, 8192, 16384, 32768)},
    "131072": Job(1, 512, 131072, 131072),
    "2^20": Job(2, 32, 1 << 20, 1 << 20),
    "short": Job(8, 768, 8192, 128),
    "4-taps": Job(8, 768, 8192, 4, ("forward",)),
}
OWN, PEER = ("texfft", "causal_conv"), ("cufft", "torch.fft")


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


def verdict(results: list[Tensor], u: Tensor, k: Tensor, dy: Tensor) -> Row:
    """By the largest relative L2 error among the output and the gradients."""
    squares = u.new_zeros((len(results), 2), dtype=torch.float64)
    for first in range(0, len(k), REFERENCE_CHANNELS):
        some = ..., slice(first, first + REFERENCE_CHANNELS), slice(None)
        references = by_autograd(torch_pipeline, u[some].double(), k[some].double(), dy[some].double())
        for sums, result, exact in zip(squares, results, references, strict=False):
            sums += torch.stack([(result[some] - exact).square().sum(), exact.square().sum()])
    distance = float((squares[:, 0] / squares[:, 1]).max().sqrt())
    return measure.judged(distance, ERROR_LIMIT, sum(x.numel() for x in results))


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
    return [measure.device_ms(calls) / CALLS for _ in range(measure.SAMPLES)]


@dataclass(frozen=True)
class Entry:
    """One contender at one job. `library` is cuDNN's path."""

    job: Job
    label: Label
    library: str

    def convolve(self) -> cudnn_ext.Convolve:
        if self.label in (OWN, PEER):
            return partial(by_autograd, texfft.torch.causal_conv if self.label == OWN else torch_pipeline)
        return getattr(cudnn_ext.Cudnn(self.library), self.label[1].removeprefix("cuDNN "))

    def prepare(self) -> dict[str, Row]:
        """The first forward pass and the first step, which compile."""
        u, k, dy = self.job.inputs()
        return {
            work: measure.first_call(partial(self.convolve(), u, k, dy if work == "step" else None))
            for work in self.job.works
        }

    def time(self, work: str) -> Row:
        u, k, dy = self.job.inputs()
        reverses = self.label == ("cudnn", "cuDNN direct")
        call = partial(self.convolve(), u, k.flip(1) if reverses else k, dy if work == "step" else None)
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            results = call()
        samples = samples_of(graph.replay)
        row = verdict([x.flip(1) if reverses and x.ndim == 2 else x for x in results], u, k, dy)
        if row["status"] == "ok":
            row["ms"] = measure.timing(samples, "graph", CALLS)
            row["eager_ms"] = measure.timing(samples_of(call), "events", CALLS)
            row["peak_bytes"] = peak_bytes(call)
        return row


def tidily(function: Callable[..., Row], *arguments: object) -> Row:
    """Leaves the GPU's memory to the other processes."""
    result = function(*arguments)
    torch.cuda.empty_cache()
    return result


def labels_of(job: Job, with_rivals: bool, with_cudnn: bool) -> list[Label]:
    cudnn = [("cudnn", f"cuDNN {variant}") for variant in cudnn_ext.variants(job.length, job.taps) if with_cudnn]
    return [OWN, PEER, *cudnn] if with_rivals else [OWN]


def groups(names: Iterable[str], with_rivals: bool, library: str) -> Iterator[Group]:
    """cuDNN compiles for up to a minute, so each of its entries has a process. All compile before any is timed."""
    with_cudnn = with_rivals and cudnn_ext.loads(library)
    jobs = {name: JOBS[name] for name in names}
    entries = [Entry(job, label, library) for job in jobs.values() for label in labels_of(job, with_rivals, with_cudnn)]
    with ExitStack() as stack:
        shared = {label: stack.enter_context(measure.new_process()) for label in (OWN, PEER)}
        processes = {entry: shared.get(entry.label) or stack.enter_context(measure.new_process()) for entry in entries}
        preparing = {entry: process.submit(tidily, entry.prepare) for entry, process in processes.items()}
        wait(preparing.values())

        def row_of(entry: Entry, work: str) -> Row:
            row = preparing[entry].result()[work]
            return row if "status" in row else row | processes[entry].submit(tidily, entry.time, work).result()

        for name, job in jobs.items():
            for work in job.works:
                rows = {
                    entry.label: measure.attempt(partial(row_of, entry, work)) for entry in entries if entry.job == job
                }
                yield {"name": f"{work}-{name}"} | job.case(), rows
        for process in set(processes.values()):  # each takes a second to end, and the record should not wait for that
            process.shutdown(wait=False)


if __name__ == "__main__":
    parser = driver.parser_for(__doc__, JOBS)
    parser.add_argument("--cudnn", default="libcudnn_ext.so.9", help="the library's path or name; default: %(default)s")
    arguments = parser.parse_args()
    measured = groups(arguments.jobs or JOBS, not arguments.no_rivals, arguments.cudnn)
    driver.run("causal", arguments, measured, rivals_may_fail=True)
