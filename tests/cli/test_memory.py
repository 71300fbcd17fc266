"""Refusals come from the headers, and long files go through in pieces."""

import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from command import arguments, assert_close, convolve, fft, frames_of, result, run, write_png, write_wav
from PIL import Image
from scipy import signal

MIB = 2**20

# A child starts with its parent's peak, so the parent must be small.
LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(os.waitstatus_to_exitcode(status), usage.ru_maxrss * 1024)
"""


def measure(line, status=0):
    """Returns the peak of resident memory in bytes, and the messages."""
    done = subprocess.run(
        [sys.executable, "-Sc", LAUNCHER, *arguments(line)], capture_output=True, text=True, check=True
    )
    found, peak = map(int, done.stdout.split())
    assert found == status, done.stderr
    return peak, done.stderr


@pytest.fixture
def idle():
    """The peak of a command that has nothing to do."""
    np.save("one.npy", np.float32([1]))
    return measure("fft one.npy -o one.png")[0]


def hollow_npy(path, shape, dtype="f4"):
    """It takes no room on the disk."""
    np.lib.format.open_memmap(path, "w+", dtype, shape)


def hollow_wav(path, samples):
    write_wav(path, [0])
    header = Path(path).read_bytes()[:44]
    with open(path, "wb") as file:
        file.write(b"RIFF" + np.uint32(2 * samples + 36).tobytes() + header[8:40] + np.uint32(2 * samples).tobytes())
        file.truncate(44 + 2 * samples)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fft wide.npy --axes 5 -o out.npy", "axis 5"),
        ("fft odd.npy -o out.npy", "over the limit"),
        ("fft wide.npy --frame 0 -o out.npy", "--frame 0"),
        ("fft wide.npy --axes 0,1 --twiddles none -o out.npy", "none"),
        ("fft long.wav --axes 1 -o out.png", "axis 1"),
        ("fft huge.png --axes 2 -o out.npy", "axis 2"),
        ("fft raw.dat -o out.npy", "not text"),
        ("convolve wide.npy one.npy --twiddles none -o out.npy", "none"),
        ("convolve wide.npy odd.npy --mode same --anchor -1 -o out.npy", "anchor -1"),
        ("convolve odd.npy one.npy -o out.png", "(height, width)"),
        ("convolve huge.png one.npy -o out.jpg", "16-bit"),
        ("convolve long.wav one.npy -o out.txt", "out.txt"),
    ],
)
def test_a_refusal_reads_no_samples(idle, line, cause):
    """The PNG file has a header and no pixels, so reading it would give another message."""
    hollow_npy("wide.npy", (2**14, 2**15))
    hollow_npy("odd.npy", (2**29 + 1,))
    hollow_npy("raw.dat", (2**29,))
    hollow_wav("long.wav", 2**29)
    write_png("huge.png", np.ones((1, 1, 1), int), 16, size=(30000, 30000))
    peak, message = measure(line, status=1)
    assert cause in message
    assert peak < idle + 32 * MIB


@pytest.mark.parametrize(
    "line",
    [
        "fft long.wav -o out.png",
        "fft long.wav --frame 1000 --length 16 -o out.npy",
        "fft long.wav --hop 512 -o out.png",
        "fft long.npy --frame 1024 --hop 512 --window hann --length 16 -o out.npy",
        "fft long.wav --length 4096 -o out.npy",
        "fft rows.npy -o out.png",
        "fft long.iq --raw ci16 --frame 256 -o out.png",
        "convolve long.iq short.wav --raw i32 --mode valid -o out.wav",
        "convolve long.wav short.wav -o long.wav",
        "convolve long.wav short.wav --normalize -o out.wav",
        "convolve short.wav long.wav -o out.wav",
        "convolve short.wav long.wav --correlate --mode same -o out.wav",
        "convolve long.npy short.wav -o out.wav",
    ],
)
def test_a_long_input_is_never_held_whole(idle, line):
    samples = 2**25  # 128 MiB as float32
    hollow_wav("long.wav", samples)
    hollow_wav("short.wav", 100)
    hollow_npy("long.npy", (samples,))
    hollow_npy("long.iq", (samples,))
    hollow_npy("rows.npy", (samples // 256, 256))
    assert measure(line)[0] < idle + 96 * MIB
    Path(shlex.split(line)[-1]).unlink()


@pytest.mark.parametrize(
    ("shape", "line"),
    [
        ((2**18,), "fft in.npy --frame 64 --length 4096"),
        ((2**12, 64), "fft in.npy --length 4096"),
        ((2**12, 96), "fft in.npy --frame 64 --hop 32 --length 2048"),
        ((64, 2048), "fft in.npy --frame 128 --hop 1 --axes 1,2"),
        ((256, 8, 8), "fft in.npy --length 256,256"),
        ((256, 2**17 + 1), "fft in.npy --length 2^16"),
        ((2**14, 1000), "convolve in.npy one.npy"),
        ((2**14, 1000), "convolve in.npy one.npy --mode circular"),
    ],
)
def test_neither_many_rows_nor_a_large_output_are_held_whole(idle, shape, line):
    """The input and the output take at least 120 MiB together."""
    hollow_npy("in.npy", shape)
    assert measure(f"{line} -o out.npy")[0] < idle + 64 * MIB
    Path("out.npy").unlink()


@pytest.mark.parametrize(("flags", "mode"), [("", "full"), ("--mode valid --axes 2", "valid")])
def test_many_short_rows_are_convolved_in_bands(rng, flags, mode):
    rows, taps = rng.standard_normal((3, 7001, 101), "f4"), rng.standard_normal(5, "f4")
    assert_close(convolve(rows, taps, flags), signal.convolve(np.float64(rows), taps[None, None], mode, "direct"))


@pytest.mark.parametrize(
    ("shape", "flags", "reference"),
    [
        ((3, 1500, 512), "--real", np.fft.rfft),
        ((70, 200, 160), "--axes 2,1 --inverse", lambda x: np.fft.ifft2(x)),
        (
            (2, 1_100_000),
            "--frame 512 --real",
            lambda x: np.fft.rfft(np.pad(x, ((0, 0), (0, 288))).reshape(2, -1, 512)),
        ),
        ((301, 100), "--frame 64 --hop 40 --length 4096", lambda x: np.fft.fft(frames_of(x, 64, 40), 4096)),
        ((2, 5000), "--frame 16 --hop 9 --length 4096", lambda x: np.fft.fft(frames_of(x, 16, 9), 4096)),
        ((5, 7, 50), "--frame 16 --hop 9 --length 256,256", lambda x: np.fft.fft2(frames_of(x, 16, 9), (256, 256))),
        ((33, 140_000), "--length 2^16", lambda x: np.fft.fft(x, 2**16)),
        ((3, 70_000), "--length 4,100", lambda x: np.fft.fft2(x, (4, 100))),
        ((3, 70_000), "--length 101 --real --inverse", lambda x: np.fft.irfft(x, 101)),
    ],
)
def test_a_transform_in_pieces_agrees_with_numpy(rng, shape, flags, reference):
    data = rng.standard_normal(shape, "f4")
    assert_close(fft(data, flags), reference(data.astype(float)))


def test_a_spectrogram_in_pieces_is_that_of_the_whole(rng):
    samples = rng.integers(-9000, 9000, (2, 1_100_000)) * np.linspace(0, 1, 1_100_000)
    write_wav("in.wav", samples)
    np.save("in.npy", np.asfortranarray(np.trunc(samples) / 32768, "f4"))  # Fortran order is read whole
    run("fft in.wav --frame 256 -o pieces.png")
    run("fft in.npy --frame 256 --window hann -o whole.png")
    assert Image.open("pieces.png").size == (4096, 129)
    np.testing.assert_allclose(np.array(Image.open("pieces.png"), int), np.array(Image.open("whole.png"), int), atol=1)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("correlate", [False, True])
def test_a_long_recording_as_the_filter(rng, mode, correlate):
    long, short = rng.integers(-9000, 9000, (2, 1_100_000)), rng.standard_normal(30, "f4")
    write_wav("long.wav", long)
    np.save("short.npy", short)
    expected = [signal.convolve(short, row[::-1] if correlate else row, mode) / 32768 for row in long]
    assert_close(result(f"convolve short.npy long.wav --mode {mode} {'--correlate' * correlate}"), expected)


@pytest.mark.parametrize(
    ("small", "large", "flags", "reference"),
    [
        ((5,), (70_000,), "--correlate", signal.correlate),
        ((3, 4), (300, 301), "", signal.convolve),
        ((3, 4), (300, 301), "--mode valid --correlate", lambda a, b: signal.correlate(a, b, "valid")),
        ((5,), (70_000,), "--mode same --anchor 7", lambda a, b: signal.convolve(a, b)[7:12]),
    ],
)
def test_a_large_complex_filter(rng, small, large, flags, reference):
    first, second = (
        np.complex64(rng.standard_normal(shape) + 1j * rng.standard_normal(shape)) for shape in (small, large)
    )
    np.save("small.npy", first)
    np.save("large.npy", second)
    assert_close(
        result(f"convolve small.npy large.npy {flags}"), reference(np.complex128(first), np.complex128(second))
    )
