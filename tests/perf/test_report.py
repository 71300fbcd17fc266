"""The report, on made-up records."""

import csv
import json
from pathlib import Path

import pytest

from perf.report import (
    batch_figure,
    csv_files,
    overview,
    scaling,
    source_curves,
    source_figures,
    source_readings,
    source_sizes,
    sweep_figures,
    tables,
)
from perf.report.__main__ import report
from perf.report.records import load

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


def markdown(suite, rows):
    return "\n".join(tables.sections(load(write(suite, rows))))


def sources(control):
    times = {"texture1d": 1.0, "global": 1.03, "constant": 2.0}
    rows = [row("texfft", ms, twiddles=name, fetch="each") for name, ms in times.items()]
    return [*rows, row("texfft", control, twiddles="texture1d", fetch="each", variant="control")]


def test_ratios_take_the_best_cufft_and_scale_the_cpus_batch():
    rows = [row("texfft", 1), row("cufft", 3), row("cufft-tiled", 2), row("copy", 0.5), row("cpu", 5, batch=100)]
    assert "| 2^12 | 1000 | 1.00 | 2.00 | 2.00x | 0.500 | 50x |" in markdown("fft", rows)


def test_the_control_decides_what_is_a_tie():
    assert "texfft texture1d each is fastest" in markdown("lut", sources(control=1.0))
    assert "2 of 3 tie for fastest" in markdown("lut", sources(control=1.04))


def test_the_break_even_filter_is_where_texfft_stays_ahead():
    direct = {5: 0.5, 9: 1.2, 17: 1.0, 33: 2, 65: 4}
    rows = [made for taps, ms in direct.items() for made in (row("texfft", 1, 1, taps), row("direct", ms, 1, taps))]
    assert "texfft beats the direct sum from 33 taps on" in markdown("conv", rows)


def test_a_reason_stays_text():
    rows = [row("texfft", None, status="failed", reason="a|b\n<script>")]
    assert r"| failed | a\|b \<script\> |" in markdown("fft", rows)


def test_speed_is_drawn_from_zero():
    figure = sweep_figures.speed(load(write("fft", [row("texfft", 1), row("cufft", 1.01), row("copy", 0.99)])))
    assert figure.axes[0].get_ylim()[0] == 0
    assert [line.get_ydata()[0] for line in figure.axes[0].lines] == pytest.approx([4.096, 4.096 / 1.01, 4.096 / 0.99])


def test_each_batch_of_a_length_has_a_cell():
    rows = [row("texfft", 1, 4), row("cufft", 2, 4), row("texfft", 4, 64, group=1), row("cufft", 3, 64, group=1)]
    cells = batch_figure.ratios(load(write("batches", rows))).axes[0].texts
    assert [(cell.get_position(), cell.get_text()) for cell in cells] == [((0, 0), "2.00"), ((0, 1), "0.75")]


def test_published_records_get_a_page_and_named_ones_leave_it_alone():
    path = write("lut", [*sources(control=1.0), row("cufft", 1), row("copy", 0.9)])
    report([], None)
    page = Path("results/gpu/README.md").read_text()
    for name in ("speed", "sources", "trade-off", "error"):
        assert f"(../../docs/figures/gpu-lut-{name}.png)" in page
        assert Path(f"docs/figures/gpu-lut-{name}.png").read_bytes().startswith(b"\x89PNG")
        assert Path(f"build/report/gpu-lut-{name}.pdf").read_bytes().startswith(b"%PDF")
    assert len(Path("build/report/gpu-lut.csv").read_text().splitlines()) == 7
    assert {file.suffix for folder in ("docs", "results") for file in Path(folder).rglob("*.*")} == {
        ".png",
        ".md",
        ".json",
    }
    write("lut", [])
    report([path], None)
    assert Path("build/report/README.md").exists()
    assert Path("results/gpu/README.md").read_text() == page


def test_every_source_has_a_curve_in_the_default_fetch_mode():
    rows = []
    for group, length in enumerate((256, 512, 1024)):
        for name in ("texture1d", "_$mine$.cuh:8")[: 1 if length == 512 else 2]:
            for fetch, ms in (("each", 2), ("per-stage", 1)):
                rows.append(row("texfft", ms, twiddles=name, fetch=fetch, group=group))
                rows[-1]["case"]["shape"] = [length]
                rows[-1]["error"]["l2"] = ms * len(name) * length * 1e-10
    record = load(write("lut", rows))
    speed, error = source_curves.speed(record), source_curves.error(record)
    assert [text.get_text() for text in error.legends[0].texts] == ["texture1d", r" _\$mine\$.cuh:8"]
    assert [list(line.get_ydata()) for line in speed.axes[0].lines] == [pytest.approx([0.256, 1.024])] * 2
    assert list(error.axes[0].lines[1].get_ydata()) == pytest.approx([13 * 256e-10, 13 * 1024e-10])


