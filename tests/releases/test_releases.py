"""Files of earlier releases still open. Each folder is named for a release's commit.

The records are that release's published ones, cut to a few rows of their first case. The tuning file is its built-in
table. Its recorded plans are in tests/dropin/test_stand_in.py, and its pickles in tests/python/test_pickles.py.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TEXFFT_BUILD", ROOT / "build")) / "texfft"
RECORDS = sorted(ROOT.glob("tests/releases/*/*.json"))


def run(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_record_can_be_compared(record):
    assert re.search(r"^0 changed, [1-9]\d* the same", run(PROGRAM, "compare", record, record), re.MULTILINE)


@pytest.mark.parametrize("release", sorted({record.parent for record in RECORDS}), ids=lambda path: path.name)
def test_a_releases_records_can_be_reported(release, tmp_path):
    records = sorted(release.glob("*.json"))
    run(sys.executable, "-m", "perf.report", *records, "-o", tmp_path)
    page = "".join(path.read_text() for path in tmp_path.rglob("README.md"))
    assert all(json.loads(record.read_text())["run"]["commit"] in page for record in records)


@pytest.mark.parametrize("file", sorted(ROOT.glob("tests/releases/*/*.tuning")), ids=lambda path: path.parent.name)
@pytest.mark.parametrize("problem", ["2^12", "2^16", "2^20", "2^17 --real", "1024x1024"])
def test_a_tuning_file_is_followed(file, problem):
    printed = run(PROGRAM, "plan", *problem.split(), "--batch", "128", "--gpu", "h100", "--tuning", file)
    assert "tuned by h100.tuning" in printed
