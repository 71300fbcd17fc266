"""Joins the records of `texfft bench ranks`, one for each number of ranks, into a figure and a table."""

from dataclasses import dataclass
from math import ceil, floor, log2
from statistics import median
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .records import Quartiles, Record, size_text
from .style import BLUE, GREEN, GREY, ORANGE, PINK, panels, plot, scale_by_octaves, with_legend
from .tables import Table, number

Fields = dict[str, Any]

WORKLOADS = {"batch": "A batch", "slabs": "3D by slabs", "long": "One long FFT"}
SCALINGS = ("strong", "weak")
CURVES = {
    "compute_ms": ("compute alone", GREEN, ".:"),
    "exchange_ms": ("exchange alone", PINK, ".:"),
    "modelled_ms": ("modelled", ORANGE, "s--"),
}


def world_of(record: Record) -> Fields:
    return record.sections["world"][0]


@dataclass(frozen=True)
class Study:
    """Records that differ in their number of ranks alone, fewest first."""

    records: tuple[Record, ...]

    def rows(self, scaling: str, workload: str) -> list[Fields]:
        """Each with its record's `ranks` and `shared_device`, and its `median` if it has a time."""
        return [
            row | row.get("ms", {}) | {key: world_of(record)[key] for key in ("ranks", "shared_device")}
            for record in self.records
            for row in record.sections["workloads"]
            if (row["scaling"], row["workload"]) == (scaling, workload)
        ]

    def scaling_rows(self, scaling: str, workload: str) -> list[Fields]:
        """Ranks that share a device say nothing of scaling, and are left out."""
        return [row for row in self.rows(scaling, workload) if row["status"] == "ok" and not row["shared_device"]]


def studies(records: list[Record]) -> list[Study]:
    """Runs with another device or other flags make another study, and so does a repeated number of ranks."""
    groups: dict[tuple[object, ...], list[Record]] = {}
    for record in sorted(records, key=lambda record: world_of(record)["ranks"]):
        world = world_of(record)
        flags = (world.get(key) for key in ("log2_points", "spectrum", "chunks", "threads", "cuda_aware"))
        key: tuple[object, ...] = (record.device, *flags)
        while key in groups and world_of(groups[key][-1])["ranks"] == world["ranks"]:
            key = (*key, "again")
        groups.setdefault(key, []).append(record)
    return [Study(tuple(group)) for group in groups.values()]


def _draw(axes: Axes, rows: list[Fields], scaling: str) -> None:
    if not rows:
        return
    first, counts = rows[0], [row["ranks"] for row in rows]
    ideal = [first["median"] * (first["ranks"] / count if scaling == "strong" else 1) for count in counts]
    axes.plot(counts, ideal, color=GREY, linewidth=0.6, label="ideal")
    for key, (label, colour, style) in CURVES.items():
        if points := [(row["ranks"], row[key]) for row in rows if row.get(key)]:
            axes.plot(*zip(*points, strict=True), style, color=colour, label=label)
    plot(axes, ((row["ranks"], Quartiles.of(row)) for row in rows), "o-", color=BLUE, label="measured")
    scale_by_octaves(axes)
    low, high = axes.get_ylim()
    axes.set_ylim(2 ** floor(log2(low)), 2 ** ceil(log2(high)))  # so that there are two ticks or more
    axes.set_xlabel("ranks")


def figure(study: Study) -> Figure | None:
    cases = [(scaling, workload) for workload in WORKLOADS for scaling in SCALINGS]
    if all(len(study.scaling_rows(*case)) < 2 for case in cases):
        return None
    names = [f"{WORKLOADS[workload]}, {scaling}" for scaling, workload in cases]
    drawn, all_axes = panels(study.records[0], names, 1.35, 2)
    drawn.supylabel("milliseconds", fontsize="medium")
    for axes, (scaling, workload) in zip(all_axes, cases, strict=True):
        _draw(axes, study.scaling_rows(scaling, workload), scaling)
    return with_legend(drawn)


def _model_error(row: Fields) -> float | None:
    return row["modelled_ms"] / row["median"] - 1 if row.get("modelled_ms") else None


def _line(row: Fields, alone: Fields | None) -> dict[str, str]:
    line = {key: str(row[key]) for key in ("scaling", "workload", "ranks")}
    line["case"] = f"{row['batch']} of {size_text(tuple(row['shape']))}"
    if row["status"] != "ok":
        return line | {"note": ": ".join(filter(None, (row["status"], row.get("reason"))))}
    work = row["ranks"] if row["scaling"] == "weak" else 1
    error = _model_error(row)
    return line | {
        "chunks": str(row.get("chunks", "")),
        "ms": number(row["median"]),
        **{f"{part} ms": number(row[f"{part}_ms"]) for part in ("compute", "exchange", "overlap")},
        "speed-up": number(work * alone["median"] / row["median"] if alone else None),
        "modelled ms": number(row.get("modelled_ms")),
        "model's error": "" if error is None else f"{error:+.0%}",
        "note": "shared device: not scaling" if row["shared_device"] else "",
    }


def _error_line(study: Study, ranks: int) -> dict[str, str] | None:
    rows = (row for scaling in SCALINGS for workload in WORKLOADS for row in study.scaling_rows(scaling, workload))
    errors = [error for row in rows if row["ranks"] == ranks and (error := _model_error(row)) is not None]
    if not errors:
        return None
    figures = {"median": median(errors), "least": min(errors), "greatest": max(errors)}
    return {"ranks": str(ranks)} | {name: f"{value:+.0%}" for name, value in figures.items()}


def tables(study: Study) -> list[Table]:
    lines = []
    for scaling in SCALINGS:
        for workload in WORKLOADS:
            alone = next((row for row in study.scaling_rows(scaling, workload) if row["ranks"] == 1), None)
            lines += [_line(row, alone) for row in study.rows(scaling, workload)]
    last = world_of(study.records[-1])
    hosts = "one host" if last["hosts"] == 1 else f"up to {last['hosts']} hosts"
    setting = f"On {hosts}, with {last.get('mpi', 'MPI')} and a {last['spectrum']} spectrum."
    errors = [line for record in study.records if (line := _error_line(study, world_of(record)["ranks"]))]
    return [
        Table("Times", lines, 2, f"{setting} Overlap is compute plus exchange, less the whole."),
        Table("The model's error", errors, note="Modelled over measured time, less one, across the rows above."),
    ]
