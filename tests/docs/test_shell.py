"""The shell blocks of a page run in order, in a folder that has the files that they name."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest
from manual import PAGES, ROOT, blocks
from PIL import Image

BUILD = Path(os.environ.get("TEXFFT_BUILD", ROOT / "build"))
VARIABLES = r"(\w+=(\"[^\"]*\"|'[^']*'|\S*) +)*"
# These build, install or test, or need a cluster or a GPU.
SET_UP = r"\./run(?! report)|build/(?!texfft )|python(?! -m texfft)|cmake|ctest|pip|nvcc|cc|export|mkdir"
SET_UP += "|sbatch|for tool"
OPTIONAL = {"mpirun": "multigpu/mpi", "python": "python"}
MEASURES = r"(build/)?texfft (bench|tune)(?!.* --quick)"


def commands(page):
    text = "".join(block.text for block in blocks("sh", [page])).replace("\\\n", "")
    return [match[0] for match in re.finditer(r"^for .*; do\n(.*\n)*?done|^.+", text, re.MULTILINE)]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("inputs"), np.random.default_rng(1)
    for name, shape in {"samples": 1000, "big": (8, 256), "psf": (3, 3, 3)}.items():
        np.save(folder / name, rng.random(shape))
    for name in ("speech", "dry", "hall"):
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(rng.bytes(8192))
    image = Image.fromarray(rng.integers(256, size=(16, 16), dtype="uint8"))
    image.save(folder / "photo.png")
    image.save(folder / "stack.tif", save_all=True, append_images=[image] * 3)
    (folder / "blur.txt").write_text("0 0.125 0\n0.125 0.5 0.125\n0 0.125 0\n")
    (folder / "radio.iq").write_bytes(rng.bytes(16384))
    subprocess.run(["gzip", "--keep", "radio.iq"], cwd=folder, check=True)
    (folder / "plans.json").write_text(blocks("json", [ROOT / "docs/cufft.md"])[0].text)
    for block in blocks("cpp"):
        if named := re.match(r"// (\w+\.cuh)", block.text):
            (folder / named[1]).write_text(block.text)
    (folder / "simulation").symlink_to(shutil.which("true"))
    (folder / "build").mkdir()
    (folder / "build/texfft").symlink_to(BUILD / "texfft")
    shutil.copytree(ROOT / "docs/examples", folder / "docs/examples")
    return folder


def shell(line):
    """As on a machine without a GPU. `./run report` would install packages first."""
    script = f'python() {{ {sys.executable} "$@"; }}\n' + line.replace("./run report", "python -m perf.report")
    paths = {"PATH": f"{BUILD}:{os.environ['PATH']}", "PYTHONPATH": f"{ROOT}:{BUILD}/python"}
    environment = os.environ | paths | {"CUDA_VISIBLE_DEVICES": "-1"}
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=environment, capture_output=True, text=True)


def check_set_up(line):
    usage = subprocess.run([ROOT / "run", "help"], capture_output=True, text=True, check=True).stdout
    assert all(f"./run {word} " in usage for word in re.findall(r"\./run (\w+)", line)), line
    assert all(any(ROOT.glob(path)) for path in re.findall(r"(?<![\w/.-])(?:tests|perf|fft)/[\w/.*]+", line)), line
    recipes = "".join(path.read_text() for path in [*ROOT.glob("[!b.]*/**/CMakeLists.txt"), ROOT / "CMakeLists.txt"])
    assert all(name in recipes for name in re.findall(r"(?<=-D)TEXFFT_\w+|\btexfft_\w+", line)), line


def check_up_to_the_gpu(words):
    """Flags and sizes are parsed before the device is looked for. A small record stands in for the real one."""
    if "--device" in words:
        del words[words.index("--device") : words.index("--device") + 2]
    assert "there is no GPU 0" in shell(shlex.join([*words, "--device", "0"])).stderr, words
    if words[1] == "bench":
        record = words[words.index("-o") + 1] if "-o" in words else "results/gpu/fft.json"
        Path(record).parent.mkdir(parents=True, exist_ok=True)
        shell(f"texfft bench fft --sizes 16 --batch 1 --precision f32 -o {record}")


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.stem)
def test_page(page, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "folder", symlinks=True))
    for line in commands(page):
        if re.match(f"{VARIABLES}({SET_UP})", line):
            check_set_up(line)
        elif re.match(MEASURES, line):
            check_up_to_the_gpu(shlex.split(line, comments=True))
        elif all((BUILD / folder).exists() for word, folder in OPTIONAL.items() if word in line):
            done = shell(line.replace("--device all", "--device cpu").replace("python train.py", "./simulation"))
            assert done.returncode == 0, f"{line}\n{done.stderr}"
            assert all(Path(output).exists() for output in re.findall(r" -o (\S+)", line)), line


def test_the_schedule_that_opens_the_architecture():
    command, output = blocks(pages=[ROOT / "docs/architecture.md"])[:2]
    assert shell(command.text).stdout == output.text


def test_the_tuning_file(tmp_path):
    (tmp_path / "mine.tuning").write_text(blocks("tuning")[0].text)
    printed = shell(f"texfft plan 48000 --batch 1000 --gpu h100 --tuning {tmp_path}/mine.tuning").stdout
    assert "[8.24/16*25.10/12 t128 r6 ahead4096]" in printed
