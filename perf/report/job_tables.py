"""The tables of the suites whose rows are named jobs."""

import statistics

from .records import Group, Record, Row
from .tables import Table, error_of, time_of


def _first_call_line(row: Row) -> dict[str, str]:
    samples = row.fields["ms"]["samples"]
    return {
        "job": row.fields["case"]["name"],
        "contender": row.name,
        "first call ms": f"{row.fields['plan']['ms']:.1f}",
        "later calls: median ms": f"{row.ms:.2f}",
        "largest ms": f"{max(samples):.2f}",
        "sum ms": f"{sum(samples):.2f}",
        "error": error_of(row),
    }


def _peak(row: Row | None) -> str:
    return f"{row.fields['peak_bytes'] / 2**20:.0f}" if row and "peak_bytes" in row.fields else ""


def _job_line(group: Group, rival: Row | None) -> dict[str, str]:
    own = group.own()
    return {
        "job": group.rows[0].fields["case"].get("name", group.case.size),
        "rival": rival.text("variant") or rival.name if rival else "",
        "texfft ms": time_of(own),
        "rival ms": time_of(rival),
        "speed-up": group.speed_up(own, rival),
        "peak MiB": _peak(own),
        "rival's peak MiB": _peak(rival),
        "error": error_of(own),
        "rival's error": error_of(rival),
    }


def _best_rival(group: Group) -> Row | None:
    return min(
        (row for row in group.timed("") if row.text("contender") != "texfft"), key=lambda row: row.ms, default=None
    )


def _programs(record: Record) -> Table:
    """texfft beside the plain program, and the times of the other ways to run it."""
    lines, ratios = [], []
    for group in record.groups:
        rows = {(row.text("contender"), row.text("variant")): row for row in group.timed("")}
        own, eager = group.own(), rows.get(("cufft", "eager"))
        ratios += [eager.ms / own.ms] if own and eager else []
        others = {
            "Inductor ms": time_of(rows.get(("cufft", "Inductor"))),
            "stand-in ms": time_of(rows.get(("stand-in", "eager"))),
            "first call s": f"{own.fields['plan']['ms'] / 1000:.1f}" if own else "",
        }
        lines.append(_job_line(group, eager) | others)
    mean = f"The geometric mean is {statistics.geometric_mean(ratios):.2f}x eager." if ratios else ""
    return Table("Jobs", lines, 2, mean)


def tables(record: Record) -> list[Table]:
    if record.suite == "programs":
        return [_programs(record)]
    if record.suite == "first-call":
        return [Table("Jobs", [_first_call_line(row) for group in record.groups for row in group.timed("")], 2)]
    return [Table("Jobs", [_job_line(group, _best_rival(group)) for group in record.groups], 2)]
