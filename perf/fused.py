"""Times whole jobs around a transform beside PyTorch and CuPy, and writes a record of suite "fused"."""

import argparse
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import cupy
import torch
from from_python import SAMPLES, SEED, Call, awaited, new_record, timing, verdict, write_record
from fused_jobs import CALLBACKS, JOBS, Job
from texfft._benchmarks import harness
from texfft._cache import CACHE

OWN = ("texfft", "PyTorch tensor")
# Two milliseconds or so, in which the host enqueues the call.
HEAD_START_CYCLES = 4_000_000


@cache
def other_data() -> torch.Tensor:
    """Several times the size of any GPU's L2 cache."""
    return torch.empty(1 << 26, device="cuda")


def device_ms(call: Call) -> float:
    """From a cache full of other data. The host's overhead counts only after a point at which the call waits."""
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    torch.cuda._sleep(HEAD_START_CYCLES)
    other_data().fill_(1)
    start.record()
    call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def first_call(call: Call, threads: int = 1) -> dict[str, Any]:
    """A row's plan time, or why it failed."""
    try:
        return {"plan": {"ms": awaited(call)[1], "threads": threads}}
    except Exception as error:  # each library has errors of its own, and one failure should not cost the other rows
        return {"status": "failed", "reason": f"{type(error).__name__}: {error}"}


def measure(job: Job, rows: dict[tuple[str, str], dict[str, Any]]) -> None:
    """Completes the rows, which are by contender and variant, with their errors and times."""
    calls, reference = job.rivals | {OWN: job.own}, job.reference()
    for key, row in rows.items():
        if "status" not in row:
            result = torch.from_dlpack(calls[key]()).to(reference.dtype)
            row |= verdict([result], [reference], job.limit if key == OWN else job.rivals_limit)
            row |= {"schedule": CACHE.latest().describe()} if key == OWN else {}
    samples: dict[tuple[str, str], list[float]] = {key: [] for key, row in rows.items() if row["status"] == "ok"}
    for _ in range(1 + SAMPLES):
        for key, taken in samples.items():
            taken.append(device_ms(calls[key]))
    for key, (_warm_up, *taken) in samples.items():
        rows[key]["ms"] = timing(taken, "events", 1)
    cupy.get_default_memory_pool().free_all_blocks()


def show(row: dict[str, Any]) -> None:
    outcome = row.get("reason") or f"{row['ms']['median']:7.3f} ms  error {row['error']['l2']:.1e}"
    print(f"{row['case']['name']:16} {row['contender']:7} {row['variant']:28} {outcome}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=JOBS, metavar="NAME", help=f"of {', '.join(JOBS)}")
    parser.add_argument("--no-rivals", action="store_true", help="time texfft alone")
    parser.add_argument(
        "-o", "--output", type=Path, help="default: results/GPU/fused.json, or bench-fused.json for a part of the suite"
    )
    arguments = parser.parse_args()

    start = time.perf_counter()
    torch.manual_seed(SEED)
    record = new_record("fused")
    whole = Path("results", harness().gpu_slug(record["run"]["gpu"]), "fused.json")
    path = arguments.output or (Path("bench-fused.json") if arguments.only or arguments.no_rivals else whole)
    path.parent.mkdir(parents=True, exist_ok=True)
    jobs = {name: JOBS[name]() for name in arguments.only or JOBS}

    # All is compiled before anything is timed. PyTorch and CuPy keep what they plan for the thread that asks.
    calls = {(name, OWN): job.own for name, job in jobs.items()}
    if not arguments.no_rivals:
        calls |= {(name, key): call for name, job in jobs.items() for key, call in job.rivals.items()}
    threads = os.cpu_count() or 1
    with ThreadPoolExecutor(threads) as pool:
        apart = {at: pool.submit(first_call, call, threads) for at, call in calls.items() if at[1] in (OWN, CALLBACKS)}
        here = {at: first_call(call) for at, call in calls.items() if at not in apart}
    firsts = {at: future.result() for at, future in apart.items()} | here
    for group, (name, job) in enumerate(jobs.items()):
        rows = {key: row for (of_job, key), row in firsts.items() if of_job == name}
        measure(job, rows)
        for (contender, variant), row in rows.items():
            head = {"group": group, "case": {"name": name} | job.case, "contender": contender, "variant": variant}
            record["rows"].append(head | row)
            show(record["rows"][-1])
    record["run"] |= {"complete": True, "seconds": time.perf_counter() - start}
    write_record(record, path)
    print(f"Wrote {path}.")
    if any(row["status"] != "ok" for row in record["rows"]):
        sys.exit("some results are wrong or missing")


if __name__ == "__main__":
    main()
