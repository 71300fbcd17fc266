"""Benchmarks as rows for pandas."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from ._calls.devices import automatic_gpu
from ._nvidia import preload

__all__ = ["bench", "load_results"]

Row = dict[str, Any]
Words = str | Iterable[str]
Sizes = str | int | Iterable[str | int | tuple[int, ...]]


def harness() -> ModuleType:
    preload("cufft", "libcufft.so.*")
    try:
        from . import _bench
    except ImportError as error:
        raise ImportError(
            "texfft.bench needs cuFFT (pip install 'texfft[bench]'), and a texfft that was built with fmt and "
            f"nlohmann/json installed: {error}"
        ) from error
    return _bench


def _flatten(fields: dict[str, Any], prefix: str = "") -> Row:
    row: Row = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            row |= _flatten(value, "" if key == "case" else f"{key}_")
        else:
            row[prefix + key] = tuple(value) if isinstance(value, list) else value
    return row


def _rows(record: dict[str, Any]) -> list[Row]:
    run = record["run"]
    common = {"suite": record["suite"], "device": run.get("gpu", run["cpu"]), "commit": run["commit"]}
    return [common | _flatten(row) for row in record["rows"]]


def _sizes_text(sizes: Sizes) -> str:
    items = [sizes] if isinstance(sizes, str | int) else sizes
    return " ".join("x".join(map(str, item)) if isinstance(item, tuple) else str(item) for item in items)


def load_results(path: str | os.PathLike[str]) -> list[Row]:
    """The rows of a benchmark record. A case's fields keep their names, and other nested ones become `ms_median`."""
    try:
        record = json.loads(Path(path).read_bytes())
        if record["schema"] != 1:
            raise ValueError(f"its format is version {record['schema']}, not 1")
        return _rows(record)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{os.fspath(path)}: not a benchmark record: {error}") from error


def bench(
    suite: Literal["fft", "batches", "shapes", "conv", "lut", "ladder", "smooth", "primes", "random", "any"] = "fft",
    *,
    sizes: Sizes = (),
    filters: Sizes = (),
    op: Words = (),
    precision: Words = (),
    placement: Words = (),
    regime: Words = (),
    twiddles: Words = (),
    fetch: Words = (),
    batch: int | None = None,
    quick: bool = False,
    samples: int = 11,
    seed: int = 1,
    device: int | Literal["cpu"] | None = None,
    output: str | os.PathLike[str] | None = None,
) -> list[Row]:
    """Measures as the command `texfft bench` does with the flags of these names, and returns rows as `load_results`.

    A size is a number, a shape, or text such as "2^10..2^20". The record is also written to `output`, if given.
    """
    if output is not None and not Path(output).parent.is_dir():
        raise FileNotFoundError(f"{os.fspath(output)}: its folder does not exist")
    if isinstance(device, int) and device < 0:
        raise ValueError(f"there is no GPU {device}")
    lists = {"op": op, "precision": precision, "placement": placement, "regime": regime}
    lists |= {"twiddles": twiddles, "fetch": fetch}
    request: dict[str, object] = {
        key: [words] if isinstance(words, str) else list(words) for key, words in lists.items()
    }
    request |= {"sizes": _sizes_text(sizes), "filters": _sizes_text(filters)}
    request |= {"batch": batch, "seed": seed, "quick": bool(quick)}
    gpu = automatic_gpu() if device is None else -1 if device == "cpu" else device
    text = harness().sweep(suite, request, gpu, samples)
    if output is not None:
        Path(output).write_text(text, encoding="utf-8")
    return _rows(json.loads(text))
