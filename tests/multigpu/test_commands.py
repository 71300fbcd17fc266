"""Lists of GPUs, mpirun and the scaling study, through the command. Its GPUs are three of the emulator's."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage, signal

ROOT = Path(__file__).parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "tests/cli")]

from command import PROGRAM, assert_close, convolve, fft, refusal, run  # noqa: E402

from perf.report import records, scaling  # noqa: E402
from perf.report.__main__ import report  # noqa: E402

MPIEXEC = os.environ.get("TEXFFT_MPIEXEC", "")
needs_mpi = pytest.mark.skipif(not MPIEXEC, reason="texfft was built without MPI")
needs_open_mpi = pytest.mark.skipif(
    not MPIEXEC or "open-mpi" not in subprocess.getoutput(f"{shlex.quote(MPIEXEC)} --version"),
    reason="it needs Open MPI's settings",
)
# Open MPI would probe for network cards on every start, and wait two seconds to kill a failed job's finished ranks.
os.environ.setdefault("OMPI_MCA_pml", "ob1")
os.environ.setdefault("OMPI_MCA_odls_base_sigkill_timeout", "0")
rng = np.random.default_rng(1)


@pytest.fixture(autouse=True)
def _three_gpus_and_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXFFT_EMULATED_GPUS", "3")
    monkeypatch.chdir(tmp_path)


def mpirun(ranks, line, device="cpu", **options):
    words = [MPIEXEC, "-n", str(ranks), PROGRAM, *shlex.split(line), "--device", device]
    return subprocess.run(words, capture_output=True, text=True, check=False, timeout=120, **options)


def mpirun_each(*lines, folders=None):
    """One rank for each line. A line that runs texfft through another program has {} in its place."""
    words = []
    for line, folder in zip(lines, folders or ["."] * len(lines), strict=True):
        program = shlex.split((line if "{}" in line else "{} " + line).format(shlex.quote(PROGRAM)))
        words += [":", "-n", "1", "-wdir", str(Path(folder).resolve()), *program, "--device", "cpu"]
    return subprocess.run([MPIEXEC, *words[1:]], capture_output=True, text=True, check=False, timeout=120)


def assert_refused(done, words):
    assert done.returncode != 0
    assert done.stderr.count(words) == 1, done.stderr
    assert not [*Path().rglob("out*"), *Path().rglob(".texfft*")]


def result_of_ranks(ranks, line, device="cpu"):
    done = mpirun(ranks, f"{line} -o out.npy", device)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count(f"on {ranks} ranks" if ranks > 1 else "texfft: ") == 1
    return np.load("out.npy")


def test_lists_of_gpus():
    data, taps = rng.standard_normal((5, 64), "f4"), rng.standard_normal(5, "f4")
    assert_close(fft(data, "--device 2,0"), np.fft.fft(data.astype(float)))
    assert "on GPUs 0, 1, 2" in run("fft in.npy -o out.npy --device all").stderr
    assert_close(convolve(data.ravel(), taps, "--device all"), np.convolve(data.ravel(), taps.astype(float)))
    assert "no GPU 7" in refusal("fft in.npy -o out.npy --device 0,7")
    assert "0,,1" in refusal("fft in.npy -o out.npy --device 0,,1")
    assert "0,1," in refusal("fft in.npy -o out.npy --device 0,1,")


@needs_mpi
@pytest.mark.parametrize(("ranks", "order"), [(1, "C"), (2, "F"), (3, "C"), (4, "F")])
def test_ranks_transform_their_own_rows(ranks, order):
    data = np.asarray(rng.integers(-99, 99, (3, 3, 12)), ">i2", order=order)
    np.save("in.npy", data)
    assert_close(result_of_ranks(ranks, "fft in.npy --real"), np.fft.rfft(data))


@needs_mpi
def test_ranks_share_one_transform_and_frames():
    data = rng.standard_normal((16, 16), "f4")
    np.save("in.npy", data)
    assert_close(result_of_ranks(2, "fft in.npy --axes 0,1", "all"), np.fft.fft2(data.astype(float)))
    assert_close(result_of_ranks(3, "fft in.npy --frame 4"), np.fft.fft(data.reshape(16, 4, 4).astype(float)))


@needs_mpi
def test_ranks_and_gpus_share_one_long_transform():
    data = rng.standard_normal(75 * 67)
    np.save("in.npy", data)
    assert_close(result_of_ranks(3, "fft in.npy"), np.fft.fft(data))
    assert_close(result_of_ranks(4, "fft in.npy --inverse --norm ortho"), np.fft.ifft(data, norm="ortho"))
    np.save("in.npy", data[:4096].astype("f4"))
    assert "work" not in run("fft in.npy -o out.npy --device all").stderr
    assert_close(np.load("out.npy"), np.fft.fft(np.load("in.npy").astype(float)))


@needs_mpi
def test_ranks_convolve_with_halos():
    data, taps = rng.standard_normal((2, 500)), rng.standard_normal(9)
    np.save("signal.npy", data)
    np.save("filter.npy", taps)
    np.savetxt("signal.txt", data)
    assert_close(result_of_ranks(3, "convolve signal.npy filter.npy"), signal.convolve(data, taps[None]))
    wrapped = result_of_ranks(4, "convolve signal.txt filter.npy --mode same --boundary wrap")
    assert_close(wrapped, ndimage.convolve1d(data, taps, mode="wrap"))


@needs_mpi
def test_one_ranks_error_ends_the_job_and_leaves_no_output():
    np.save("in.npy", np.ones((4, 8)))
    Path("out.npy").write_text("earlier")
    rank = ["-n", "1", PROGRAM, "fft", "-o", "out.npy", "--device", "cpu"]
    words = [MPIEXEC, *rank, "in.npy", ":", *rank, "missing.npy"]
    done = subprocess.run(words, capture_output=True, text=True, check=False, timeout=120)
    assert done.returncode != 0
    assert done.stderr.count("texfft: rank 1: missing.npy: No such file") == 1
    assert sorted(path.name for path in Path().iterdir()) == ["in.npy", "out.npy"]
    assert Path("out.npy").read_text() == "earlier"
    assert "only .npy" in mpirun(2, "fft in.npy -o out.png").stderr


@needs_mpi
def test_ranks_refuse_pipes():
    np.save("in.npy", np.ones((4, 8)))
    os.mkfifo("pipe.npy")
    for line, name in (
        ("fft -", "-"),
        ("convolve pipe.npy in.npy", "pipe.npy"),
        ("convolve in.npy pipe.npy", "pipe.npy"),
    ):
        done = mpirun(2, f"{line} -o out.npy", stdin=subprocess.DEVNULL)
        assert_refused(done, f"{name}: several ranks cannot share a pipe")


@needs_mpi
def test_ranks_count_the_results_that_are_not_finite_together():
    data = np.ones((6, 8), "f4")
    data[[0, 5], 3] = np.nan  # in the shares of the first rank and the last
    np.save("in.npy", data)
    done = mpirun(3, "fft in.npy -o out.npy")
    assert done.returncode == 0, done.stderr
    assert re.findall(r"(\d+) values of the result are not finite", done.stderr) == ["16"]
    assert (~np.isfinite(np.load("out.npy"))).sum(axis=1).tolist() == [8, 0, 0, 0, 0, 8]


def contexts_in(text):
    return sorted(int(gpu) for gpu in re.findall(r"context on GPU (\d+)", text))


def test_commands_make_contexts_only_on_their_gpus(monkeypatch):
    monkeypatch.setenv("TEXFFT_EMULATED_TRACE", "1")
    np.save("in.npy", np.ones((5, 64), "f4"))
    np.save("filter.npy", np.ones(5, "f4"))
    for line in ("fft in.npy -o out.npy", "convolve in.npy filter.npy -o out.npy"):
        assert contexts_in(run(f"{line} --device 1").stderr) == [1]
        assert contexts_in(run(f"{line} --device 2,1").stderr) == [1, 2]


@needs_mpi
def test_each_rank_makes_one_context(monkeypatch):
    monkeypatch.setenv("TEXFFT_EMULATED_TRACE", "1")
    np.save("in.npy", np.ones((16, 16), "f4"))
    np.save("filter.npy", np.ones(5, "f4"))
    for line in ("fft in.npy --axes 0,1 -o out.npy", "convolve in.npy filter.npy -o out.npy"):
        assert contexts_in(mpirun(3, line, "auto").stderr) == [0, 1, 2]
        assert contexts_in(mpirun(3, line, "cpu").stderr) == []


@needs_open_mpi
def test_ranks_of_srun_share_the_work():
    """mpirun speaks PMIx too, so without its own variable it leaves what srun --mpi=pmix does."""
    data = rng.standard_normal((6, 8))
    np.save("in.npy", data)
    line = "env -u OMPI_COMM_WORLD_SIZE SLURM_STEP_NUM_TASKS={tasks} {{}} fft in.npy -o out.npy"
    assert_refused(mpirun_each(*[line.format(tasks=4)] * 3), "SLURM_STEP_NUM_TASKS says 4 ranks, but MPI finds 3")
    done = mpirun_each(*[line.format(tasks=3)] * 3)
    assert done.stderr.count("transformed") == done.stderr.count("on 3 ranks") == 1
    assert_close(np.load("out.npy"), np.fft.fft(data))


@needs_open_mpi
def test_the_launcher_of_another_mpi_is_refused():
    np.save("in.npy", np.ones((4, 8)))
    message = refusal("fft in.npy -o out.npy", env={**os.environ, "PMI_SIZE": "4"})
    assert "PMI_SIZE says 4 ranks, but MPI finds 1" in message


@pytest.mark.parametrize(
    "variables",
    [
        {"SLURM_NTASKS": "4", "SLURM_PROCID": "0"},  # a batch script
        {"SLURM_NTASKS": "4", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "2"},  # srun --mpi=none
        {"SLURM_NTASKS": "4", "SLURM_STEP_NUM_TASKS": "1", "PMIX_RANK": "0"},  # srun -n 1
        {"OMPI_COMM_WORLD_SIZE": "1", "SLURM_STEP_NUM_TASKS": "2", "PMIX_RANK": "0"},  # mpirun -n 1 in a job of 2 hosts
        {"PMIX_RANK": "0"},  # the child of a program that started MPI without a launcher
    ],
)
def test_a_process_that_is_no_rank_works_alone(variables):
    np.save("in.npy", np.ones((4, 8)))
    assert "ranks" not in run("fft in.npy -o out.png", env={**os.environ, **variables}).stderr
    assert Path("out.png").exists()


def test_a_rank_of_an_unknown_number_is_refused():
    np.save("in.npy", np.ones((4, 8)))
    assert "set PMI_SIZE" in refusal("fft in.npy -o out.npy", env={**os.environ, "PMIX_RANK": "2"})


@pytest.mark.parametrize(
    "line", ["bench fft --quick --device cpu", "bench multigpu --batch 4", "bench plans plans.json", "tune --sizes 2^8"]
)
def test_benchmarks_refuse_several_ranks(line):
    for variables in ({"OMPI_COMM_WORLD_SIZE": "2"}, {"SLURM_STEP_NUM_TASKS": "2", "PMIX_RANK": "1"}):
        assert "not on 2 ranks" in refusal(line, env={**os.environ, **variables}, timeout=20)


@needs_mpi
@pytest.mark.parametrize("components", ["ompio", "^ompio"])
def test_ranks_write_into_any_folder(components, monkeypatch):
    """Open MPI's own MPI-IO overflows a buffer with a long path, and ROMIO takes a colon for a file system's name."""
    monkeypatch.setenv("OMPI_MCA_io", components)
    data = rng.standard_normal((7, 8))
    np.save("in.npy", data)
    folder = Path("12:30", "d" * 200, "e" * 200)
    folder.mkdir(parents=True)
    done = mpirun(3, f"fft in.npy -o {folder}/out.npy")
    assert done.returncode == 0, done.stderr
    assert [path.name for path in folder.iterdir()] == ["out.npy"]
    assert_close(np.load(folder / "out.npy"), np.fft.fft(data))


@needs_open_mpi
def test_ranks_write_only_through_mpi_io(monkeypatch):
    monkeypatch.setenv("OMPI_MCA_io", "^ompio,romio321,romio341")
    np.save("in.npy", np.ones((4, 8)))
    assert_refused(mpirun(2, "fft in.npy -o out.npy"), "out.npy: MPI-IO could not open it")


@needs_mpi
@pytest.mark.parametrize("components", ["ompio", "^ompio"])
def test_a_share_that_cannot_be_written_leaves_no_output(components, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_io", components)
    np.save("in.npy", np.ones((2048, 1024), "f4"))
    line = "fft in.npy -o out.npy"
    assert_refused(mpirun_each(line, f"prlimit --fsize={12 << 20} {{}} {line}"), "rank 1: out.npy: File too large")


@needs_mpi
def test_ranks_that_see_different_files_are_refused():
    def outcome(line, name, first, second, same_time=False):
        for folder, data in (("a", first), ("b", second)):
            np.save(f"{folder}/{name}", data)
            os.utime(f"{folder}/{name}", (1, 1) if same_time or folder == "a" else (2, 2))
        return mpirun_each(*[f"{line} -o {Path('out.npy').resolve()}"] * 2, folders="ab")

    Path("a").mkdir()
    Path("b").mkdir()
    data = rng.standard_normal((512, 1024))
    stale = data.copy()
    stale[300, 7] = 0
    assert_refused(outcome("fft in.npy", "in.npy", data, data[:9]), "rank 1: in.npy, which holds (9, 1024) float64,")
    assert_refused(outcome("fft in.npy", "in.npy", data, -data, same_time=True), "rank 1: the data in in.npy")
    assert_refused(outcome("fft in.npy", "in.npy", data, stale), "rank 1: the data in in.npy")

    assert outcome("fft in.npy", "in.npy", data, data).returncode == 0
    assert_close(np.load("out.npy"), np.fft.fft(data))
    Path("out.npy").unlink()
    assert_refused(outcome("convolve in.npy taps.npy", "taps.npy", [1.0, 2], [1.0, 3]), "rank 1: the data in taps.npy")


@needs_mpi
def test_ranks_with_different_jobs_are_refused():
    np.save("in.npy", np.ones((4, 8)))
    line = "fft in.npy -o out.npy"
    assert_refused(mpirun_each(line, f"{line} --inverse"), "rank 1: the direction")
    assert_refused(mpirun_each(line, f"{line} --norm ortho"), "rank 1: the norm")
    assert_refused(mpirun_each(line, "fft in.npy -o out2.npy"), "rank 1: the output out2.npy")
    assert_refused(mpirun_each(line, "convolve in.npy in.npy -o out.npy"), "rank 1: the command convolve")


@needs_mpi
def test_ranks_say_when_the_work_is_not_shared():
    data = rng.standard_normal((2, 64))
    np.save("one.npy", data[0])
    np.save("two.npy", data)
    message = mpirun(4, "fft one.npy -o out.npy").stderr
    assert message.count("the work is not shared: the first of the 4 ranks does it all") == 1
    assert "on 1 of 4 ranks" in message
    assert_close(np.load("out.npy"), np.fft.fft(data[0]))
    assert "on 2 of 4 ranks" in mpirun(4, "fft two.npy -o out.npy").stderr
    assert "on 1 of 3 ranks" in mpirun(3, "convolve one.npy one.npy -o out.npy").stderr
    assert mpirun(4, "fft two.npy --axes 0,1 -o out.npy").stderr.count("\n") == 1  # all four hold columns


def test_lists_of_gpus_say_when_the_work_is_not_shared():
    np.save("one.npy", np.ones(64, "f4"))
    np.save("two.npy", np.ones((2, 64), "f4"))
    alone = "the work is not shared: the first of the 3 GPUs does it all"
    assert alone in run("fft one.npy -o out.npy --device all").stderr
    assert alone in run("convolve one.npy one.npy -o out.npy --device all").stderr
    assert "only 2 of the 3 GPUs have work" in run("fft two.npy -o out.npy --device all").stderr
    assert "work" not in run("fft two.npy -o out.npy --device 0,1").stderr


def test_the_study_and_its_report(monkeypatch):
    monkeypatch.setenv("TEXFFT_EMULATED_TRACE", "1")
    done = run("bench multigpu --device 1,2 --length 64 --batch 256 --edge 4 -o study.json")
    assert contexts_in(done.stderr) == [1, 2]
    assert "GPUs 1 and 2 " in done.stdout
    assert "two-way pinned copy rate" in done.stdout

    study = json.loads(Path("study.json").read_text())
    assert {link["route"] for link in study["links"]} == {"pinned", "peer", "same-gpu"}
    own = [row for row in study["scaling"] if row["contender"] != "cufftXt"]
    assert all(row["status"] == "ok" and row["distance"] < 1e-6 for row in own)
    assert all(row["shared_gpu"] == (row["gpus"] in ([1] * 4, [1] * 8)) for row in study["scaling"])
    (pair,) = study["pairs"]
    assert (pair["reads"]["exchange"], pair["copies"]["exchange"]) == ("reads", "copies")
    exchanges = {row.get("exchange") for row in own if row["gpus"] == [1, 2]}
    assert exchanges == {None, "copies" if pair["objection"] else "reads"}
    (budgeted,) = (row for row in own if "memory_budget" in row)
    assert 0 < budgeted["device_bytes"] <= budgeted["memory_budget"] == 256 * 64 * 8 // 10

    staged = [model for model in study["models"] if "pass_gbs" in model]
    assert {model["placement"] for model in staged} == {"slabs-transposed", "long-transposed"}
    assert {model["link"] for model in staged} == {"nvlink", "peer", "infiniband"}
    assert all(model["message_ms"] > 0 and model["points"][0]["speedup"] > 0 for model in staged)

    record = records.load(Path("study.json"))
    assert [gpus for gpus, _ in scaling.measured_points(record, "strong", "resident", "texfft")] == [1, 2]
    report([Path("study.json")], Path("report"))
    assert "### Modelled" in Path("report/README.md").read_text()
    assert len(list(Path("report").glob("*.png"))) == 2


def test_the_study_is_rehearsed_on_one_gpu_and_compared():
    run("bench multigpu --device 0,0,0,0 --length 64 --batch 16 --edge 4 --placements slabs-transposed -o study.json")
    study = json.loads(Path("study.json").read_text())
    shared = [row for row in study["scaling"] if row["contender"] == "texfft"]
    assert [(row["gpus"], row["shared_gpu"]) for row in shared] == [([0, 0], True), ([0, 0, 0, 0], True)]
    assert all(model["link_stated"] for model in study["models"] if "pass_gbs" in model)
    assert "0 changed" in run("compare study.json study.json").stdout

    for row in shared:
        row["ms"]["samples"] = [1.0] * 11
    Path("a.json").write_text(json.dumps(study))
    shared[1]["ms"]["samples"] = [10.0] * 11
    Path("b.json").write_text(json.dumps(study))
    text = run("compare a.json b.json").stdout
    assert "10.00x slower" in text
    assert "1 changed" in text
