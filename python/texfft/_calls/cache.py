"""The jobs that are kept between calls: by the functions in `CACHE`, and by each plan and convolver in its own."""

import atexit
import operator
import os
import sys
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from .._core import Job, drop_what_graphs_left
from .request import Request, Site

__all__ = ["CacheInfo", "cache_info", "clear_cache", "set_cache_limit"]


class CacheInfo(NamedTuple):
    plans: int
    bytes: int
    limit: int
    hits: int
    misses: int


@dataclass(slots=True)
class _Entry:
    key: Hashable
    job: Job
    bytes: int
    last_call: int


class Cache:
    """Past the limit, the jobs that were used longest ago leave first. So does a job that is outdated.

    Each change is one operation on one dictionary, and the total size is summed when it is needed. So there is no lock,
    and no state that Ctrl-C, a fork or another thread can find half changed.
    """

    def __init__(self, limit: int = sys.maxsize) -> None:
        self.limit = limit
        self._entries: dict[Hashable, _Entry] = {}
        self._calls = self._misses = 0

    def find(self, key: Hashable) -> Job | None:
        self._calls += 1
        entry = self._entries.get(key)
        if entry is not None and entry.job.is_outdated():
            self._entries.pop(key, None)
            entry = None
        if entry is None:
            self._misses += 1
            return None
        entry.last_call = self._calls
        return entry.job

    def make(self, key: Hashable, request: Request, site: Site) -> Job:
        return self.add(key, request.job(site))

    def add(self, key: Hashable, job: Job) -> Job:
        if job.held_bytes <= self.limit:
            self._entries.setdefault(key, _Entry(key, job, job.held_bytes, self._calls))
        self.shrink(self.limit)
        return job

    def current_jobs(self) -> list[Job]:
        """Drops those that are outdated."""
        for entry in list(self._entries.values()):
            if entry.job.is_outdated():
                self._entries.pop(entry.key, None)
        return [entry.job for entry in list(self._entries.values())]

    def latest(self) -> Job:
        """The job that was used last."""
        return max(list(self._entries.values()), key=operator.attrgetter("last_call")).job

    def shrink(self, size: int) -> None:
        entries = list(self._entries.values())
        excess = sum([entry.bytes for entry in entries]) - size
        if excess > 0:
            entries.sort(key=operator.attrgetter("last_call"))
        for entry in entries:
            if excess <= 0:
                break
            self._entries.pop(entry.key, None)
            excess -= entry.bytes

    def info(self) -> CacheInfo:
        self.shrink(self.limit)  # an interrupted `add` may not have
        sizes = [entry.bytes for entry in list(self._entries.values())]
        return CacheInfo(len(sizes), sum(sizes), self.limit, self._calls - self._misses, self._misses)


CACHE = Cache(limit=1 << 30)


def cache_info() -> CacheInfo:
    """How many plans are cached, the bytes that they hold and may hold, and how many calls found one or made one."""
    return CACHE.info()


def clear_cache() -> None:
    """Frees every cached plan. Work that is under way ends first, and a CUDA graph keeps the plans that it needs."""
    CACHE.shrink(0)
    drop_what_graphs_left()


def set_cache_limit(limit: int) -> None:
    """Caps the memory of cached plans, in bytes. With 0, every call plans anew."""
    if operator.index(limit) < 0:
        raise ValueError(f"the cache's limit is {limit} bytes, but must be 0 or more")
    CACHE.limit = limit
    CACHE.shrink(limit)


atexit.register(clear_cache)
# A forked child can use no GPU plan, and a thread of its parent may have had its turn at a convolver.
os.register_at_fork(after_in_child=lambda: CACHE.shrink(0))
