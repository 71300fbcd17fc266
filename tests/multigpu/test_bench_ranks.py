"""`texfft bench ranks`, its Slurm script and its report."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from test_commands import MPIEXEC, PROGRAM, ROOT, mpirun, needs_mpi, records, refusal, report

from perf.report import ranks

pytestmark = needs_mpi


@pytest.fixture(autouse=True)
def _an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The Slurm script's folder. A script stands in for srun: it lists its flags, and starts the ranks by mpirun."""
    folder = tmp_path_factory.mktemp("job")
    srun = folder / "srun"
    srun.write_text(f'#!/bin/bash\necho "${{@:1:3}}" >>steps\nexec "{MPIEXEC}" -n "${{2#*=}}" "${{@:4}}"\n')
    srun.chmod(0o755)
    job = {"SLURM_NTASKS": "3", "SLURM_JOB_NUM_NODES": "2", "SLURM_JOB_ID": "7", "TEXFFT": PROGRAM}
    words = [ROOT / "perf/scaling/study.sbatch", "--quick", "--device", "cpu", "--chunks", "2"]
    environment = {**os.environ, **job, "PATH": f"{folder}:{os.environ['PATH']}"}
    subprocess.run(words, cwd=folder, env=environment, check=True, timeout=120)
    return folder


def test_the_script_fills_one_node_before_the_next(study):
    steps = [f"--mpi=pmix --ntasks={tasks} --nodes={nodes}" for tasks, nodes in ((1, 1), (2, 1), (3, 2))]
    assert (study / "steps").read_text().splitlines() == steps


@pytest.mark.parametrize("count", [1, 2, 3])
def test_each_run_writes_one_record(study, count):
    record = records.load(study / f"scaling-7/ranks-{count}.json")
    world, rows = ranks.world_of(record), record.sections["workloads"]
    assert (world["ranks"], world["hosts"], world["shared_device"]) == (count, 1, count > os.cpu_count())
    assert [row["shape"] for row in rows[:3]] == [[4096], [64, 32, 32], [1 << 16]]
    assert (rows[3]["batch"], rows[5]["shape"]) == (2 * count, [count << 13])
    for row in rows:
        assert row["status"] == "ok"
        assert 1e-9 < row["error"] < 1e-6
        assert (row["exchange_ms"] > 0) == (row.get("chunks") == 2) == (count > 1 and row["workload"] != "batch")
        parts = row["compute_ms"] + row["exchange_ms"]
        assert row["overlap_ms"] == pytest.approx(
            parts - row["ms"]["median"], abs=0.002 * (parts + row["ms"]["median"])
        )
        assert ("modelled_ms" in row) == (count > 1 and not world["shared_device"])


def test_the_report_joins_the_records_and_plots_no_shared_device(study):
    for count in (3, 1, 2):
        record = json.loads((study / f"scaling-7/ranks-{count}.json").read_text())
        record["world"][0]["shared_device"] = count == 3
        for row in record["workloads"]:
            row["ms"]["median"] = 8 / count
            row["modelled_ms"] = 3 if count == 2 else None
        Path(f"{count}.json").write_text(json.dumps(record))
    paths = [Path(f"{count}.json") for count in (3, 1, 2)]
    report(paths, Path("report"))
    page = Path("report/README.md").read_text()
    assert page.count("## ranks") == len(list(Path("report").glob("*.png"))) == 1
    assert "| 2 | -25% | -25% | -25% |" in page
    assert page.count("shared device: not scaling") == 6

    loaded = [records.load(path) for path in paths]
    (joined,) = ranks.studies(loaded)
    curves = {line.get_label(): line.get_xydata().tolist() for line in ranks.figure(joined).axes[2].lines}
    assert (curves["measured"], curves["modelled"]) == ([[1, 8], [2, 4]], [[2, 3]])
    assert [len(one.records) for one in ranks.studies([*loaded, loaded[0]])] == [3, 1]


def test_a_natural_spectrum_is_checked_too():
    done = mpirun(2, "bench ranks --log2-points 15 --natural")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Wrote bench-ranks-cpu-2.json") == 1
    assert json.loads(Path("bench-ranks-cpu-2.json").read_text())["world"][0]["spectrum"] == "natural"


def test_bad_flags_are_refused():
    assert "--log2-points" in refusal("bench ranks --log2-points 40")
    assert "--chunks" in refusal("bench ranks --chunks 65")
    assert "excludes" in refusal("bench ranks --quick --log2-points 20")
