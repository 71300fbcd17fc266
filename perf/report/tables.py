"""A table, as Markdown and as LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from .records import Row

LATEX = {letter: rf"\{letter}" for letter in "&%$#_{}"} | {"\\": r"\textbackslash{}", "~": r"\~{}", "^": r"\^{}"}
LATEX |= {letter: f"${letter}$" for letter in "<>|*"} | {"[": "{[}"}


@dataclass(frozen=True)
class Table:
    title: str
    lines: Sequence[dict[str, str]]
    text_columns: int = 1
    note: str = ""

    def cells(self) -> list[list[str]]:
        """The heads, and then each line. Columns that are empty in every line are left out."""
        heads = [head for head in dict.fromkeys(chain(*self.lines)) if any(line.get(head) for line in self.lines)]
        return [heads, *([line.get(head, "") for head in heads] for line in self.lines)]

    def markdown(self) -> str:
        heads, *lines = ([escape(cell) for cell in line] for line in self.cells())
        rule = [":--" if i < self.text_columns else "--:" for i in range(len(heads))]
        return "\n".join(f"| {' | '.join(line)} |" for line in (heads, rule, *lines))

    def latex(self) -> str:
        """A `tabular` for the package booktabs."""
        cells = self.cells()
        heads, *lines = (" & ".join(map(_latex, line)) + r" \\" for line in cells)
        columns = "".join("l" if i < self.text_columns else "r" for i in range(len(cells[0])))
        body = [r"\toprule", heads, r"\midrule", *lines, r"\bottomrule"]
        return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}", ""])


def escape(text: str) -> str:
    """Keeps a record's text from being read as Markdown or HTML."""
    return re.sub(r"([\\`*_\[\]<>|&$])", r"\\\1", " ".join(text.split()))


def _latex(text: str) -> str:
    plain = " ".join(text.split())
    return re.sub(
        r"2\^(\d+)|.", lambda found: f"$2^{{{found[1]}}}$" if found[1] else LATEX.get(found[0], found[0]), plain
    )


def number(value: float | None, form: str = ".3g") -> str:
    """A record has null for NaN and infinity."""
    return "" if value is None else format(value, form)


def time_of(row: Row | None) -> str:
    return f"{row.ms:#.3g}".rstrip(".") if row else ""


def error_of(row: Row | None) -> str:
    return f"{row.error:.1e}" if row else ""
