"""The report, on made-up records."""

import csv
import dataclasses
import json
import os
from pathlib import Path

import pytest

from perf.report import csv_files, overview, scaling, source_figures, source_tables, sweep_figures, sweep_tables
from perf.report.__main__ import report, untimed
from perf.report.records import load
from perf.report.tables import Table

RUN = {
    **dict.fromkeys(("command", "cpu", "gpu", "driver", "cuda", "cufft"), "made up"),
    **dict.fromkeys(("seed", "seconds", "cores", "architecture"), 1),
    "commit": "unknown",
    "date": "2000-01-01T00:00:00Z",
    "complete": True,
    "kernel_cache": "cold",
}


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def row(contender, ms, batch=1000, taps=None, **fields):
    case = {"op": "c2c", "precision": "f32", "shape": [4096], "batch": batch}
    case |= {"placement": "out-of-place", "regime": "streaming"}
    case |= {"op": "conv-real", "filter": [taps]} if taps else {}
    start = {"group": taps or 0, "case": case, "contender": contender}
    if ms is None:
        return start | fields
    return start | {
        "status": "ok",
        "ms": {"median": ms, "q1": ms, "q3": ms, "method": "events", "calls": 1, "samples": [ms] * 10},
        "error": {"l2": 1e-7, "limit": 4e-6, "reference": "cufft-f64", "scalars": 1},
        "plan": {"ms": 1, "threads": 1},
        **fields,
    }


def write(suite, rows, **sections):
    path = Path("results/gpu") / f"{suite}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"schema": 1, "suite": suite, "run": RUN, "rows": rows, **sections}))
    return path


def text_of(tables):
    return "\n".join(f"{table.note}\n{table.markdown()}" for table in tables if table.lines)


def markdown(suite, rows):
    return text_of(sweep_tables.tables(load(write(suite, rows))))


def curves(axes):
    return {line.get_label(): line.get_xydata().tolist() for line in axes.lines if line.get_label()[0] != "_"}


def sources(control):
    times = {"texture1d": 1.0, "global": 1.03, "constant": 2.0}
    rows = [row("texfft", ms, twiddles=name, fetch="each") for name, ms in times.items()]
    return [*rows, row("texfft", control, twiddles="texture1d", fetch="each", variant="control")]


def test_ratios_take_the_best_cufft_and_scale_the_cpus_batch():
    rows = [row("texfft", 1), row("cufft", 3), row("cufft-tiled", 2), row("copy", 0.5), row("cpu", 5, batch=100)]
    assert "| 2^12 | 1000 | 1.00 | 2.00 | 2.00x | 0.500 | 50x |" in markdown("fft", rows)


def test_the_control_decides_what_is_a_tie():
    assert "| 1.03x |" in markdown("fft", [*sources(control=1.0), row("cufft", 1.03)])
    assert "| 1.03x (tie) |" in markdown("fft", [*sources(control=1.04)[::3], row("cufft", 1.03)])


def test_a_rate_on_chip_counts_every_repeat_of_a_transform():
    rows = [row("texfft", 2), row("copy", 1)]
    for made in rows:
        made["case"]["regime"] = "on-chip"
    own, copy = load(write("lut", rows)).groups[0].rows
    assert (own.rates.median, copy.rates.median) == pytest.approx((9 * 4.096 / 2, 4.096))


def test_the_break_even_filter_is_where_texfft_stays_ahead():
    direct = {5: 0.5, 9: 1.2, 17: 1.0, 33: 2, 65: 4}
    rows = [made for taps, ms in direct.items() for made in (row("texfft", 1, 1, taps), row("direct", ms, 1, taps))]
    assert "texfft beats the direct sum from 33 taps on" in markdown("conv", rows)


def test_a_reason_stays_text():
    table = untimed(load(write("fft", [row("texfft", None, status="failed", reason="a|b\n<script>")])))
    assert r"| failed | a\|b \<script\> |" in table.markdown()


def test_a_table_as_latex():
    table = Table("", [{"size": "2^10", "empty": "", "share": r"5% of \input{a_b} & [c]"}])
    assert table.latex().splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"size & share \\",
        r"\midrule",
        r"$2^{10}$ & 5\% of \textbackslash{}input\{a\_b\} \& {[}c] \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_speed_is_drawn_from_zero_in_a_column_with_its_quartiles():
    rows = [row("texfft", 1), row("cufft", 4)]
    rows[0]["ms"] |= {"q1": 0.5, "q3": 2}
    figure = dict(sweep_figures.figures(load(write("fft", rows))))["speed"]
    (axes,) = figure.axes
    assert (axes.get_ylim()[0], figure.get_figwidth()) == (0, 3.4)
    assert curves(axes) == {"cuFFT": [[4096, 1.024]], "texfft": [[4096, 4.096]]}
    assert axes.collections[-1].get_segments()[0][:, 1] == pytest.approx([2.048, 8.192])


