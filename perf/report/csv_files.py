"""A record as CSV, for a spreadsheet or a paper's own plots."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from .records import Record

FORMULA_STARTS = ("=", "+", "-", "@")


def _cell(value: object) -> object:
    """An apostrophe before a text keeps a spreadsheet from running it as a formula."""
    if isinstance(value, str) and (value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value


def _columns(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in fields.items():
        if isinstance(value, dict):
            yield from _columns(value, f"{prefix}{key}.")
        elif isinstance(value, list) and key in ("shape", "filter"):
            yield prefix + key, value[0] if len(value) == 1 else "x".join(map(str, value))
        else:
            yield prefix + key, json.dumps(value) if isinstance(value, list) else value


def csv_text(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(map(_cell, line) for line in lines)
    return text.getvalue()


def _text(items: Sequence[dict[str, Any]]) -> str:
    lines = [dict(_columns(item)) for item in items]
    heads = list(dict.fromkeys(chain(*lines)))
    return csv_text([heads, *(map(line.get, heads) for line in lines)])


def tables(record: Record) -> dict[str, str]:
    """The rows, and each list of a scaling study, by the ending of its file's name."""
    lists = {".csv": [row.fields for group in record.groups for row in group.rows]}
    lists |= {f"-{name}.csv": record.sections.get(name, []) for name in ("links", "scaling", "world", "workloads")}
    lists["-models.csv"] = [
        {key: value for key, value in model.items() if key != "points"} | point
        for model in record.sections.get("models", [])
        for point in model["points"]
    ]
    return {ending: _text(items) for ending, items in lists.items() if items}
