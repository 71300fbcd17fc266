"""Figures over the sizes of a sweep: speed, and error."""

from collections.abc import Callable, Iterator, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .records import Group, Quartiles, Record, Row, by_kind
from .style import BLUE, GREEN, GREY, ORANGE, PINK, panels, plot, with_legend

# The contender, its name in a legend, its colour and its marker.
SERIES = (
    ("copy", "plain copy", GREY, "_"),
    ("cufft", "cuFFT", ORANGE, "s"),
    ("direct", "direct sum", GREEN, "^"),
    ("cpu", "texfft on the CPU", PINK, "D"),
    ("texfft", "texfft", BLUE, "o"),
)
# More would not fit a column.
MOST_PANELS = 4


def _draw(axes: Axes, groups: Sequence[Group], value: Callable[[Row], Quartiles], skipped: str) -> None:
    """Powers of two stand on a scale and are joined, and other sizes side by side. The axis starts at zero."""
    cases = [group.case for group in groups]
    joined = len(cases[0].shape) == 1 and cases[0].shape[0].bit_count() == 1 and not cases[0].taps
    places = [case.shape[0] for case in cases] if joined else range(len(cases))
    if joined:
        axes.set_xscale("log", base=2)
    else:
        axes.set_xticks(places, [case.size for case in cases], rotation=40, ha="right", rotation_mode="anchor", size=6)
    for contender, label, colour, marker in SERIES:
        rows = [group.own() if contender == "texfft" else group.best(contender) for group in groups]
        points = [(place, value(row)) for place, row in zip(places, rows, strict=True) if row and contender != skipped]
        plot(axes, points, marker + "-" * joined, color=colour, label=label, fillstyle="none")
    axes.set_ylim(0, axes.get_ylim()[1] * 1.05)


def _draw_speed(axes: Axes, groups: Sequence[Group]) -> None:
    latency = groups[0].case.regime == "latency"
    skipped = "cpu" if any(group.best("copy") for group in groups) else ""  # beside a GPU it would lie on the axis
    _draw(axes, groups, lambda row: Quartiles(*(1000 * ms for ms in row.times)) if latency else row.rates, skipped)
    axes.set_ylabel("microseconds" if latency else "$10^9$ points/s")


def _draw_error(axes: Axes, groups: Sequence[Group]) -> None:
    _draw(axes, groups, lambda row: Quartiles(*[row.error] * 3), "copy")
    axes.set_ylabel("relative L2 error")


def figures(record: Record) -> Iterator[tuple[str, Figure]]:
    kinds = by_kind(record.groups)
    if not 0 < len(kinds) <= MOST_PANELS or record.suite == "batches":
        return
    for name, draw in (("speed", _draw_speed), ("error", _draw_error)):
        figure, all_axes = panels(record, list(kinds), 1.9 if record.suite == "conv" else 1.3)
        for axes, groups in zip(all_axes, kinds.values(), strict=True):
            draw(axes, groups)
        all_axes[-1].set_xlabel("signal * filter" if record.suite == "conv" else "size")
        yield name, with_legend(figure, 4)
