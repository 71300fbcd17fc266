"""What all figures share. Each is as wide as a column of a two-column paper."""

from collections.abc import Iterable, Sequence
from math import ceil
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .records import Quartiles, Record

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#666666"
COLUMN_INCHES = 3.4
SETTINGS: dict[Any, Any] = {
    "font.size": 7,
    "axes.titlesize": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.3,
    "legend.frameon": False,
    "lines.linewidth": 1,
    "lines.markersize": 3,
    "lines.markeredgewidth": 0.7,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}


def panels(record: Record, titles: Sequence[str], height: float = 1.7, columns: int = 1) -> tuple[Figure, list[Axes]]:
    """A figure with a panel for each title, under the name of the record's device."""
    lines = ceil(len(titles) / columns)
    figure = Figure(figsize=(COLUMN_INCHES, lines * height + 0.6), layout="constrained")
    figure.suptitle(fill(record.caption, 60), fontsize="medium", color=GREY, parse_math=False)
    return figure, [figure.add_subplot(lines, columns, i, title=title) for i, title in enumerate(titles, 1)]


def plot(axes: Axes, points: Iterable[tuple[float, Quartiles]], form: str, lying: bool = False, **style: Any) -> None:
    """Medians at their places, with bars to the quartiles. `lying` puts the places on the vertical axis."""
    if not (points := list(points)):
        return
    places, medians = [place for place, _ in points], [value.median for _, value in points]
    bars = [[abs(value[end] - value.median) for _, value in points] for end in (0, -1)]
    x, y, x_bars, y_bars = (medians, places, bars, None) if lying else (places, medians, None, bars)
    axes.plot(x, y, form, **style)
    axes.errorbar(x, y, y_bars, x_bars, fmt="none", color=style["color"], elinewidth=0.6, capsize=1.2, capthick=0.4)


def scale_by_octaves(axes: Axes) -> None:
    axes.set_xscale("log", base=2)
    axes.set_yscale("log", base=2)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")


def label_of(name: str) -> str:
    """A record's text as a legend shows it whole: it would leave out what starts with an underscore."""
    return (" " if name.startswith("_") else "") + name.replace("$", r"\$")


def with_legend(figure: Figure, columns: int = 3) -> Figure:
    """One legend below the panels, with each label once."""
    pairs = (pair for axes in figure.axes for pair in zip(*axes.get_legend_handles_labels(), strict=True))
    if entries := {label: handle for handle, label in pairs}:
        figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns, columnspacing=1)
    return figure
