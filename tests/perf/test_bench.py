import json
import os
import signal
import subprocess
import time
from pathlib import Path

import jsonschema
import pytest

from perf.report.records import SCHEMA

PROGRAM = os.environ["TEXFFT_PROGRAM"]
ROOT = Path(__file__).parents[2]
COMMITTED = sorted((ROOT / "results").glob("*/*.json"))
SMALL = ("--device", "cpu", "--sizes", "64,100", "--batch", "2")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def texfft(*arguments, status=0):
    result = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def valid_record(path):
    record = json.loads(Path(path).read_text())
    jsonschema.validate(record, SCHEMA)
    return record


def test_committed_records_fit_the_schema_and_are_whole():
    if not COMMITTED:
        pytest.skip("results/ holds no record")
    for path in COMMITTED:
        record = valid_record(path)
        assert path.stem == record["suite"] or path.stem.startswith(f"{record['suite']}-")
        assert record["run"]["complete"]


def test_a_quick_run_writes_a_valid_record_and_leaves_results_alone():
    output = texfft("bench", "fft", "--quick")
    record = valid_record("bench-fft.json")
    assert os.listdir() == ["bench-fft.json"]
    assert record["run"]["command"] == "texfft bench fft --quick"
    assert {row["status"] for row in record["rows"]} == {"ok"}
    assert ("only the CPU engine" in output) == ("gpu" not in record["run"])
    assert "2^20" in output


@pytest.mark.parametrize(
    "arguments",
    [
        "shapes --op r2c,c2r --sizes 1000,6x10 --batch 3 --precision f32,f64",
        "conv --op conv-real,conv-complex --sizes 5000 --filters 18",
        "conv --sizes 70x131 --filters 7x6 --precision f64",
        "smooth --quick",
        "random --quick --seed 3",
        "primes --quick",
        "any --quick --seed 3",
        "shapes --op c2c,r2c,c2r --sizes 263,6x10,5x7 --batch 3 --precision f32,f64 --interleaved",
    ],
)
def test_every_contender_is_right(arguments):
    """On a GPU this takes in cuFFT's pipelines."""
    texfft("bench", *arguments.split(), "-o", "a.json")
    assert {row["status"] for row in valid_record("a.json")["rows"]} == {"ok"}


def test_the_schema_refuses_a_time_for_a_wrong_result():
    texfft("bench", "fft", *SMALL)
    record = valid_record("bench-fft.json")
    record["rows"][0] |= {"status": "wrong", "reason": "the error is 1"}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(record, SCHEMA)


def test_an_interrupted_sweep_keeps_its_rows():
    with subprocess.Popen([PROGRAM, "bench", "fft", "--device", "cpu", "-o", "new/a.json"]) as sweep:
        while sweep.poll() is None and not Path("new/a.json").exists():
            time.sleep(0.01)
        sweep.send_signal(signal.SIGTERM)
    record = valid_record("new/a.json")
    assert record["rows"]
    assert not record["run"]["complete"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("fft --sizes 12y", "'12y' is not a size"),
        ("fft --precision f16", "'f16' is not one of f32, f64"),
        ("fft --twiddles nope", "unknown twiddle source 'nope'"),
        ("fft --sizes 2^40", "input and output take 17592186044416 bytes"),
        ("fft --sizes 8 --batch 0", "a batch holds from one array"),
        ("fft --samples 3", "--samples"),
        ("fft --precision f64 --regime latency", "name the sizes"),
        ("fft --sizes 8 --batch 1 -o .", "not a regular file"),
        ("shapes --sizes 8 --op r2c --placement in-place", "only c2c runs in place"),
        ("conv --sizes 64x64 --filters 5", "the same number of axes"),
        ("lut", "need a GPU"),
        ("ladder", "need a GPU"),
        ("ladder --sizes 2^10 --regime on-chip", "no on-chip regime"),
        ("fft --twiddles texture2d", "choosing a twiddle source needs a GPU"),
        ("smooth --fetch each", "choosing a fetch mode needs a GPU"),
        ("fft --counters", "--counters needs a GPU"),
        ("fft --energy", "--energy needs a GPU"),
        ("lut --twiddles coarse-fine:8..2", "a range rises"),
        ("random --sizes 8", "--sizes"),
        ("any --sizes 8", "--sizes"),
        ("shapes --interleaved", "requires --sizes"),
        ("fft --quick --limits T4", "limits need a GPU"),
        ("primes --vkfft a.so", "choosing VkFFT as a rival needs a GPU"),
    ],
)
def test_bad_flags_are_refused_with_their_cause(arguments, words):
    assert words in texfft("bench", *arguments.split(), "--device", "cpu", status=1)
    assert not os.listdir()


def test_a_file_that_the_cpu_would_ignore_is_refused():
    Path("mine.tuning").write_text("f32 complex rows 16 | 22 | 8*8 p16 t256 r5 ahead4096\n")
    for flag, path in {"--twiddles": ROOT / "docs/examples/octant.cuh", "--tuning": "mine.tuning"}.items():
        assert "needs a GPU" in texfft("bench", "fft", *SMALL, flag, path, status=1)
    assert os.listdir() == ["mine.tuning"]