def test_published_records_get_a_page_and_named_ones_leave_it_alone():
    path = write("lut", [*sources(control=1.0), *[row("cufft", 1)] * 40])
    Path("README.md").write_text("![](docs/figures/gpu-lut-sources.png)")
    report([], None)
    page = Path("results/gpu/README.md").read_text()
    assert page.startswith("# Benchmark results\n\n- [lut](#lut)\n")
    assert page.count("![") == page.count("(../../docs/figures/gpu-lut-sources.png)") == 1
    assert os.listdir("docs/figures") == ["gpu-lut-sources.png"]
    assert "| constant | 2.00 |" in page
    assert "[44 lines, as CSV](gpu-lut.rows.csv)" in page
    for name in ("results/gpu/gpu-lut.rows.csv", "build/report/gpu-lut.csv"):
        assert len(Path(name).read_text().splitlines()) == 45
    assert Path("build/report/gpu-lut-error.pdf").read_bytes().startswith(b"%PDF")
    assert r"constant & 2.00 \\" in Path("build/report/gpu-lut.sources.tex").read_text()
    write("lut", [])
    report([path], None)
    assert Path("build/report/README.md").exists()
    assert Path("results/gpu/README.md").read_text() == page


def test_sources_are_timed_in_their_better_mode_against_the_first():
    rows = []
    for group, length in enumerate((256, 512, 1024)):
        for name in ("texture1d", "$mine$.cuh:8")[: 1 if length == 512 else 2]:
            for fetch, ms in (("each", 1 if name == "texture1d" else 9), ("per-stage", 2 + group)):
                rows.append(row("texfft", ms, twiddles=name, fetch=fetch, group=group))
                rows[-1]["case"]["shape"] = [length]
                rows[-1]["error"]["l2"] = ms
    record = load(write("lut", rows))
    assert r"| \$mine\$.cuh:8 | 2.00-4.00 |" in text_of(source_tables.tables(record))
    figures = dict(source_figures.figures(record))
    values = {
        name: [[x for x, _ in marks] for marks in curves(each.axes[0]).values()] for name, each in figures.items()
    }
    assert values == {"sources": [[100], [300]], "error": [[2, 2], [4, 4]]}


def test_a_family_of_tables_is_a_curve_over_the_bytes_that_are_read():
    def sized(name, kibibytes, ms, **fields):
        table = {"bytes": 1 << 20, "read_bytes": 1024 * kibibytes, "build_ms": 1, "error": 0}
        return row("texfft", ms, twiddles=name, table=table, **{"fetch": "per-stage"} | fields)

    rows = [sized("texture1d", 32, 1), sized("coarse-fine", 1, 2), sized("coarse-fine", 1, 5, fetch="each")]
    rows += [sized("coarse-fine:2", 8, 0.5, variant="sized"), sized("coarse-fine:8", 2, 3, variant="sized")]
    figure = dict(source_figures.figures(load(write("lut", rows))))["sizes"]
    assert curves(figure.axes[0]) == {"coarse-fine": [[1, 2], [2, 3], [8, 0.5]], "texture1d": [[32, 1]]}
    assert "sizes" not in dict(source_figures.figures(load(write("lut", rows[:3]))))


def test_counters_and_energy_are_in_the_table_of_readings():
    counters = {"l2_bytes": 3e6, "dram_bytes": 2e6, "stall": "wait", "stall_share": 0.25, "instructions": 7e6}
    energy = {"joules": 4e-6, "watts": 500, "call_ms": 1.1, "clocks": {"sm_mhz": 1755, "memory_mhz": 2619}}
    rows = [row("texfft", 1, twiddles=name, fetch="per-stage", counters=counters) for name in ("a", "b")]
    rows[0] |= {"energy": energy, "counters": counters | {"texture_busy": 0.5}}
    assert "| a | 1.000 | 1.0e-07 | 7 | 50% | 4.00 |" in text_of(source_tables.tables(load(write("lut", rows))))


