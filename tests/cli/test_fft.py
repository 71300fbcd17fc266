import os

import numpy as np
import pytest
from command import assert_close, fft, refusal, result, run, write_png, write_wav
from PIL import Image


@pytest.mark.parametrize(
    ("flags", "reference"),
    [
        ("", np.fft.fft),
        ("--inverse", np.fft.ifft),
        ("--norm ortho", lambda x: np.fft.fft(x, norm="ortho")),
        ("--inverse --norm forward", lambda x: np.fft.ifft(x, norm="forward")),
        ("--real", np.fft.rfft),
        ("--real --inverse", np.fft.irfft),
        ("--real --inverse --length 21", lambda x: np.fft.irfft(x, 21)),
        ("--axes 0", lambda x: np.fft.fft(x, axis=0)),
        ("--axes -1,0 --real", lambda x: np.fft.rfftn(x, axes=(-1, 0))),
        ("--axes=-3,-2", lambda x: np.fft.fft2(x, axes=(0, 1))),
        ("--length 16", lambda x: np.fft.fft(x, 16)),
        ("--length 010", lambda x: np.fft.fft(x, 10)),
        ("--length 2^3,09", lambda x: np.fft.fft2(x, (8, 9))),
        ("--frame 012", lambda x: np.fft.fft(x.reshape(2, 5, 1, 12))),
        ("--length 3,20", lambda x: np.fft.fft2(x, (3, 20))),
        ("--frame 4", lambda x: np.fft.fft(x.reshape(2, 5, 3, 4))),
    ],
)
def test_agrees_with_numpy(rng, flags, reference):
    data = rng.standard_normal((2, 5, 12))
    assert_close(fft(data, flags), reference(data))


@pytest.mark.parametrize(("stored", "spectrum"), [("f4", "c8"), ("c8", "c8"), ("f8", "c16"), ("i2", "c16")])
def test_keeps_the_precision(stored, spectrum):
    output = fft(np.arange(8).astype(stored))
    assert output.dtype == spectrum
    assert_close(output, np.fft.fft(np.arange(8)))


def test_empty_batch():
    assert fft(np.zeros((0, 8)), "--real").shape == (0, 5)


def test_a_short_last_frame_is_filled_and_reported(rng):
    data = rng.standard_normal((2, 10))
    np.save("in.npy", data)
    assert "filled with 2 zeros" in run("fft in.npy --frame 4 -o out.npy").stderr
    assert_close(np.load("out.npy"), np.fft.fft(np.pad(data, ((0, 0), (0, 2))).reshape(2, 3, 4)))


def test_an_image_is_transformed_along_both_axes(rng):
    pixels = rng.integers(0, 256, (3, 6, 10))
    write_png("in.png", pixels, 8)
    assert_close(result("fft in.png"), np.fft.fft2(pixels))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--axes 7", "7"),
        ("--axes 0,0", "in.npy"),
        ("--length 0", "0"),
        ("--length 4000000000000", "4000000000000"),
        ("--length 2^63", "2^63 is too large"),
        ("--frame 99999999999999999999", "99999999999999999999 is too large"),
        ("--frame 0", "--frame 0"),
        ("--frame 9", "--frame 9"),
        ("--real", "complex128"),
        ("--norm unit", "unit"),
        ("--device tpu", "tpu"),
        ("--device 99", "no GPU 99"),
        ("--twiddles tables", "tables"),
    ],
)
def test_bad_flags_are_named(flags, cause):
    np.save("in.npy", np.ones((2, 8), complex))
    assert cause in refusal(f"fft in.npy -o out.npy {flags}")


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("fft in.npy --frame 4 --hop 2", "--hop"),
        ("fft in.npy --window hann", "--window"),
        ("fft in.raw --raw i16", "--raw"),
        ("convolve in.raw in.npy --raw i16", "--raw"),
        ("convolve in.npy in.npy --normalize", "--normalize"),
    ],
)
def test_flags_that_several_ranks_refuse(line, flag):
    message = refusal(f"{line} -o out.npy", env=os.environ | {"PMI_SIZE": "2"})
    assert flag in message
    assert "several ranks" in message


def test_a_spectrogram_has_time_across_and_frequency_upward():
    bins = np.repeat([100, 200, 300], 1024)
    write_wav("in.wav", np.rint(9000 * np.sin(2 * np.pi * bins * np.arange(bins.size) / 1024)))
    run("fft in.wav -o out.png")
    picture = np.array(Image.open("out.png"))
    assert picture.shape == (513, 3)
    assert picture[::-1].argmax(axis=0).tolist() == [100, 200, 300]


def test_an_image_gives_its_centred_log_magnitude(rng):
    pixels = rng.integers(0, 256, (1, 15, 20))
    write_png("in.png", pixels, 8)
    run("fft in.png -o out.png")
    picture = np.array(Image.open("out.png"))
    level = np.log(abs(np.fft.fftshift(np.fft.fft2(pixels[0]))))
    assert picture[7, 10] == 255
    assert np.corrcoef(picture[picture > 0], level[picture > 0])[0, 1] > 0.999


def test_one_long_row_gives_a_graph():
    np.save("in.npy", np.cos(2 * np.pi * np.arange(2**14) / 8))
    run("fft in.npy -o out.png")
    assert np.flatnonzero(np.array(Image.open("out.png"))[0]).tolist() == [255]


def test_silence_is_black():
    np.save("in.npy", np.zeros((4, 8)))
    run("fft in.npy -o out.png")
    assert not np.array(Image.open("out.png")).any()


def test_says_which_device_it_used():
    np.save("in.npy", np.ones(8))
    default = run("info").stdout.splitlines()[-1].removeprefix("Default device: ")
    assert default in run("fft in.npy -o out.npy --device auto").stderr
    assert "on the CPU" in run("fft in.npy -o out.npy").stderr


def test_plan_prints_the_schedule_of_a_gpu_that_is_not_here():
    assert "cluster of 16" in run("plan 2^16 --batch 2048 --gpu h100").stdout
    assert "trailing pass" in run("plan 2^16 --batch 2048 --gpu A100").stdout
    assert "Bluestein" not in run("plan 1080,1920 --real --gpu t4").stdout
    assert "Bluestein" in run("plan 1009 --gpu rtx5090").stdout
    assert "overlap-save" in run("plan 48000 --filter 257 --real --gpu h100").stdout
    assert "rtx5090" in refusal("plan 64 --gpu v100")
    assert "--device" in refusal("plan 64 --gpu h100 --device cpu")


def test_a_shape_may_be_written_as_bench_takes_it():
    assert run("plan 512x2^8").stdout == run("plan 512,256").stdout != run("plan 256,512").stdout
    assert run("plan --shape 64x96 --filter 7x6").stdout == run("plan 64,96 --filter 7,6").stdout
    assert fft(np.ones((2, 2)), "--length 3x4").shape == (3, 4)
    for shape in ("512x", "x512", "512xx4", "8xy"):
        assert shape in refusal(f"plan {shape}")


def test_plan_prints_a_schedule():
    assert "4096" in run("plan 4096 --batch 8 --precision f64 --in-place").stdout
    assert run("plan 2^16 --batch 010").stdout == run("plan 65536 --batch 10").stdout
    assert "1000" in run("plan --shape 30,1000 --real --axes 1").stdout
    assert run("plan 512,512 --batch 3 --filter 7,7 --real --mode same").stdout
    assert "--filter" in refusal("plan 512 --mode same")
