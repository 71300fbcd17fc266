"""Runs the program that TEXFFT_PROGRAM names (build/texfft by default), and makes files for it."""

import os
import shlex
import struct
import subprocess
import wave
import zlib
from pathlib import Path

import numpy as np

PROGRAM = str(Path(os.environ.get("TEXFFT_PROGRAM", Path(__file__).parents[2] / "build/texfft")).resolve())


def arguments(line):
    """Work goes to the CPU unless the line names a device, so that only test_gpu.py waits for kernels to compile."""
    words = shlex.split(line)
    named = "--device" in words or "--gpu" in words
    device = ["--device", "cpu"] if words[0] in ("fft", "convolve", "plan") and not named else []
    return [PROGRAM, *words, *device]


def run(line, status=0, **options):
    done = subprocess.run(arguments(line), capture_output=True, text=True, errors="replace", check=False, **options)
    assert done.returncode == status, done.stderr
    return done


def refusal(line, **options):
    """The message of a command that must fail and leave the folder as it was."""
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    message = run(line, status=1, **options).stderr
    assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before
    assert message.startswith("texfft: ")
    return message


def result(line):
    run(f"{line} -o out.npy")
    return np.load("out.npy")


def fft(data, flags=""):
    np.save("in.npy", data)
    return result(f"fft in.npy {flags}")


def convolve(signal, taps, flags=""):
    np.save("signal.npy", signal)
    np.save("filter.npy", taps)
    return result(f"convolve signal.npy filter.npy {flags}")


def values_in(path):
    """What the command reads from a file: transforms of one point change nothing."""
    return result(f"fft {path} --frame 1")[..., 0]


def copy(source, target, gain=1):
    """Writes one file as another, through a filter of one tap."""
    np.save("gain.npy", np.float32([gain]))
    return run(f"convolve {source} gain.npy -o {target}")


def frames_of(data, frame, hop):
    """Along the last axis, with zeros to fill the last."""
    zeros = np.zeros((*data.shape[:-1], -(data.shape[-1] - frame) % hop))
    return np.lib.stride_tricks.sliding_window_view(np.concatenate([data, zeros], -1), frame, -1)[..., ::hop, :]


def assert_close(actual, expected):
    assert actual.shape == np.shape(expected)
    tolerance = 1e-6 if actual.real.dtype == np.float32 else 2e-15
    assert np.linalg.norm(actual - expected) <= tolerance * np.linalg.norm(expected)


def write_wav(path, samples, bits=16, rate=8000):
    """`samples` are signed integers, of shape (samples) or (channels, samples)."""
    samples = np.atleast_2d(samples)
    words = np.ascontiguousarray(samples.T + (128 if bits == 8 else 0), "<i4").reshape(-1, 1)
    with wave.open(path, "wb") as file:
        file.setparams((len(samples), bits // 8, rate, 0, "NONE", ""))
        file.writeframes(words.view("u1")[:, : bits // 8].tobytes())


def read_wav(path):
    """Returns (signed integers of shape (channels, samples), bits, rate)."""
    with wave.open(path) as file:
        channels, width, rate, count = file.getparams()[:4]
        stored = np.frombuffer(file.readframes(count), "u1").reshape(-1, width)
    words = np.pad(stored ^ (128 if width == 1 else 0), ((0, 0), (4 - width, 0))).view("<i4") >> (32 - 8 * width)
    return words.reshape(count, channels).T, 8 * width, rate


def write_png(path, pixels, bits, size=None):
    """`pixels` has shape (channels, height, width). Pillow writes neither 2 or 4-bit grey nor 16-bit colour."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    channels, height, width = pixels.shape
    digits = (np.moveaxis(pixels, 0, -1)[..., None] >> np.arange(bits)[::-1]) & 1
    rows = np.pad(np.packbits(digits.reshape(height, -1), axis=1), ((0, 0), (1, 0)))
    header = struct.pack(">IIBB3x", *(size or (width, height)), bits, [0, 4, 2, 6][channels - 1])
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"]
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))
