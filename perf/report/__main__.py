"""Makes the figures and tables of benchmark records."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context

from . import (
    csv_files,
    job_tables,
    overview,
    ranks,
    scaling,
    source_figures,
    source_tables,
    sweep_figures,
    sweep_tables,
)
from .page import Page, save_text
from .records import Record, load
from .style import SETTINGS
from .tables import Table, escape

UNPUBLISHED = Path("build/report")


def provenance(record: Record) -> str:
    run = record.run
    facts = [record.caption, *([f"driver {run['driver']}", run["cpu"]] if "gpu" in run else [])]
    facts += [f"{run['cores']} cores", f"commit {run['commit']}", run["date"][:10]]
    warning = "" if run["complete"] else " The sweep was interrupted."
    return escape(f"Made by {run['command']}: {', '.join(facts)}.{warning}")


def untimed(record: Record) -> Table:
    lines = [
        {"case": f"{row.case.kind}, {row.case.size}", "contender": row.name, "status": row.text("status")}
        | {"reason": row.text("reason")[:300]}
        for group in record.groups
        for row in group.rows
        if not row.ok
    ]
    return Table("Without a time", lines, 4)


def add_record(page: Page, stem: str, record: Record) -> None:
    if record.of_named_jobs:
        figures, tables = [], job_tables.tables(record)
    elif "scaling" in record.sections:
        figures, tables = list(scaling.figures(record)), scaling.tables(record)
    elif record.suite in ("lut", "ladder", "tune"):
        figures, tables = list(source_figures.figures(record)), source_tables.tables(record)
    else:
        figures, tables = list(sweep_figures.figures(record)), sweep_tables.tables(record)
    page.add_section(record.path.stem if record.is_part else record.suite, provenance(record))
    for name, figure in figures:
        page.add_figure(stem, name, figure)
    page.add_tables(stem, [*tables, untimed(record)])


def add_study(page: Page, stem: str, study: ranks.Study) -> None:
    sources = "\n".join(f"- {provenance(record)}" for record in study.records)
    page.add_section(f"ranks on {'GPUs' if 'gpu' in study.records[0].run else 'the CPU'}", sources)
    if figure := ranks.figure(study):
        page.add_figure(stem, "scaling", figure)
    page.add_tables(stem, ranks.tables(study))


@contextmanager
def blaming(*records: Record) -> Iterator[None]:
    """The schema leaves room for later releases, so a valid record may still hold what this one cannot show."""
    files = ", ".join(str(record.path) for record in records)
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{files}: the field {error} is missing") from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise ValueError(f"{files}: it holds a value that cannot be shown: {error}") from error


def write_page(page: Page, records: dict[str, Record]) -> None:
    """`records` are keyed by the stem of their files' names."""
    for folder in (page.figures, page.paper):
        folder.mkdir(parents=True, exist_ok=True)
    with blaming(*records.values()):
        if figure := overview.figure(list(records.values())):
            page.add_figure(page.path.parent.name, "overview", figure)
    for stem, record in records.items():
        with blaming(record):
            for ending, text in csv_files.tables(record).items():
                save_text(page.paper / f"{stem}{ending}", text)
            if "world" not in record.sections:
                add_record(page, stem, record)
    stems = {id(record): stem for stem, record in records.items()}
    of_ranks = [record for record in records.values() if "world" in record.sections]
    with blaming(*of_ranks):
        for study in ranks.studies(of_ranks):
            add_study(page, stems[id(study.records[-1])], study)
    page.save()


@rc_context(SETTINGS)
def report(paths: Sequence[Path], output: Path | None) -> None:
    if paths:  # records named one by one never replace the published pages
        output = output or UNPUBLISHED
        records = {f"{number}-{path.stem}": load(path) for number, path in enumerate(paths, 1)}
        return write_page(Page(output / "README.md", output, output), records)
    folders = sorted({path.parent for path in Path("results").glob("*/*.json")})
    if not folders:
        raise ValueError("there are no records in results/; run `texfft bench`, or name a record")
    manual = "".join(path.read_text(errors="replace") for path in (*Path().glob("*.md"), *Path().glob("docs/*.md")))
    for folder in folders:
        records = {f"{folder.name}-{path.stem}": load(path) for path in sorted(folder.glob("*.json"))}
        if output:
            write_page(Page(output / folder.name / "README.md", output / folder.name, output / folder.name), records)
        else:
            write_page(Page(folder / "README.md", Path("docs/figures"), UNPUBLISHED, manual), records)


def main(command: str = "./run report", words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog=command, description=__doc__)
    parser.add_argument("records", nargs="*", type=Path, help="default: every record in results/")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FOLDER",
        help="default: results/GPU/ and docs/figures/, and build/report/ for PDF, LaTeX, CSV and named records",
    )
    arguments = parser.parse_args(words)
    try:
        report(arguments.records, arguments.output)
    except (OSError, ValueError) as error:
        sys.exit(f"report: {error}")


if __name__ == "__main__":
    main()
