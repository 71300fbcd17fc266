"""Times whole jobs around a transform beside PyTorch and CuPy, and writes a record of suite "fused"."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import cupy
import torch
from pybench import driver
from pybench.fused_jobs import CALLBACKS, JOBS, Job
from pybench.measure import Group, Label, Row, device_ms, first_call, interleaved, timing, verdict
from texfft._calls.cache import CACHE

OWN = ("texfft", "PyTorch tensor")
# Two milliseconds or so, in which the host enqueues the call.
HEAD_START_CYCLES = 4_000_000


@cache
def other_data() -> torch.Tensor:
    """Several times the size of any GPU's L2 cache."""
    return torch.empty(1 << 26, device="cuda")


def start_cold() -> None:
    """From a cache full of other data. The host's overhead counts only after a point at which the call waits."""
    torch.cuda._sleep(HEAD_START_CYCLES)
    other_data().fill_(1)


def measure(job: Job, rows: dict[Label, Row]) -> None:
    """Completes the rows with their errors and times."""
    calls, reference = job.rivals | {OWN: job.own}, job.reference()
    for label, row in rows.items():
        if "status" not in row:
            row |= verdict([calls[label]()], [reference], job.limit if label == OWN else job.rivals_limit)
            row |= {"schedule": CACHE.latest().describe()} if label == OWN else {}
    for label, samples in interleaved(rows, calls, partial(device_ms, before=start_cold)).items():
        rows[label]["ms"] = timing(samples, "events")
    cupy.get_default_memory_pool().free_all_blocks()


def groups(names: Iterable[str], with_rivals: bool) -> Iterator[Group]:
    """All is compiled before anything is timed. PyTorch and CuPy keep what they plan for the thread that asks."""
    jobs = {name: JOBS[name]() for name in names}
    calls = {(name, OWN): job.own for name, job in jobs.items()}
    if with_rivals:
        calls |= {(name, label): call for name, job in jobs.items() for label, call in job.rivals.items()}
    threads = os.cpu_count() or 1
    with ThreadPoolExecutor(threads) as pool:
        apart = {at: pool.submit(first_call, call, threads) for at, call in calls.items() if at[1] in (OWN, CALLBACKS)}
        here = {at: first_call(call) for at, call in calls.items() if at not in apart}
    firsts = {at: future.result() for at, future in apart.items()} | here
    for name, job in jobs.items():
        rows = {label: row for (of_job, label), row in firsts.items() if of_job == name}
        measure(job, rows)
        yield {"name": name} | job.case, rows


if __name__ == "__main__":
    arguments = driver.parser_for(__doc__, JOBS).parse_args()
    driver.run("fused", arguments, groups(arguments.jobs or JOBS, not arguments.no_rivals))
