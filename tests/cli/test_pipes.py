"""Inputs that can be read only once."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import assert_close, copy, refusal, result, run, write_wav
from numpy.testing import assert_array_equal
from PIL import Image


def piped(path):
    """Keywords that feed a file to the command through a pipe."""
    return {"input": Path(path).read_bytes().decode("latin-1"), "encoding": "latin-1"}


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_raw_samples(rng, name):
    pairs = rng.integers(-9000, 9000, 2**17, "i2")
    pairs.tofile("radio.iq")
    run(f"fft {name} --raw ci16 -o out.npy", **piped("radio.iq"))
    assert_close(np.load("out.npy"), np.fft.fft((pairs / 32768).view(complex)))


@pytest.mark.parametrize("name", ["a.npy", "a.wav", "a.flac", "a.ogg", "a.png", "a.jpg", "a.tif", "a.txt"])
def test_every_format_is_known_by_its_first_bytes(rng, name):
    pixels = rng.integers(0, 256, (2, 300), "u1")
    write_wav("in.wav", np.int16(pixels))
    Image.fromarray(pixels).save("in.png")
    np.savetxt("a.txt", pixels)
    if name != "a.txt":
        copy("in.png" if name in ("a.png", "a.jpg", "a.tif") else "in.wav", name)
    run("fft - -o piped.npy", **piped(name))
    assert_array_equal(np.load("piped.npy"), result(f"fft {name}"), strict=True)


def test_a_named_pipe_is_read_twice_to_normalize_and_leaves_no_copy():
    write_wav("in.wav", [1000, 2000, -4000])
    os.mkfifo("pipe.wav")
    Path("scratch").mkdir()
    with subprocess.Popen(["timeout", "60", "cp", "in.wav", "pipe.wav"]):
        run("convolve pipe.wav - --normalize -o out.npy", input="1 1", env=os.environ | {"TMPDIR": "scratch"})
    assert_close(np.load("out.npy"), [0.25, 0.75, -0.5, -1])
    assert np.load("out.npy").dtype == np.float32
    assert not list(Path("scratch").iterdir())


def test_refusals():
    write_wav("in.wav", [1, 2])
    assert "-: it is empty" in refusal("fft - --raw i16 -o out.npy", input="")
    assert "a .wav file has a header" in refusal("fft - --raw i16 -o out.npy", **piped("in.wav"))
    assert "none (TMPDIR): No such" in refusal("fft - -o out.npy", input="1", env=os.environ | {"TMPDIR": "none"})
