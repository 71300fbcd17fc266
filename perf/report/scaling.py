"""The figures and tables of `texfft bench multigpu`."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .records import Quartiles, Record, size_text
from .style import BLUE, GREEN, GREY, ORANGE, PINK, RED, panels, plot, scale_by_octaves, with_legend
from .tables import Table, number

Fields = dict[str, Any]

PLACEMENTS = {
    "resident": "Resident shards",
    "one-gpu": "From one GPU",
    "pinned": "From pinned memory",
    "slabs-transposed": "3D by slabs",
    "long-transposed": "One long transform",
}
CONTENDERS = {"texfft": BLUE, "cufftXt": RED}
STATED_LINKS = {"nvlink": GREEN, "infiniband": PINK}


def measured_points(record: Record, scaling: str, placement: str, contender: str) -> list[tuple[int, Quartiles]]:
    """The best speed-up for each count of GPUs. Shards that share a GPU say nothing of scaling, and are left out."""
    best: dict[int, Quartiles] = {}
    for row in sorted(record.sections["scaling"], key=lambda row: row.get("speedup") or 0):
        wanted = (row["scaling"], row["placement"], row["contender"]) == (scaling, placement, contender)
        if wanted and row.get("speedup") and not row["shared_gpu"] and "memory_budget" not in row:
            best[len(row["gpus"])] = Quartiles(*[row["speedup"] * row["ms"]["median"]] * 3).over(
                Quartiles.of(row["ms"])
            )
    return sorted(best.items())


def _link_name(model: Fields) -> str:
    name = f"{model['link']} as stated" if model["link_stated"] else "this machine's link"
    return name + (", a rank for each GPU" if model.get("ranks") else "")


def _draw(axes: Axes, record: Record, scaling: str, placement: str) -> None:
    axes.plot([1, 64], [1, 64], color=GREY, linewidth=0.6, label="ideal")
    for model in record.sections["models"]:
        if model["placement"] == placement:
            key = "speedup" if scaling == "strong" else "weak_speedup"
            points = [(1, 1.0), *((point["gpus"], point[key]) for point in model["points"])]
            colour = STATED_LINKS.get(model["link"], ORANGE)
            dashes = "-." if model.get("ranks") else "--"
            axes.plot(*zip(*points, strict=True), dashes, color=colour, label=f"modelled: {_link_name(model)}")
    for contender, colour in CONTENDERS.items():
        if len(measured := measured_points(record, scaling, placement, contender)) > 1:  # one GPU only equals itself
            plot(axes, measured, "o-", color=colour, label=f"measured: {contender}")
    scale_by_octaves(axes)
    axes.set(xlabel="GPUs", xticks=[1, 4, 16, 64])


def figures(record: Record) -> Iterator[tuple[str, Figure]]:
    """Strong and weak scaling: measurement over prediction."""
    for scaling in ("strong", "weak"):
        measured = {row["placement"] for row in record.sections["scaling"] if row["scaling"] == scaling}
        if placements := [name for name in PLACEMENTS if name in measured]:
            figure, all_axes = panels(record, [PLACEMENTS[name] for name in placements], 1.35, min(len(placements), 2))
            figure.supylabel(f"{scaling} scaling: throughput over the best single GPU's", fontsize="medium")
            for axes, placement in zip(all_axes, placements, strict=True):
                _draw(axes, record, scaling, placement)
            yield scaling, with_legend(figure, 1)


def _link_line(link: Fields) -> dict[str, str]:
    ends = {key: str(link[key]) for key in ("from", "to", "route")}
    return ends | {"GB/s": number(link["gbs"], "g"), "GB/s each way, both at once": number(link["two_way_gbs"], "g")}


def _note(row: Fields) -> str:
    if row["status"] != "ok":
        return ": ".join(filter(None, (row["status"], row.get("reason"))))
    if "memory_budget" in row:
        return f"{row['device_bytes'] / 2**20:.0f} MiB taken of a budget of {row['memory_budget'] / 2**20:.0f}"
    return "shared GPU: not scaling" if row["shared_gpu"] else ""


def _scaling_line(row: Fields) -> dict[str, str]:
    return {
        **{key: row[key] for key in ("scaling", "placement", "contender")},
        "case": f"{row['batch']} of {size_text(tuple(row['shape']))}",
        "GPUs": ",".join(map(str, row["gpus"])),
        "ms": number((row.get("ms") or {}).get("median")),
        "host ms": number(row.get("host_ms")),
        "compute ms": number(row.get("compute_ms")),
        "transfer ms": number(row.get("transfer_ms")),
        "speed-up": number(row.get("speedup")),
        "exchange": row.get("exchange") or ", ".join(row.get("routes", [])),
        "note": _note(row),
    }


def _model_line(model: Fields) -> dict[str, str]:
    def cell(point: Fields) -> str:
        if point["break_even_bytes"] is None:
            return f"{number(point['speedup'])} (never)"
        size = point.get("break_even_batch") or f"{point['break_even_bytes'] / 2**20:.0f} MiB"
        return f"{number(point['speedup'])} ({size})"

    link = f"{model['link']}, {number(model['link_gbs'], 'g')} GB/s {'stated' if model['link_stated'] else 'measured'}"
    names = {"placement": model["placement"], "link": "none" if model["link"] == "none" else link}
    names["started by"] = {True: "ranks", False: "one thread", None: ""}[model.get("ranks")]
    return names | {f"{point['gpus']} GPUs": cell(point) for point in model["points"]}


def tables(record: Record) -> list[Table]:
    refused = (pair for pair in record.sections.get("pairs", []) if pair["objection"])
    fallbacks = " ".join(f"GPUs {pair['reads']['gpus']} fall back to copies: {pair['objection']}." for pair in refused)
    brackets = "Predicted speed-up and, in brackets, the batch or the size from which it beats one GPU."
    return [
        Table("Links", [_link_line(link) for link in record.sections["links"]], 3, fallbacks),
        Table("Measured", [_scaling_line(row) for row in record.sections["scaling"]], 5),
        Table("Modelled", [_model_line(model) for model in record.sections["models"]], 3, brackets),
    ]
