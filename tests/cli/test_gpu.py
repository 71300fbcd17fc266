"""The command's road to a GPU and back, on real hardware or the emulator."""

import numpy as np
import pytest
from command import assert_close, convolve, fft, frames_of, result, run, write_wav
from scipy import signal


@pytest.fixture(autouse=True)
def _needs_a_gpu():
    if "GPU 0" not in run("info").stdout:
        pytest.skip("CUDA finds no GPU")


def test_a_transform_in_place(rng):
    data = rng.standard_normal((3, 64), "f4")
    assert_close(fft(data, "--device 0"), np.fft.fft(data.astype(float)))
    assert "on GPU 0" in run("fft in.npy -o out.npy --device auto").stderr


def test_windowed_frames(rng):
    data = rng.standard_normal(110, "f4")
    expected = np.fft.fft(frames_of(data, 64, 24) * signal.get_window("hann", 64))
    assert_close(fft(data, "--frame 64 --hop 24 --window hann --device 0"), expected)


def test_a_real_transform(rng):
    data = rng.standard_normal((3, 64))
    assert_close(fft(data, "--real --twiddles texture2d --device 0"), np.fft.rfft(data))


def test_a_convolution(rng):
    data, taps = rng.standard_normal((2, 500), "f4"), rng.standard_normal(9, "f4")
    assert_close(convolve(data, taps, "--device 0"), signal.convolve(data, taps[None].astype(float)))


def test_a_recording(rng):
    samples, taps = rng.integers(-9000, 9000, (2, 500)), rng.standard_normal(9, "f4")
    write_wav("in.wav", samples)
    np.save("filter.npy", taps)
    assert_close(result("convolve in.wav filter.npy --device 0"), signal.convolve(samples / 32768, taps[None]))


def test_a_normalized_recording(rng):
    samples, taps = rng.integers(-9000, 9000, (2, 500)), rng.standard_normal(9, "f4")
    write_wav("in.wav", samples)
    np.save("filter.npy", taps)
    exact = signal.convolve(samples, taps[None].astype(float))
    assert_close(result("convolve in.wav filter.npy --normalize --device 0"), exact / abs(exact).max())


def test_a_long_recording_as_the_filter(rng):
    samples, taps = rng.integers(-9000, 9000, 70_000), rng.standard_normal(9, "f4")
    write_wav("in.wav", samples)
    np.save("taps.npy", taps)
    expected = signal.correlate(taps, samples / 32768)
    assert_close(result("convolve taps.npy in.wav --correlate --device 0"), expected)


def test_a_plan_follows_a_tuning_file():
    with open("a.tuning", "w") as file:
        file.write("f32 complex rows 6 | 0 | 6 p8 t32 r1 each\n")
    assert "[6 p8 t32 r1 each]" in run("plan 64 --tuning a.tuning --device 0").stdout