def test_the_ladder_holds_each_table_against_the_first_on_its_own_rung():
    times = {("textbook", "a"): 8, ("textbook", "b"): 6, ("texfft", "a"): 1, ("texfft", "b"): 1.5}
    rows = [row(rung, ms, twiddles=name) for (rung, name), ms in times.items()]
    record = load(
        write("ladder", [*rows, row("shared-memory", None, status="unsupported", reason="long"), row("cufft", 2)])
    )
    assert "| textbook b | 6.000 |" in text_of(source_tables.tables(record))
    ((_, figure),) = source_figures.figures(record)
    assert curves(figure.axes[0])["cuFFT"] == [[4096, 2]]
    assert [
        line.get_ydata()[0] for line in figure.axes[1].lines if line.get_marker() == "s" and len(line.get_ydata())
    ] == [0.75, 1.5]


def csv_lines(path, ending=".csv"):
    return list(csv.DictReader(csv_files.tables(load(path))[ending].splitlines(keepends=True)))


def test_csv_has_a_column_for_each_field():
    rows = [row("texfft", 1.5, offset=-2), row("cufft", None, status="failed", reason='a,"b"\nc')]
    rows[1]["case"]["shape"] = [4, 8]
    timed, failed = csv_lines(write("fft", rows))
    assert [timed[key] for key in ("case.shape", "ms.median", "offset", "reason")] == ["4096", "1.5", "-2", ""]
    assert [failed[key] for key in ("case.shape", "ms.median", "reason")] == ["4x8", "", 'a,"b"\nc']
    assert csv_lines(study(), "-links.csv")[0]["two_way_gbs"] == "45"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-A1", "@SUM(A1)", " =1", "\t1"])
def test_a_formula_stays_text_in_csv(text):
    (line,) = csv_lines(write("fft", [row("texfft", None, status="failed", reason=text, **{text: 1})]))
    assert line["reason"] == f"'{text}"
    assert line[f"'{text}"] == "1"


def test_a_file_that_is_no_record_is_named():
    Path("a.json").write_text("{}")
    with pytest.raises(ValueError, match=r"a\.json: not a benchmark record"):
        report([Path("a.json")], None)


def study(link=(), scaling_row=()):
    links = [{"from": "host", "to": 0, "route": "pinned", "gbs": 50, "two_way_gbs": 45} | dict(link)]
    fields = {"contender": "texfft", "scaling": "strong", "placement": "resident", "shape": [16], "batch": 2}
    fields |= {"gpus": [0], "shared_gpu": False, "status": "ok"} | dict(scaling_row)
    return write("multigpu", [], gpus=[], links=links, scaling=[fields], models=[])


def test_a_whole_number_may_have_a_fraction_of_zero():
    made = row("texfft", 1, batch=8.0)
    made["case"]["shape"] = [16.0]
    assert "| 2^4 | 8 | 1.00 |" in markdown("fft", [made])


def test_a_study_with_gaps_is_reported():
    text = text_of(scaling.tables(load(study({"gbs": None}, {"status": "failed", "speedup": None, "ms": None}))))
    assert "| host | 0 | pinned | 45 |" in text
    assert "| 2 of 2^4 | 0 | failed |" in text


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"shape": ["long"]}, "cannot be shown"), ({"memory_budget": 1}, "device_bytes"), ({"speedup": 1e999}, "finite")],
)
def test_a_valid_record_that_cannot_be_shown_is_named(fields, cause):
    with pytest.raises(ValueError, match=rf"multigpu\.json: .*{cause}"):
        report([study(scaling_row=fields)], None)
    assert not Path("build/report/README.md").exists()


def test_the_overview_joins_the_lengths_of_several_suites_with_the_random_quantiles():
    def record(suite, *ratios):
        pairs = [[row("texfft", 1, group=i), row("cufft", ratio, group=i)] for i, ratio in enumerate(ratios)]
        return load(write(suite, [each for pair in pairs for each in pair]))

    records = [record("fft", 2), record("smooth", 3), record("batches", 9), record("random", 4, 0.5, 1.5)]
    part = dataclasses.replace(record("shapes", 7), path=Path("shapes-short.json"))
    lengths, quantiles = overview.figure([*records, part]).axes
    assert list(lengths.lines[0].get_ydata()) == [2, 3]
    assert {"least: 0.50x", "median: 1.50x", "most: 4.00x"} <= {text.get_text() for text in quantiles.texts}
    assert overview.figure(records[:3]) is None
