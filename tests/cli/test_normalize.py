"""convolve --normalize"""

from pathlib import Path

import numpy as np
import pytest
from command import assert_close, convolve, read_wav, refusal, result, run, write_png, write_wav
from scipy import signal


@pytest.mark.parametrize("bits", [8, 16, 24, 32])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_reverb_reaches_full_scale_and_does_not_clip(rng, bits, sign):
    top = 2 ** (bits - 1) - 1
    dry, hall = rng.integers(-top, top, (2, 3000)), sign * rng.integers(-9000, 9000, 400)
    write_wav("dry.wav", dry, bits)
    write_wav("hall.wav", hall)
    assert "clipped; give --normalize" in run("convolve dry.wav hall.wav -o wet.wav").stderr
    message = run("convolve dry.wav hall.wav -o wet.wav --normalize").stderr
    assert "clipped" not in message
    exact, wet = signal.convolve(dry, hall[None], method="direct") / 32768, read_wav("wet.wav")[0]
    gain = top / abs(exact).max()
    assert abs(wet).max() == top
    assert abs(wet - gain * exact).max() < 0.52  # rounding to an integer, after an error of 1e-6 of 2^15
    assert float(message.split("gain of ")[1].split()[0]) == pytest.approx(gain, 1e-5)


@pytest.mark.parametrize("files", ["long.wav taps.txt", "long.flac taps.txt", "short.wav long.flac"])
def test_a_peak_in_the_last_piece_sets_the_gain_of_the_first(rng, files):
    samples, taps = rng.integers(-300, 300, (2, 1_100_000)), np.array([3, -1, 2])
    samples[1, -5] = 9000
    write_wav("long.wav", samples)
    write_wav("short.wav", taps)
    np.save("one.npy", np.float32([1]))
    run("convolve long.wav one.npy -o long.flac")
    Path("taps.txt").write_text("Taps\n3\n-1\n2\n")
    message = run(f"convolve {files} --normalize -o out.npy").stderr
    assert message.count("taps.txt") == files.count("taps.txt")  # its heading is remarked on once
    exact = np.array([np.convolve(row, taps) for row in samples])
    assert_close(np.load("out.npy"), exact / abs(exact).max())


def test_an_array_has_a_largest_magnitude_of_one():
    assert_close(convolve([3e-3 + 4e-3j, 1e-3], [1], "--normalize"), [0.6 + 0.8j, 0.2])


def test_silence_stays_silent():
    assert convolve(np.zeros(4), [1, 2], "--normalize").tolist() == [0] * 5


def test_the_gain_comes_from_the_finite_rows():
    rows = convolve([[1, 2, 4], [np.inf, 0, 0]], [1, 1], "--normalize")
    assert_close(rows[0], np.array([1, 3, 6, 4]) / 6)


def test_an_image_may_be_the_input_but_not_the_output():
    write_png("in.png", np.array([[[50, 200]]]), 8)
    np.save("one.npy", np.float32([1]))
    assert_close(result("convolve in.png one.npy --normalize"), [[0.25, 1]])
    assert "out.png: --normalize is for audio and .npy" in refusal("convolve in.png one.npy --normalize -o out.png")
