"""Times texfft from Python beside CuPy and PyTorch, and writes a record of suite "python"."""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cupy
import cupyx.scipy.signal
import texfft
import torch
from texfft._benchmarks import harness

SEED = 1
SAMPLES = 11
ERROR_LIMIT = 4e-6
STREAMING_POINTS = 1 << 27
# Few enough that CUDA's queue of launches never fills, which would make the host wait for the GPU.
HOST_CALLS = 20

Call = Callable[[], Any]


@dataclass(frozen=True)
class Contest:
    """A `latency` contest measures the host's time to enqueue a call, and a `streaming` one the time until it ends."""

    case: dict[str, Any]
    reference: torch.Tensor
    calls: dict[tuple[str, str], Call]  # by contender and variant


def noise(*shape: int) -> torch.Tensor:
    return torch.rand(shape, device="cuda") - 0.5


def case_of(op: str, length: int, batch: int, regime: str) -> dict[str, Any]:
    case = {"op": op, "precision": "f32", "shape": [length], "batch": batch}
    return case | {"placement": "out-of-place", "regime": regime}


def transform(length: int, batch: int, regime: str) -> Contest:
    tensor = torch.view_as_complex(noise(batch, length, 2))
    array = cupy.from_dlpack(tensor)
    calls: dict[tuple[str, str], Call] = {
        ("texfft", "CuPy array"): lambda: texfft.fft(array),
        ("texfft", "PyTorch tensor"): lambda: texfft.fft(tensor),
        ("cufft", "cupy.fft.fft"): lambda: cupy.fft.fft(array),
        ("cufft", "torch.fft.fft"): lambda: torch.fft.fft(tensor),
    }
    return Contest(case_of("c2c", length, batch, regime), torch.fft.fft(tensor.to(torch.complex128)), calls)


def convolution(length: int, taps: int, regime: str) -> Contest:
    tensors = noise(length), noise(taps)
    arrays = [cupy.from_dlpack(tensor) for tensor in tensors]
    calls: dict[tuple[str, str], Call] = {
        ("texfft", "CuPy array"): lambda: texfft.fftconvolve(arrays[0], arrays[1], "same"),
        ("texfft", "PyTorch tensor"): lambda: texfft.fftconvolve(*tensors, "same"),
        ("cufft", "CuPy fftconvolve"): lambda: cupyx.scipy.signal.fftconvolve(*arrays, "same"),
        ("cufft", "CuPy oaconvolve"): lambda: cupyx.scipy.signal.oaconvolve(*arrays, "same"),
    }
    first, second = (torch.fft.rfft(tensor.double(), 2 * length) for tensor in tensors)
    reference = torch.fft.irfft(first * second)[(taps - 1) // 2 :][:length]
    return Contest(case_of("conv-real", length, 1, regime) | {"filter": [taps]}, reference, calls)


def contests() -> Iterator[Contest]:
    for length in (1 << 12, 1 << 16, 1 << 20):
        yield transform(length, STREAMING_POINTS // length, "streaming")
    yield convolution(1 << 26, 257, "streaming")
    yield transform(1 << 10, 1, "latency")
    yield convolution(1 << 16, 257, "latency")


def device_ms(call: Call) -> float:
    """The GPU starts idle, so the time includes all that Python does before the launch."""
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def host_ms(call: Call) -> float:
    start = time.perf_counter()
    for _ in range(HOST_CALLS):
        call()
    return (time.perf_counter() - start) * 1000 / HOST_CALLS


def verdict(results: Sequence[Any], references: Sequence[torch.Tensor], limit: float = ERROR_LIMIT) -> dict[str, Any]:
    """A row's status, and the largest error among its results."""
    pairs = zip(results, references, strict=True)
    distances = [torch.linalg.vector_norm(torch.from_dlpack(result) - exact) / exact.norm() for result, exact in pairs]
    distance = float(torch.stack(distances).max())  # NaN if any is
    scalars = sum(exact.numel() * (2 if exact.is_complex() else 1) for exact in references)
    error = {"l2": distance, "limit": limit, "reference": "cufft-f64", "scalars": scalars}
    if distance <= limit:
        return {"status": "ok", "error": error}
    return {"status": "wrong", "reason": f"its error is {distance}"}


def awaited(call: Call) -> tuple[Any, float]:
    """A call's result, and the host's milliseconds until the GPU has finished it."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    result = call()
    torch.cuda.synchronize()
    return result, (time.perf_counter() - start) * 1000


def first_call(call: Call, reference: torch.Tensor) -> dict[str, Any]:
    """A row's plan time, error and status."""
    result, ms = awaited(call)
    return verdict([result], [reference]) | {"plan": {"ms": ms, "threads": 1}}


def timing(samples: list[float], method: str, calls: int) -> dict[str, Any]:
    q1, median, q3 = statistics.quantiles(samples, method="inclusive")
    return {"median": median, "q1": q1, "q3": q3, "method": method, "calls": calls, "samples": samples}


def new_record(suite: str) -> dict[str, Any]:
    text = harness().empty_record(suite, ["python", *sys.argv], torch.cuda.current_device(), SEED)
    record: dict[str, Any] = json.loads(text)
    record["run"] |= {"cupy": cupy.__version__, "torch": torch.__version__}
    return record


def write_record(record: dict[str, Any], path: Path) -> None:
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    draft.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
    draft.replace(path)


def measure(group: int, contest: Contest) -> list[dict[str, Any]]:
    on_host = contest.case["regime"] == "latency"
    rows = [
        {"group": group, "case": contest.case, "contender": contender, "variant": variant}
        | first_call(call, contest.reference)
        for (contender, variant), call in contest.calls.items()
    ]
    samples: list[list[float]] = [[] for _ in rows]
    for _ in range(1 + SAMPLES):
        for taken, call in zip(samples, contest.calls.values(), strict=True):
            torch.cuda.synchronize()
            taken.append(host_ms(call) if on_host else device_ms(call))
    for row, (_warm_up, *taken) in zip(rows, samples, strict=True):
        if row["status"] == "ok":
            row["ms"] = timing(taken, "host-clock", HOST_CALLS) if on_host else timing(taken, "events", 1)
    return rows


def show(rows: list[dict[str, Any]]) -> None:
    case = rows[0]["case"]
    print(f"{case['op']} {case['shape'][0]} x{case['batch']}, {'host time' if case['regime'] == 'latency' else 'time'}")
    for row in rows:
        outcome = f"{row['ms']['median']:8.4f} ms  error {row['error']['l2']:.1e}" if "ms" in row else row["reason"]
        print(f"  {row['contender']:7} {row['variant']:17} {outcome}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("bench-python.json"), help="default: %(default)s")
    path = parser.parse_args().output
    path.parent.mkdir(parents=True, exist_ok=True)

    start = time.perf_counter()
    torch.manual_seed(SEED)
    record = new_record("python")

    def save(complete: bool) -> None:
        record["run"] |= {"complete": complete, "seconds": time.perf_counter() - start}
        write_record(record, path)

    for group, contest in enumerate(contests()):
        rows = measure(group, contest)
        record["rows"] += rows
        show(rows)
        save(complete=False)
    save(complete=True)
    if any(row["status"] != "ok" for row in record["rows"]):
        sys.exit("some results are wrong")


if __name__ == "__main__":
    main()
