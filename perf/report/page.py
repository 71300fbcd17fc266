"""A page of results, and the files beside it."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from matplotlib.figure import Figure

from .csv_files import csv_text
from .tables import Table, escape

# A table with more lines is left to a CSV file.
MOST_LINES = 40
INTRODUCTION = "`./run report` writes this page. Times are medians, bars reach quartiles, and ties are within noise."


def save_text(path: Path, text: str) -> None:
    path.write_bytes(text.encode(errors="replace"))


def _slug(title: str) -> str:
    return re.sub(r"[^\w-]", "", title.lower().replace(" ", "-"))


@dataclass
class Page:
    path: Path
    figures: Path
    paper: Path
    """Gets every figure as PDF, every table as LaTeX and every record as CSV."""
    manual: str | None = None
    """With this, only the figures that it names are on the page."""
    titles: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)

    def add_section(self, title: str, text: str) -> None:
        self.titles.append(title)
        self.parts += [f"## {title}", text]

    def add_figure(self, stem: str, name: str, figure: Figure) -> None:
        figure.savefig(self.paper / f"{stem}-{name}.pdf", metadata={"CreationDate": None})
        shown = self.manual is None or f"figures/{stem}-{name}.png" in self.manual
        path = (self.figures if shown else self.paper) / f"{stem}-{name}.png"
        figure.savefig(path, dpi=160, metadata={"Software": None})
        self.parts += [f"![{name}]({quote(os.path.relpath(path, self.path.parent))})"] * shown

    def add_tables(self, stem: str, tables: Iterable[Table]) -> None:
        for table in (table for table in tables if table.lines):
            name = f"{stem}.{_slug(table.title)}"
            save_text(self.paper / f"{name}.tex", table.latex())
            self.parts += filter(None, (f"### {escape(table.title)}", escape(table.note)))
            if len(table.lines) <= MOST_LINES:
                self.parts.append(table.markdown())
            else:
                save_text(self.path.with_name(f"{name}.csv"), csv_text(table.cells()))
                self.parts.append(f"[{len(table.lines)} lines, as CSV]({quote(name)}.csv)")

    def save(self) -> None:
        repeats = [self.titles[:i].count(title) for i, title in enumerate(self.titles)]
        anchors = [_slug(title) + (f"-{n}" if n else "") for title, n in zip(self.titles, repeats, strict=True)]
        contents = "\n".join(f"- [{title}](#{anchor})" for title, anchor in zip(self.titles, anchors, strict=True))
        save_text(self.path, "\n\n".join(["# Benchmark results", contents, INTRODUCTION, *self.parts]) + "\n")
        print(f"Wrote {self.path}, with figures in {self.figures}, and PDF, LaTeX and CSV files in {self.paper}.")
