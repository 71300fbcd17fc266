"""The tables of a sweep over sizes: what its ratios to the rivals come to, and each case."""

import statistics
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from .records import Group, Record, Row, size_text
from .tables import Table, error_of, time_of

# At this fraction of a rival's speed a case counts as level with it.
LEVEL = 0.97
QUANTILES = {"least": 0, "10%": 0.1, "25%": 0.25, "median": 0.5, "75%": 0.75, "90%": 0.9, "most": 1}
WORST_SHOWN = 5


def _ratio_line(rival: str, races: Sequence[tuple[Row, Row]]) -> dict[str, str]:
    ratios = [peer.ms / own.ms for own, peer in races]
    line = {"rival": rival, "cases": str(len(races)), "geometric mean": f"{statistics.geometric_mean(ratios):.2f}x"}
    line[f"at {LEVEL}x or better"] = str(sum(ratio >= LEVEL for ratio in ratios))
    return line | {head: f"{np.quantile(ratios, fraction):.2f}x" for head, fraction in QUANTILES.items()}


def _case_line(group: Group, own: Row | None) -> dict[str, str]:
    cufft, vkfft, copy, cpu, direct = (group.best(name) for name in ("cufft", "vkfft", "copy", "cpu", "direct"))
    return {
        "kind": group.case.kind,
        "size": group.case.size + (f", {own.name}" if own and own is not group.own() else ""),
        "batch": "" if group.case.taps else str(group.case.batch),
        "texfft ms": time_of(own),
        "cuFFT ms": time_of(cufft),
        "vs cuFFT": group.speed_up(own, cufft),
        "VkFFT ms": time_of(vkfft),
        "vs VkFFT": group.speed_up(own, vkfft),
        "direct ms": time_of(direct),
        "vs direct": group.speed_up(own, direct),
        "copy ms": time_of(copy),
        "vs CPU": group.speed_up(own, cpu),
        "CPU ms": "" if copy else time_of(cpu),
        "error": error_of(own if copy else cpu),
        "cuFFT's error": error_of(cufft),
        "VkFFT's error": error_of(vkfft),
        "cuFFT's best set-up": cufft.text("variant") if cufft else "",
    }


def _break_even(groups: Sequence[Group]) -> Iterator[str]:
    """For each signal, the smallest filter from which texfft stays ahead of the direct sum."""
    for (_, shape), same in groupby(groups, key=lambda group: (group.case.kind, group.case.shape)):
        races = [(group, own, direct) for group in same if (own := group.own()) and (direct := group.best("direct"))]
        if len(races) < 2:
            continue
        ahead = [own.ms < direct.ms and not group.tie(own, direct) for group, own, direct in races]
        first = next((race[0].case for i, race in enumerate(races) if all(ahead[i:])), None)
        verdict = f"from {'x'.join(map(str, first.taps))} taps on" if first else "at no filter that both ran"
        if all(ahead):
            verdict += ", the smallest filter measured"
        yield f"On {size_text(shape)} samples, texfft beats the direct sum {verdict}."


def tables(record: Record) -> list[Table]:
    rivals = {"cuFFT": record.races("cufft"), "VkFFT": record.races("vkfft")}
    better = sorted(record.races("cufft", "vkfft"), key=lambda race: race[1].ms / race[0].ms)
    rivals["the better one"] = better if rivals["VkFFT"] else []
    worst = [group for own, _ in better[:WORST_SHOWN] for group in record.groups if group.own() is own]
    ratios = [_ratio_line(rival, races) for rival, races in rivals.items() if races]
    owns = [(group, own) for group in record.groups for own in group.timed("texfft") or (None,)]
    return [
        Table("Speed-up", ratios, note=f"Of {len(record.groups)} cases, those count that have both times."),
        Table("Worst cases", [_case_line(group, group.own()) for group in worst if len(better) > WORST_SHOWN], 2),
        Table("Cases", [_case_line(*pair) for pair in owns], 2, " ".join(_break_even(record.groups))),
    ]