def test_only_first_calls_may_have_nine_samples():
    texfft("bench", "fft", *SMALL)
    record = valid_record("bench-fft.json")
    for row in record["rows"]:
        row["case"]["name"] = "new-length"
        del row["ms"]["samples"][9:]
    jsonschema.validate(record | {"suite": "first-call"}, SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(record, SCHEMA)


def test_compare_shows_only_what_changed_beyond_the_noise():
    texfft("bench", "fft", "--device", "cpu", "--sizes", "2^3..2^7", "--batch", "2")
    record = valid_record("bench-fft.json")
    rows = record["rows"]
    for row in rows:
        row["ms"]["samples"] = [1.0] * 11
    Path("a.json").write_text(json.dumps(record))
    rows[0]["ms"]["samples"] = [1.5] * 11
    rows[1]["ms"]["samples"] = [1.01] * 11
    rows[2]["ms"]["samples"] = [0.8, 1.1, 1.4] * 4
    rows[3]["status"] = "wrong"
    del rows[4]
    Path("b.json").write_text(json.dumps(record))
    lines = [" ".join(line.split()) for line in texfft("compare", "a.json", "b.json").splitlines()]
    assert lines[3:] == [
        "c2c f32 2^3 x2 cpu 1.000 1.500 1.50x slower",
        "c2c f32 2^6 x2 cpu 1.000 wrong",
        "2 changed, 2 the same within the noise, 1 only in A, 0 only in B",
    ]


def test_compare_tells_apart_the_rows_of_one_case():
    """Jobs that share a case go by their names, and a program's plans that share one by their order."""
    texfft("bench", "fft", "--device", "cpu", "--sizes", "8,8,8", "--batch", "2")
    record = valid_record("bench-fft.json")
    for ms, row in enumerate(record["rows"], 1):
        row["ms"]["samples"] = [ms] * 11
    Path("plans.json").write_text(json.dumps(record))
    assert "0 changed, 3 the same" in texfft("compare", "plans.json", "plans.json")
    for name, row in zip("xyz", record["rows"], strict=True):
        row["case"]["name"] = name
    Path("a.json").write_text(json.dumps(record))
    record["rows"][2]["ms"]["samples"] = [1] * 11
    Path("b.json").write_text(json.dumps(record | {"rows": record["rows"][:0:-1]}))
    lines = [" ".join(line.split()) for line in texfft("compare", "a.json", "b.json").splitlines()]
    assert lines[3:] == [
        "z: c2c f32 2^3 x2 cpu 3.000 1.000 3.00x faster",
        "1 changed, 1 the same within the noise, 1 only in A, 0 only in B",
    ]


@pytest.mark.parametrize("text", ["", "[1]", '{"schema": 2}', '{"schema": 1, "run": 3}'])
def test_compare_names_a_file_that_is_no_record(text):
    Path("a.json").write_text(text)
    assert "a.json: not a benchmark record" in texfft("compare", "a.json", "a.json", status=1)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"group":0', '"group":4294967296', "4294967296 is not an integer of 32 bits"),
        ('"shape":[8]', '"shape":[1e308]', "1e+308 is not an integer of 64 bits"),
        ('"batch":2', '"batch":2.5', "2.5 is not an integer"),
        ('"batch":2', '"batch":2.0', "2 the same"),
    ],
)
def test_compare_reads_integers_exactly(old, new, words):
    text = (Path(__file__).parents[1] / "fuzz/seeds/record.json").read_text()
    Path("a.json").write_text(text)
    Path("b.json").write_text(text.replace(old, new))
    assert words in texfft("compare", "a.json", "b.json", status=int("integer" in words))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--sizes 2", "at least 4 points"),
        ("--op conv-real", "no convolution"),
        ("--op r2c --placement in-place", "only c2c runs in place"),
        ("--device cpu", "needs a GPU"),
        ("--twiddles texture3d", "unknown twiddle source"),
        ("--counters", "requires --record"),
        ("--record ./a -o a", "the record would replace a"),
        ("--sizes 8x8 --twiddles global", "take one axis"),
        ("plans.json", "plans.json: No such file"),
        ("plans.json --batch 4", "excludes"),
        ("--limits v100", "v100 not in"),
    ],
)
def test_tune_refuses_and_writes_nothing(arguments, words):
    assert words in texfft("tune", *arguments.split(), status=1)
    assert not os.listdir()


def test_the_study_reads_counters_or_says_why_not():
    if "GPU 0" not in texfft("info"):
        pytest.skip("CUDA finds no GPU")
    output = texfft("bench", "lut", "--quick", "--twiddles", "texture1d,global", "--fetch", "each", "--counters")
    record = valid_record("bench-lut.json")
    if "no_counters" in record["run"]:
        assert record["run"]["no_counters"] in output
        pytest.skip(record["run"]["no_counters"])
    texture, memory = (row["counters"] for row in record["rows"][:2])
    assert texture["texture_hit_rate"] > 0.5
    assert memory["texture_requests"] == 0
    assert memory["dram_bytes"] == pytest.approx(2 * 2**28, rel=0.2)


def test_a_plan_takes_what_tune_saved(monkeypatch):
    if "GPU 0" not in texfft("info"):
        pytest.skip("CUDA finds no GPU")
    monkeypatch.setenv("TEXFFT_TUNING_DIR", "saved")
    tune = ["tune", "--op", "c2c", "--batch", "1", "--sizes"]
    assert "default ms" in texfft(*tune, "2^8")
    (saved,) = Path("saved").iterdir()
    assert str(saved) in texfft("info")
    saved.write_text(saved.read_text() + "f32 complex rows 6 | 0 | 6 p8 t32 r1 each\n")
    texfft(*tune, "2^7")
    assert all(f"f32 complex rows {bits}" in saved.read_text() for bits in (6, 7, 8))
    assert f"tuned by {saved.name}: f32 complex rows 6" in texfft("plan", "64")


def test_a_record_under_limits_is_marked():
    if "GPU 0" not in texfft("info"):
        pytest.skip("CUDA finds no GPU")
    texfft("bench", "fft", "--sizes", "2^13", "--batch", "64", "--limits", "t4")
    run = valid_record("bench-fft.json")["run"]
    assert run["limits"] == "t4"
    assert run["gpu"].endswith(" under the limits of the T4")
