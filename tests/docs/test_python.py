"""The Python blocks of a page run in order. A page that imports CuPy needs a GPU, or the emulator."""

import os
import re
import runpy
import sys

import pytest
from manual import PAGES, ROOT, blocks

if "TEXFFT_EMULATED_GPUS" in os.environ:
    sys.modules["cupy"] = type(sys)("cupy")
    vars(sys.modules["cupy"]).update(runpy.run_path(ROOT / "tests/python/fake_cupy.py"))


def source(page):
    return "".join(block.text for block in blocks("python", [page]))


def name(page):
    return f"{page.stem}-on-a-gpu" if "import cupy" in source(page) else page.stem


@pytest.mark.parametrize("page", list(filter(source, PAGES)), ids=name)
def test_page(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for library in re.findall(r"^import (cupy|torch)$", source(page), re.MULTILINE):
        pytest.importorskip(library)
    if "cupy.cuda.Device" in source(page) and pytest.importorskip("texfft").gpu_count() < 2:
        pytest.skip("needs two GPUs")
    if page.name == "README.md":  # its one line is for a program that exists
        names["torch"] = pytest.importorskip("torch")
        names["step"] = runpy.run_path(f"{ROOT}/docs/examples/deconvolution.py")["step"]
    for block in blocks("python", [page]):
        exec(compile("\n" * (block.line - 1) + block.text, page, "exec"), names)
        promised = re.findall(r"^print\(.*\)  # (.*)", block.text, re.MULTILINE)
        assert capsys.readouterr().out.splitlines() == promised, block
