"""Samples with no header."""

from pathlib import Path

import numpy as np
import pytest
from command import assert_close, frames_of, refusal, result, run
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import signal


@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize(
    ("name", "stored", "values", "precision"),
    [
        ("i8", np.int8([-128, 127, 0, 64]), [-1, 1 - 2**-7, 0, 0.5], "c8"),
        ("u8", np.uint8([0, 255, 128, 192]), [-1, 1 - 2**-7, 0, 0.5], "c8"),
        ("i16", np.int16([-(2**15), 2**15 - 1, 0, 1]), [-1, 1 - 2**-15, 0, 2**-15], "c8"),
        ("i32", np.int32([-(2**31), 2**31 - 1, 0, 1]), [-1, 1 - 2**-31, 0, 2**-31], "c16"),
        ("f32", np.float32([-3, 0.25, 0, 2**70]), [-3, 0.25, 0, 2.0**70], "c8"),
        ("f64", np.float64([-3, 0.1, 0, 1e300]), [-3, 0.1, 0, 1e300], "c16"),
    ],
)
def test_every_type(name, stored, values, precision, pairs):
    stored.tofile("in.dat")
    expected = np.array(values, float).view(complex if pairs else float).astype(precision)
    assert_array_equal(result(f"fft in.dat --raw {'c' * pairs}{name} --frame 1")[:, 0], expected, strict=True)


@pytest.fixture
def capture(rng):
    """I/Q pairs in radio.iq, more than are read at once."""
    pairs = rng.integers(-9000, 9000, 2 * 4_300_000, "i2")
    pairs.tofile("radio.iq")
    return (pairs / 32768).view(complex)


def test_a_long_capture_in_frames(capture):
    expected = np.fft.fft(frames_of(capture, 1000, 900)[:, :64])
    assert_close(result("fft radio.iq --raw ci16 --frame 1000 --hop 900 --length 64"), expected)


def test_a_long_capture_through_a_filter(rng, capture):
    taps = rng.standard_normal(9, "f4")
    np.save("taps.npy", taps)
    assert_close(result("convolve radio.iq taps.npy --raw ci16"), signal.convolve(capture, taps, method="direct"))


def test_a_waterfall_is_centred_and_windowed():
    tone = 9000 * np.exp(-2j * np.pi * 100.25 * np.arange(3 * 1024) / 1024)
    np.rint(tone.view(float)).astype("i2").tofile("radio.iq")
    run("fft radio.iq --raw ci16 -o out.png")
    run("fft radio.iq --raw ci16 --frame 1024 --window hann -o hann.png")
    picture = np.array(Image.open("out.png"))
    assert picture.shape == (1024, 3)
    assert picture[::-1].argmax(axis=0).tolist() == [512 - 100] * 3
    assert_array_equal(picture, Image.open("hann.png"))


def test_a_capture_that_ends_inside_a_sample():
    Path("in.raw").write_bytes(bytes(11))
    assert "its last 3 bytes are not a whole sample" in run("fft in.raw --raw ci16 -o out.npy").stderr
    assert np.load("out.npy").shape == (2,)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fft in.raw -o out.npy", "--raw TYPE"),
        ("fft in.raw --raw int16 -o out.npy", "ci16"),
        ("fft in.raw --raw cf64 -o out.npy", "in.raw: it has 8 bytes, and one sample of cf64 takes 16"),
        ("fft in.raw --raw ci16 --real -o out.npy", "--real needs real input"),
        ("fft one.npy --raw i16 -o out.npy", "one.npy: a .npy file has a header"),
        ("convolve in.raw one.npy --raw i16 -o out.wav", "no sample rate"),
    ],
)
def test_refusals(line, cause):
    Path("in.raw").write_bytes(bytes(8))
    np.save("one.npy", [1])
    assert cause in refusal(line)
