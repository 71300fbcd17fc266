"""Frames that overlap, and windows."""

from pathlib import Path

import numpy as np
import pytest
from command import assert_close, fft, frames_of, refusal, result, run, write_wav
from PIL import Image
from scipy.signal import get_window


@pytest.mark.parametrize("name", ["hann", "hamming", "blackman", "blackmanharris"])
@pytest.mark.parametrize("length", [1, 12, 5001])
def test_windows_are_scipys(rng, name, length):
    data = rng.standard_normal((2, length))
    assert_close(fft(data, f"--window {name}"), np.fft.fft(data * get_window(name, length)))


def hann(length):
    return get_window("hann", length)


@pytest.mark.parametrize(
    ("flags", "reference"),
    [
        ("--axes 0", lambda x: np.fft.fft(x * hann(4)[:, None, None], axis=0)),
        ("--axes 2,1", lambda x: np.fft.fft2(x * np.outer(hann(5), hann(12)))),
        ("--length 8", lambda x: np.fft.fft(x[..., :8] * hann(8))),
        ("--length 32", lambda x: np.fft.fft(x * hann(12), 32)),
        ("--frame 5 --hop 3 --length 8", lambda x: np.fft.fft(frames_of(x, 5, 3) * hann(5), 8)),
    ],
)
def test_a_window_spans_the_samples_that_are_transformed(rng, flags, reference):
    data = rng.standard_normal((4, 5, 12)) + 1j * rng.standard_normal((4, 5, 12))
    assert_close(fft(data, f"--window hann {flags}"), reference(data))


@pytest.mark.parametrize(("frame", "hop", "count"), [(4, 1, 9), (4, 3, 4), (5, 5, 3), (12, 1, 1), (11, 7, 2)])
@pytest.mark.parametrize("order", "CF")
def test_frames_start_a_hop_apart(rng, frame, hop, count, order):
    data = np.asarray(rng.standard_normal((2, 12)), order=order)
    spectra = fft(data, f"--frame {frame} --hop {hop}")
    assert spectra.shape == (2, count, frame)
    assert_close(spectra, np.fft.fft(frames_of(data, frame, hop)))


def test_the_zeros_of_the_last_frame_are_counted():
    np.save("in.npy", np.ones(12))
    assert "filled with 1 zeros" in run("fft in.npy --frame 4 --hop 3 -o out.npy").stderr
    assert "zeros" not in run("fft in.npy --frame 8 --hop 2 -o out.npy").stderr


@pytest.mark.parametrize(("shape", "framed"), [((0, 8), (0, 3, 4)), ((2, 0), (2, 0, 4))])
def test_frames_of_nothing(shape, framed):
    assert fft(np.zeros(shape), "--frame 4 --hop 2 --window hann").shape == framed


@pytest.mark.parametrize("name", ["in.wav", "in.flac"])
def test_frames_overlap_across_pieces(rng, name):
    samples = rng.integers(-9000, 9000, (2, 300_000))
    write_wav("in.wav", samples)
    np.save("one.npy", np.float32([1]))
    run("convolve in.wav one.npy -o in.flac")
    expected = np.fft.rfft(frames_of(samples / 32768, 512, 60) * hann(512))
    assert_close(result(f"fft {name} --frame 512 --hop 60 --window hann --real"), expected)


def test_a_picture_shows_a_tone_60_db_under_its_neighbour():
    """The loud tone lies between two bins, where it leaks most. The quiet one is 40 bins away, in the second half."""
    time = np.arange(16 * 1024) / 1024
    quiet = 1e-3 * np.sin(2 * np.pi * 140 * time) * (time >= 8)
    write_wav("in.wav", np.rint(30000 * (np.sin(2 * np.pi * 100.5 * time) + quiet)))

    def contrast(flags):
        """Of the quiet tone's bin against those 5 to either side, in grey levels, for each frame."""
        run(f"fft in.wav {flags} -o out.png")
        greys = np.array(Image.open("out.png"), int)[::-1]
        return greys[140] - np.maximum(greys[135], greys[145])

    windowed = contrast("")
    assert windowed[8:].min() > 60
    assert windowed[:8].max() < 20
    assert contrast("--window none").max() < 20


def test_only_a_recordings_picture_has_a_window_unasked(rng):
    samples = rng.integers(-9000, 9000, 4096)
    write_wav("in.wav", samples)
    np.save("in.npy", np.float32(samples / 32768))
    assert_close(result("fft in.wav --frame 1024"), np.fft.fft(samples.reshape(4, 1024) / 32768))

    def picture(line):
        run(f"fft {line} -o out.png")
        return Path("out.png").read_bytes()

    assert picture("in.wav --hop 256") == picture("in.npy --frame 1024 --hop 256 --window hann")
    assert picture("in.wav --axes 0") == picture("in.npy --window hann")
    assert picture("in.npy --frame 1024") == picture("in.wav --window none") != picture("in.wav")


def test_a_recording_shorter_than_the_hop_has_one_frame():
    write_wav("in.wav", np.arange(300))
    assert "transformed (1, 300)" in run("fft in.wav --hop 512 -o out.png").stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--hop 2", "--hop needs --frame"),
        ("--frame 4 --hop 0", "--hop 0 is not positive"),
        ("--frame 4 --hop 5", "would skip samples"),
        ("--window kaiser", "blackmanharris"),
        ("--window hann --inverse", "the input of --inverse is a spectrum"),
    ],
)
def test_bad_flags_are_named(flags, cause):
    np.save("in.npy", np.ones(8))
    assert cause in refusal(f"fft in.npy -o out.npy {flags}")
