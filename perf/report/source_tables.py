"""The tables of the suites that compare twiddle sources."""

from collections.abc import Callable

from .records import Group, Record, Row, by_kind
from .tables import Table, error_of, number

# The head of a column: the field of a row, its key there, its unit and its format.
READINGS = {
    "KiB read": ("table", "read_bytes", 1024, ".3g"),
    "M instructions": ("counters", "instructions", 1e6, ".4g"),
    "M texture requests": ("counters", "texture_requests", 1e6, ".3g"),
    "issue busy": ("counters", "issue_busy", 1, ".0%"),
    "LSU busy": ("counters", "lsu_busy", 1, ".0%"),
    "texture busy": ("counters", "texture_busy", 1, ".0%"),
    "microjoules": ("energy", "joules", 1e-6, "#.3g"),
}


def by_source(group: Group, rank: Callable[[Row], float] = lambda row: row.ms) -> dict[str, Row]:
    """Each source's row in the fetch mode that ranks least, without the rows that only sweep a table's size."""
    modes: dict[str, list[Row]] = {}
    for row in group.timed("texfft"):
        if not row.text("variant"):
            modes.setdefault(row.text("twiddles"), []).append(row)
    return {name: min(rows, key=rank) for name, rows in modes.items()}


def per_stage_first(row: Row) -> float:
    return row.text("fetch") != "per-stage"


def comparisons(record: Record) -> tuple[str, list[Group]]:
    """The record's first source, and the groups in which it met others."""
    groups = [group for group in record.groups if len(by_source(group)) > 1]
    first = next(iter(by_source(groups[0]))) if groups else ""
    return first, [group for group in groups if first in by_source(group)]


def typical(groups: list[Group]) -> Group:
    """The one nearest to 4096 points, on chip if there is that regime: there sources part."""
    return min(groups, key=lambda group: (group.case.regime != "on-chip", abs(group.case.shape[0] - 4096)))


def _ranges(first: str, groups: list[Group]) -> Table:
    ratios: dict[str, dict[str, list[float]]] = {}
    for group in groups:
        case, rows = group.case, by_source(group)
        head = f"{case.regime} {case.precision}" + ", other lengths" * (case.shape[0].bit_count() > 1)
        for name, row in rows.items():
            ratios.setdefault(name, {}).setdefault(head, []).append(row.ms / rows[first].ms)
    lines = [
        {"source": name}
        | {head: "-".join(dict.fromkeys(f"{end(of):.2f}" for end in (min, max))) for head, of in heads.items()}
        for name, heads in ratios.items()
    ]
    return Table("Sources", lines, note=f"Time over {first}'s, over the lengths, each in its better fetch mode.")


def _readings(row: Row) -> dict[str, str]:
    line = {"ms": f"{row.ms:#.4g}", "error": error_of(row)}
    for head, (field, key, unit, form) in READINGS.items():
        value = row.fields.get(field, {}).get(key)
        line[head] = number(value and value / unit, form)
    return line


def _times(kind: str, groups: list[Group]) -> Table:
    lines: dict[str, dict[str, str]] = {}
    for group in groups:
        for row in group.timed(""):
            lines.setdefault(row.name, {"contender": row.name})[group.case.size] = f"{row.ms:#.4g}"
    return Table(kind, [lines[name] for name in sorted(lines)], note="Milliseconds.")


def tables(record: Record) -> list[Table]:
    if record.suite != "lut":
        return [_times(kind, groups) for kind, groups in by_kind(record.groups).items()]
    rows = [row for group in record.groups for row in group.rows if row.ok]
    lines = [{"kind": row.case.kind, "size": row.case.size, "contender": row.name} | _readings(row) for row in rows]
    first, groups = comparisons(record)
    if not groups:
        return [Table("Rows", lines, 3)]
    group = typical(groups)
    chosen = by_source(group, per_stage_first)
    setting = f"{group.case.kind}, {group.case.size}, in the fetch mode {chosen[first].text('fetch') or 'auto'}."
    readings = [{"source": name} | _readings(row) for name, row in chosen.items()]
    return [_ranges(first, groups), Table("Readings", readings, note=setting), Table("Rows", lines, 3)]
