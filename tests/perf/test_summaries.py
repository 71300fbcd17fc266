"""The report's summaries, on made-up records."""

import re
from pathlib import Path

from test_report import row, write

from perf.report.__main__ import report


def page(suite, rows):
    report([write(suite, rows)], Path("out"))
    return Path("out/README.md").read_text()


def test_ratios_are_summarised_with_the_worst_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [row("texfft", None, group=0, status="failed", reason="no memory"), row("cufft", 1, group=0)]
    for group, ms in enumerate((0.25, 2, 1), 1):
        rows += [row("texfft", ms, group, group=group), row("cufft", 1, group, group=group)]
    text = page("random", rows)
    assert "| cuFFT | 3 | 1.26x | 2 | 0.50x | 0.60x | 0.75x | 1.00x | 2.50x | 3.40x | 4.00x |" in text
    for group in range(4, 8):
        rows += [row("texfft", 0.5, group=group), row("cufft", 1, group=group)]
    worst = page("random", rows).split("### ")[2]
    assert re.findall(r"\S+x", worst.split("--: |\n")[-1]) == ["0.50x", "1.00x", "2.00x", "2.00x", "2.00x"]


def test_vkfft_gets_its_own_summary_and_one_with_cufft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [row("texfft", 1), row("cufft", 4), row("vkfft", 2), row("vkfft", 0.5, variant="useLUT")]
    rows += [row("texfft", 1, group=1), row("cufft", 1, group=1)]
    for made in rows[:4]:
        made["case"]["interleaved"] = True
    text = page("any", rows)
    for line in (
        "| cuFFT | 2 | 2.00x |",
        "| VkFFT | 1 | 0.50x |",
        "| the better one | 2 | 0.71x |",
        "f32, interleaved,",
    ):
        assert line in text


def test_a_compilation_among_first_calls_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = row("texfft", 1)
    made["case"]["name"] = "new-length"
    made["ms"]["samples"] = [1] * 8 + [300]
    assert "| new-length | texfft | 1.0 | 1.00 | 300.00 | 308.00 | 1.0e-07 |" in page("first-call", [made])


def test_a_program_is_compared_with_its_eager_self(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [row("cufft", 6, variant="eager"), row("texfft", 2, variant="fused"), row("stand-in", 5, variant="eager")]
    for made in rows:
        made["case"]["name"] = "radar"
    text = page("programs", rows)
    assert "| radar | eager | 2.00 | 6.00 | 3.00x | 1.0e-07 | 1.0e-07 | 5.00 |" in text
    assert "The geometric mean is 3.00x eager." in text


def test_a_named_job_stands_beside_its_fastest_rival(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [row("texfft", 0.5), row("cufft", 4, variant="eager"), row("direct", 2, variant="a matrix product")]
    for made in rows:
        made["case"]["name"] = "dct-8x8"
    text = page("fused", rows)
    assert "| dct-8x8 | a matrix product | 0.500 | 2.00 | 4.00x | 1.0e-07 | 1.0e-07 |" in text
    assert "![" not in text
    for made, mebibytes in zip(rows, (96, 1, 700), strict=True):
        made["peak_bytes"] = mebibytes << 20
    assert "| 4.00x | 96 | 700 | 1.0e-07 |" in page("causal", rows)
