"""Benchmark records as typed objects."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from math import isfinite, prod
from pathlib import Path
from typing import Any, NamedTuple

import jsonschema

SCHEMA = json.loads((Path(__file__).parents[1] / "record/record.schema.json").read_text())

# Medians closer than this fraction are a tie, however steady their samples.
LEAST_NOISE = 0.01
ON_CHIP_TRANSFORMS = 9


class Quartiles(NamedTuple):
    lower: float
    median: float
    upper: float

    def over(self, other: "Quartiles") -> "Quartiles":
        return Quartiles(self.lower / other.upper, self.median / other.median, self.upper / other.lower)

    @staticmethod
    def of(ms: dict[str, float]) -> "Quartiles":
        return Quartiles(ms["q1"], ms["median"], ms["q3"])


def size_text(shape: tuple[int, ...]) -> str:
    if len(shape) == 1 and shape[0].bit_count() == 1:
        return f"2^{shape[0].bit_length() - 1}"
    return "x".join(map(str, shape))


@dataclass(frozen=True)
class Case:
    op: str
    precision: str
    placement: str
    regime: str
    batch: int
    shape: tuple[int, ...]
    taps: tuple[int, ...]
    interleaved: bool = False

    @property
    def kind(self) -> str:
        """What cases must share to stand in one table or panel."""
        words = [self.op, self.precision]
        if self.taps:
            return " ".join([*words, f"{len(self.shape)}D"]) + (
                "" if self.regime == "streaming" else f", {self.regime}"
            )
        if len(self.shape) > 1:
            words.append("2D and 3D")
        elif self.shape[0].bit_count() > 1:
            words.append("other lengths")
        layout = ["interleaved"] if self.interleaved else []
        return ", ".join([" ".join(words), *layout, self.placement.replace("-", " "), self.regime])

    @property
    def size(self) -> str:
        """Such as "2^10", "1000" or "512x512 * 7x7"."""
        return size_text(self.shape) + (f" * {'x'.join(map(str, self.taps))}" if self.taps else "")


@dataclass(frozen=True)
class Row:
    case: Case
    fields: dict[str, Any]

    def text(self, key: str) -> str:
        return str(self.fields.get(key, ""))

    @property
    def ok(self) -> bool:
        return self.text("status") == "ok"

    @property
    def name(self) -> str:
        parts = (self.text(key) for key in ("contender", "twiddles", "fetch", "variant"))
        return " ".join(part for part in parts if part not in ("", "auto"))

    @property
    def ms(self) -> float:
        return float(self.fields["ms"]["median"])

    @property
    def times(self) -> Quartiles:
        return Quartiles.of(self.fields["ms"])

    @property
    def spread(self) -> float:
        return (self.times.upper - self.times.lower) / self.ms

    @property
    def rates(self) -> Quartiles:
        """Billions of points a second: the measure by which the CPU's smaller case compares with the others."""
        repeats = ON_CHIP_TRANSFORMS if self.case.regime == "on-chip" and self.text("contender") != "copy" else 1
        return Quartiles(*[repeats * self.case.batch * prod(self.case.shape) / 1e6] * 3).over(self.times)

    @property
    def error(self) -> float:
        return float(self.fields["error"]["l2"])


@dataclass(frozen=True)
class Group:
    """Rows that were measured together."""

    rows: tuple[Row, ...]

    @property
    def case(self) -> Case:
        return self.rows[0].case

    def timed(self, contender: str) -> list[Row]:
        """The rows with a time whose contender's name begins so, without the control."""
        rows = (row for row in self.rows if row.ok and row.text("variant") != "control")
        return [row for row in rows if row.text("contender").startswith(contender)]

    def best(self, *contenders: str) -> Row | None:
        return min((row for name in contenders for row in self.timed(name)), key=lambda row: row.ms, default=None)

    def own(self) -> Row | None:
        """texfft's first row, if it has a time. Taking the best of several would be taking the luckiest."""
        row = next((row for row in self.rows if row.text("contender") == "texfft"), None)
        return row if row and row.ok else None

    @property
    def control_gap(self) -> float | None:
        """How far the control lies from its twin, as a fraction."""
        control = next((row for row in self.rows if row.ok and row.text("variant") == "control"), None)
        twin = self.own()
        return max(control.ms, twin.ms) / min(control.ms, twin.ms) - 1 if control and twin else None

    def tie(self, a: Row, b: Row) -> bool:
        noise = max(LEAST_NOISE, self.control_gap or 0, a.spread + b.spread)
        return max(a.rates.median, b.rates.median) / min(a.rates.median, b.rates.median) - 1 <= noise

    def speed_up(self, row: Row | None, peer: Row | None) -> str:
        if not row or not peer:
            return ""
        ratio = row.rates.median / peer.rates.median
        return f"{ratio:.{2 if ratio < 10 else 0}f}x" + " (tie)" * self.tie(row, peer)


@dataclass(frozen=True)
class Record:
    path: Path
    suite: str
    run: dict[str, Any]
    groups: tuple[Group, ...]
    sections: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """The lists that a suite adds beside its rows."""

    def races(self, *rivals: str) -> list[tuple[Row, Row]]:
        """texfft's row and the rivals' best, of each group that has both."""
        return [(own, peer) for group in self.groups if (own := group.own()) and (peer := group.best(*rivals))]

    @property
    def is_part(self) -> bool:
        """Whether its file is named for a choice of a suite's cases, such as fft-small.json."""
        return self.path.stem.startswith(f"{self.suite}-")

    @property
    def of_named_jobs(self) -> bool:
        """Whether its rows go by `case.name`, and are no sweep over sizes."""
        return any("name" in row.fields["case"] for group in self.groups for row in group.rows)

    @property
    def device(self) -> str:
        return str(self.run.get("gpu", self.run["cpu"]))

    @property
    def caption(self) -> str:
        return f"{self.device}, cuFFT {self.run['cufft']}" if "gpu" in self.run else self.device


def by_kind(groups: Iterable[Group]) -> dict[str, list[Group]]:
    kinds: dict[str, list[Group]] = {}
    for group in groups:
        kinds.setdefault(group.case.kind, []).append(group)
    return kinds


def _row(fields: dict[str, Any]) -> Row:
    case = fields["case"]
    op, precision, placement, regime = (case[key] for key in ("op", "precision", "placement", "regime"))
    taps, interleaved = tuple(case.get("filter", ())), case.get("interleaved", False)
    return Row(Case(op, precision, placement, regime, case["batch"], tuple(case["shape"]), taps, interleaved), fields)


def _number(text: str) -> float:
    """JSON has one kind of number, so 16.0 is the integer 16."""
    value = float(text)
    if not isfinite(value):
        raise ValueError(f"{text} is not a finite number")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def load(path: Path) -> Record:
    """Raises ValueError, naming the file, unless it is a record."""
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"), parse_float=_number, parse_constant=_number)
        jsonschema.validate(record, SCHEMA)
    except jsonschema.ValidationError as error:
        raise ValueError(f"{path}: not a benchmark record: {error.json_path}: {error.message[:200]}") from error
    except (OSError, RecursionError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from error
    groups = groupby(record["rows"], key=lambda row: row["group"])
    sections = {name: items for name, items in record.items() if isinstance(items, list) and name != "rows"}
    measured = tuple(Group(tuple(map(_row, rows))) for _, rows in groups)
    return Record(path, record["suite"], record["run"], measured, sections)