def test_a_family_of_tables_is_a_curve_over_their_bytes():
    def sized(name, size, ms, **fields):
        table = {"bytes": size, "build_ms": 1, "error": 0}
        return row("texfft", ms, twiddles=name, table=table, **{"fetch": "per-stage"} | fields)

    rows = [sized("texture1d", 9000, 1), sized("coarse-fine", 800, 2), sized("coarse-fine", 800, 5, fetch="each")]
    rows += [sized("coarse-fine:2", 8000, 0.5, variant="sized"), sized("coarse-fine:8", 2000, 3, variant="sized")]
    record = load(write("lut", rows))
    curves = {line.get_label(): line.get_xydata().tolist() for line in source_sizes.sizes(record).axes[0].lines}
    assert curves == {"coarse-fine": [[800, 2], [2000, 3], [8000, 0.5]], "texture1d": [[9000, 1]]}
    assert [cell.get_text() for cell in source_figures.sources(record).axes[0].texts] == ["best", "2.00", "5.00"]
    assert source_sizes.sizes(load(write("lut", rows[:3]))) is None


def test_counters_and_energy_get_tables_and_a_figure():
    counters = {"l2_bytes": 3e6, "dram_bytes": 2e6, "stall": "wait", "stall_share": 0.25, "instructions": 7e6}
    energy = {"joules": 4e-6, "watts": 500, "call_ms": 1.1, "clocks": {"sm_mhz": 1755, "memory_mhz": 2619}}
    rows = [row("texfft", 1, twiddles=name, fetch="per-stage", counters=counters) for name in ("a", "b")]
    rows[0] |= {"energy": energy, "counters": counters | {"texture_hit_rate": 0.5}}
    record = load(write("lut", rows))
    text = "\n".join(source_readings.sections(record))
    assert "| texfft a per-stage | wait 25% | 1.000 | 50.0% | 3 | 2 | 7 |" in text
    assert "| texfft a per-stage | 4.000 | 500 | 1.000 | 1.100 | 1755 |" in text
    assert [axes.patches[0].get_width() for axes in source_readings.counters(record).axes] == pytest.approx([1, 4, 7])


def test_the_race_of_tuned_sources_has_a_cell_for_each_shape():
    times = {("a", "default"): 1.2, ("a", "tuned"): 1, ("b", "default"): 1.5, ("b", "tuned"): 1.005}
    rows = [row("texfft", ms, twiddles=name, variant=variant) for (name, variant), ms in times.items()]
    cells = source_figures.tuned(load(write("tune", rows))).axes[0].texts
    assert [cell.get_text() for cell in cells] == ["1.20", "tie", "1.50", "tie"]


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
    text = "\n".join(scaling.sections(load(study({"gbs": None}, {"status": "failed", "speedup": None, "ms": None}))))
    assert "| host | 0 | pinned | 45 |" in text
    assert "| 2 of 2^4 | 0 | failed |" in text


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"shape": ["long"]}, "cannot be shown"), ({"memory_budget": 1}, "device_bytes"), ({"speedup": 1e999}, "finite")],
)
def test_a_valid_record_that_cannot_be_shown_is_named(fields, cause, monkeypatch):
    monkeypatch.setattr("perf.report.__main__.FIGURES", {})
    with pytest.raises(ValueError, match=rf"multigpu\.json: .*{cause}"):
        report([study(scaling_row=fields)], None)
    assert not Path("build/report/README.md").exists()


def test_the_overview_joins_the_lengths_of_several_suites_with_the_random_quantiles():
    def record(suite, *ratios):
        pairs = [[row("texfft", 1, group=i), row("cufft", ratio, group=i)] for i, ratio in enumerate(ratios)]
        return load(write(suite, [each for pair in pairs for each in pair]))

    records = [record("fft", 2), record("smooth", 3), record("batches", 9), record("random", 4, 0.5, 1.5)]
    lengths, quantiles = overview.figure(records).axes
    assert list(lengths.lines[0].get_ydata()) == [2, 3]
    assert {"least: 0.50x", "median: 1.50x", "most: 4.00x"} <= {text.get_text() for text in quantiles.texts}
    assert overview.figure(records[:3]) is None
