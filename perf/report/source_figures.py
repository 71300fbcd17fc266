"""The figures of the suites that compare twiddle sources."""

from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .records import Group, Quartiles, Record, Row, by_kind
from .source_tables import by_source, comparisons, per_stage_first, typical
from .style import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, label_of, panels, plot, with_legend

RUNGS = {
    "textbook": ("a launch for each stage", RED),
    "shared-memory": ("stages in shared memory", GREEN),
    "texfft": ("stages in registers", BLUE),
}
COLOURS = (BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY)
MARKERS = "os^vDPX<>"
# Sources of one size that are marked beside the curves.
LANDMARKS = ("texture1d", "texture1d-strided", "texture2d", "texture-fp16")


def _ladder(record: Record, groups: list[Group]) -> Figure:
    rows = [row for group in groups for row in group.timed("")]
    names = list(dict.fromkeys(filter(None, (row.text("twiddles") for row in rows))))
    figure, (times, ratios) = panels(record, [groups[0].case.kind, ""], 1.8)

    def curve(rung: str, name: str) -> dict[int, Row]:
        """Of several fetch modes, the fastest."""
        own = (row for row in rows if (row.text("contender"), row.text("twiddles")) == (rung, name))
        return {row.case.shape[0]: row for row in sorted(own, key=lambda row: (row.case.shape, -row.ms))}

    for rung, (label, colour) in RUNGS.items():
        times.plot([], [], color=colour, linewidth=3, label=label)
        for name, marker, dashes in zip(names, cycle(MARKERS), cycle(("-", "--", ":"))):
            own, first, form = curve(rung, name), curve(rung, names[0]), marker + dashes
            plot(times, ((n, row.times) for n, row in own.items()), form, color=colour, fillstyle="none")
            shares = ((n, row.times.over(first[n].times)) for n, row in own.items() if n in first and name != names[0])
            plot(ratios, shares, form, color=colour, fillstyle="none")
            ratios.plot([], [], form, color=GREY, fillstyle="none", label=label_of(name))
    plot(times, ((n, row.times) for n, row in curve("cufft", "").items()), "x-", color="black", label="cuFFT")
    ratios.axhline(1, color=GREY, linewidth=0.6)
    times.set(yscale="log", ylabel="milliseconds")
    times.yaxis.set(major_formatter="{x:g}", minor_formatter=lambda y, _: f"{y:g}" * (f"{y:e}"[0] in "25"))
    ratios.set(xlabel="length", ylabel=f"time over {label_of(names[0])}'s")
    ratios.sharex(times)
    times.set_xscale("log", base=2)
    return with_legend(figure, 2)


def _dots(axes: Axes, groups: list[Group], names: list[str], values: Callable[[Group], dict[str, Quartiles]]) -> None:
    """A line for each source, and in it a mark for each length."""
    for i, (group, colour, marker) in enumerate(zip(groups, cycle(COLOURS), cycle(MARKERS))):
        shift = 0.7 * ((i + 0.5) / len(groups) - 0.5)
        points = ((names.index(name) + shift, value) for name, value in values(group).items())
        plot(axes, points, marker, lying=True, color=colour, label=group.case.size, markersize=2.2)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_yticks([line + 0.5 for line in range(len(names))], minor=True)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(False, axis="y")
    axes.grid(which="minor", axis="y")
    axes.tick_params(axis="y", which="both", length=0)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), borderaxespad=0, handletextpad=0, borderpad=0)


def _sources(record: Record, first: str, groups: list[Group]) -> Iterator[tuple[str, Figure]]:
    def excess(group: Group) -> dict[str, Quartiles]:
        shares = {name: row.times.over(by_source(group)[first].times) for name, row in by_source(group).items()}
        return {name: Quartiles(*(100 * (end - 1) for end in share)) for name, share in shares.items() if name != first}

    def error(group: Group) -> dict[str, Quartiles]:
        return {name: Quartiles(*[row.error] * 3) for name, row in by_source(group, per_stage_first).items()}

    names = list(dict.fromkeys(name for group in groups for name in by_source(group)))
    regimes: dict[str, list[Group]] = {}
    for alike in by_kind(groups).values():
        regimes.setdefault(alike[0].case.regime, sorted(alike, key=lambda group: group.case.shape))
    shown, height = list(regimes.values())[:2], 0.17 * len(names) + 0.5
    figure, all_axes = panels(record, [alike[0].case.kind for alike in shown], height)
    for axes, alike in zip(all_axes, shown, strict=True):
        axes.set_xscale("symlog", linthresh=10)
        _dots(axes, alike, names[1:], excess)
        axes.axvline(0, color=GREY, linewidth=0.6)
        axes.set_xlim(min(-10, axes.get_xlim()[0]), max(10, 1.3 * axes.get_xlim()[1]))
        axes.xaxis.set(major_formatter="{x:g}", label_text=f"% slower than {label_of(first)}")
    yield "sources", figure
    figure, (axes,) = panels(record, [shown[-1][0].case.kind], height)
    _dots(axes, shown[-1], names, error)
    axes.set(xscale="log", xlabel="relative L2 error")
    yield "error", figure


def _families(group: Group) -> dict[str, list[Row]]:
    """The rows that read a table, by their source's name without its size, in one fetch mode."""
    rows = sorted(filter(_kibibytes, group.timed("texfft")), key=_kibibytes)
    fetch = min(rows, key=per_stage_first).text("fetch") if rows else ""
    families: dict[str, list[Row]] = {}
    for row in rows:
        if row.text("fetch") == fetch:
            families.setdefault(row.text("twiddles").rsplit(":", 1)[0], []).append(row)
    return {name: rows for name, rows in sorted(families.items()) if len(rows) > 1 or name in LANDMARKS}


def _kibibytes(row: Row) -> float:
    return float(row.fields.get("table", {}).get("read_bytes", 0)) / 1024


def _sizes(record: Record, group: Group) -> Figure:
    figure, (time, error) = panels(record, [f"{group.case.kind}, {group.case.size}", ""], 1.5)
    for (name, rows), colour, marker in zip(_families(group).items(), cycle(COLOURS), cycle(MARKERS)):
        form = marker + "-" * (len(rows) > 1)
        style: dict[str, Any] = {"color": colour, "fillstyle": "none", "markersize": 3 if len(rows) > 1 else 5}
        plot(time, ((_kibibytes(row), row.times) for row in rows), form, label=label_of(name), **style)
        error.plot(list(map(_kibibytes, rows)), [row.error for row in rows], form, **style)
    time.set(ylabel="milliseconds", ylim=(0, time.get_ylim()[1] * 1.05))
    error.set(xlabel="KiB of the table that are read", ylabel="relative L2 error", yscale="log")
    for axes in (time, error):
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
    return with_legend(figure, 2)


def figures(record: Record) -> Iterator[tuple[str, Figure]]:
    timed = [group for group in record.groups if group.best(*RUNGS)]
    if record.suite == "ladder" and timed:
        yield "rungs", _ladder(record, next(iter(by_kind(timed).values())))
    if record.suite != "lut":
        return
    first, groups = comparisons(record)
    if groups:
        yield from _sources(record, first, groups)
    if swept := [group for group in timed if any(len(rows) > 1 for rows in _families(group).values())]:
        yield "sizes", _sizes(record, typical(swept))
