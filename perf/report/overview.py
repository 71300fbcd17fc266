"""The README's figure, which joins the records of several suites."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .records import Case, Quartiles, Record
from .style import BLUE, GREEN, GREY, ORANGE, panels, plot

LENGTH_SUITES = ("fft", "shapes", "smooth")
# A name in the legend, a colour and a marker.
OPS = {"c2c": ("complex", BLUE, "o"), "r2c": ("real", ORANGE, "^"), "c2r": ("inverse real", GREEN, "v")}

Ratios = list[tuple[Case, Quartiles]]


def _ratios(records: Iterable[Record]) -> Ratios:
    return [(own.case, peer.times.over(own.times)) for record in records for own, peer in record.races("cufft")]


def _is_shown(case: Case) -> bool:
    setting = case.precision, case.placement, case.regime
    return len(case.shape) == 1 and setting == ("f32", "out-of-place", "streaming")


def _draw_lengths(axes: Axes, ratios: Ratios) -> None:
    for op, (name, colour, marker) in OPS.items():
        for binary, fill, label in ((True, "full", name), (False, "none", None)):
            points = [(c.shape[0], ratio) for c, ratio in ratios if (c.op, c.shape[0].bit_count() == 1) == (op, binary)]
            plot(axes, points, marker, color=colour, fillstyle=fill, label=label)
    axes.set_xscale("log", base=2)
    axes.set_xlabel("length; powers of two are filled")
    axes.legend(loc="upper left", borderpad=0, handletextpad=0)


def _draw_quantiles(axes: Axes, ratios: Sequence[Quartiles]) -> None:
    lower, median, upper = zip(*sorted(ratios, key=lambda ratio: ratio.median), strict=True)
    places = np.linspace(0, 100, len(ratios))
    axes.fill_between(places, lower, upper, color=BLUE, alpha=0.3, linewidth=0)
    axes.plot(places, median, color=BLUE)
    for name, percent, offset, side in (
        ("least", 0, (0, -10), "left"),
        ("median", 50, (0, 6), "right"),
        ("most", 100, (-4, 0), "right"),
    ):
        point = percent, float(np.percentile(median, percent))
        axes.plot(*point, "o", color="black")
        axes.annotate(f"{name}: {point[1]:.2f}x", point, offset, textcoords="offset points", ha=side)
    axes.set_xlabel("problems, from the worst to the best (%)")


def figure(records: Sequence[Record]) -> Figure | None:
    records = [record for record in records if not record.is_part]
    sample = next((record for record in records if record.suite == "random"), None)
    lengths = [each for each in _ratios(r for r in records if r.suite in LENGTH_SUITES) if _is_shown(each[0])]
    drawn = [ratio for _, ratio in _ratios([sample] if sample else [])]
    if not (sample and drawn and lengths):
        return None
    titles = [
        "1 GiB of transforms along one axis, in fp32",
        f"{len(drawn)} random problems of 1 to 3 axes, fp32 and fp64",
    ]
    whole, (top, bottom) = panels(sample, titles, 1.7)
    _draw_lengths(top, lengths)
    _draw_quantiles(bottom, drawn)
    for axes in (top, bottom):
        axes.axhline(1, color=GREY, linestyle="--", zorder=0)
        axes.set(ylim=(0, 1.05 * axes.get_ylim()[1]), ylabel="speed over cuFFT's")
    return whole
