from pathlib import Path

import numpy as np
import pytest
from command import assert_close, convolve, read_wav, refusal, result, run, values_in, write_png, write_wav
from PIL import Image
from scipy import ndimage, signal
from scipy.io import wavfile

X = [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("data", "taps", "flags", "expected"),
    [
        (X, [1, 1, 1, 1, 1], "", [1, 3, 6, 10, 15, 14, 12, 9, 5]),
        (X, [1, 10], "--mode same", [1, 12, 23, 34, 45]),
        (X, [1, 10], "--mode same --anchor 1", [12, 23, 34, 45, 50]),
        (X, [1, 10], "--mode circular", [51, 12, 23, 34, 45]),
        ([1, 2], [1, 10, 100, 1000, 10000], "--mode valid", [12, 120, 1200, 12000]),
        ([1, 10, 100], range(1, 10), "--mode same --boundary nearest", [675, 1080, 1584]),
        ([1, 10, 100], range(1, 10), "--mode same --boundary reflect", [2331, 1764, 1098]),
        ([1, 10, 100], [0, 0, 1], "--mode same --boundary mirror", [10, 1, 10]),
        ([1, 10, 100], [0, 0, 1], "--mode same --boundary wrap", [100, 1, 10]),
        ([1 + 1j, 2], [1j, 1, 3], "--correlate", [3 + 3j, 7 + 1j, 3 - 1j, -2j]),
        ([[1, 2, 3]], [[1, 1], [1, -1]], "--mode same --axes 1", [[1, 3, 5], [1, 1, 1]]),
        ([[1, 2], [3, 4]], [1, 10], "--axes 0", [[1, 2], [13, 24], [30, 40]]),
        (np.uint8([200, 100, 250]), np.uint8([2, 3]), "", [400, 800, 800, 750]),
        (np.float32([1, 2]), [1j], "", [1j, 2j]),
    ],
)
def test_known_values(data, taps, flags, expected):
    assert_close(convolve(data, taps, flags), expected)


def test_nan_gets_a_warning_and_stays_in_its_row():
    assert_close(convolve([[1, np.nan, 3], [1, 2, 3]], [1] * 10)[1], [1, 3, *[6] * 8, 5, 3])
    assert "signal.npy: warning: NaN" in run("convolve signal.npy filter.npy -o out.npy").stderr


@pytest.mark.parametrize("output", ["out.npy", "out.tif"])
def test_results_that_overflow_are_counted(output):
    pixels = np.ones((60, 63), "f4")
    pixels[30, 30] = -3.4e38
    np.save("in.npy", pixels)
    np.savetxt("blur.txt", np.full((3, 3), 2))
    message = run(f"convolve in.npy blur.txt -o {output}").stderr
    run(f"fft {output} --frame 1 -o read.npy")
    count = np.count_nonzero(~np.isfinite(np.load("read.npy")))
    assert count == 9
    assert f"{output}: warning: {count} values of the result are not finite" in message


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("fft huge.npy -o out.npy", 1),
        ("fft nan.npy -o out.png", 1),
        ("convolve in.wav nan.npy -o out.wav", 3),
        ("convolve in.wav nan.npy -o out.ogg", 3),
        ("convolve in.wav nan.npy --normalize -o out.flac", 3),
        ("convolve in.png nan.npy -o out.png", 3),
        ("convolve float.wav double.npy -o out.wav", 3),
        ("convolve float.tif double.npy -o out.tif", 3),
    ],
)
def test_every_kind_of_output_counts_what_is_not_finite(line, count):
    """The last two are finite in double precision, and overflow when they are stored."""
    np.save("huge.npy", np.float32([3e38, 3e38]))
    np.save("nan.npy", [np.nan])
    np.save("double.npy", [1e300])
    write_wav("in.wav", [1, 2, 3])
    write_png("in.png", np.ones((1, 1, 3), int), 8)
    wavfile.write("float.wav", 8000, np.ones(3, "f4"))
    Image.new("F", (3, 1), 1).save("float.tif")
    message = run(line).stderr
    assert f"{count} values of the result are not finite" in message
    assert "clipped" not in message


def test_a_bad_anchor_names_the_filter():
    convolve(np.ones(20), np.ones(7))
    message = refusal("convolve signal.npy filter.npy -o out.npy --mode same --anchor 9")
    assert message.startswith("texfft: filter.npy: anchor 9")


@pytest.mark.parametrize(
    ("taps", "output", "cause"), [(1j, "a.png", "complex"), (1, "a.wav", "rate"), (1, "a", ".npy")]
)
def test_an_output_that_cannot_hold_the_result(taps, output, cause):
    convolve(np.ones((4, 4)), [taps])
    assert cause in refusal(f"convolve signal.npy filter.npy -o {output}")


@pytest.mark.parametrize("channels", [(1, 1), (2, 1), (2, 2), (1, 2)])
def test_reverb_keeps_channels_apart(rng, channels):
    dry = rng.integers(-9000, 9000, (channels[0], 3000))
    room = rng.integers(-500, 500, (channels[1], 200))
    write_wav("dry.wav", dry, rate=22050)
    write_wav("room.wav", room, rate=22050)
    run("convolve dry.wav room.wav -o wet.wav")
    wet, bits, rate = read_wav("wet.wav")
    assert (bits, rate) == (16, 22050)
    np.testing.assert_allclose(wet, signal.fftconvolve(dry, room / 32768, axes=1), atol=0.51, rtol=0)


def test_rates_must_agree():
    write_wav("dry.wav", X, rate=44100)
    write_wav("room.wav", X, rate=48000)
    assert "48000 Hz and the signal's is 44100" in refusal("convolve dry.wav room.wav -o wet.wav")


@pytest.mark.parametrize(
    "flags", ["", "--mode same", "--mode same --anchor 3 --correlate", "--mode valid", "--boundary reflect"]
)
def test_a_recording_of_many_pieces_gives_what_one_call_does(rng, flags):
    dry = rng.integers(-9000, 9000, (2, 1_200_000))
    write_wav("dry.wav", dry)
    whole = convolve(np.float32(dry / 32768), np.float32(rng.uniform(-0.1, 0.1, 30)), flags)
    assert_close(result(f"convolve dry.wav filter.npy {flags}"), whole)
    run(f"convolve dry.wav filter.npy -o wet.wav {flags}")
    assert abs(read_wav("wet.wav")[0] - whole * 32768).max() < 0.51


@pytest.mark.parametrize("bits", [8, 16])
def test_a_blur_keeps_size_and_depth(rng, bits):
    pixels = rng.integers(0, 2**bits, (3, 20, 30))
    write_png("in.png", pixels, bits)
    taps = rng.dirichlet(np.ones(15)).reshape(3, 5)
    np.savetxt("blur.txt", taps)
    run("convolve in.png blur.txt -o out.png")
    expected = ndimage.convolve(pixels.astype(float), taps[None], mode="nearest")
    np.testing.assert_allclose(values_in("out.png").real, expected, atol=0.55, rtol=0)


def test_a_column_of_taps_is_vertical_on_an_image():
    write_png("in.png", np.array([[[1, 2], [3, 4]]]), 8)
    Path("column.txt").write_text("1\n10\n")
    assert_close(result("convolve in.png column.txt"), [[11, 22], [13, 24]])


def test_an_edge_filter_leaves_an_opaque_image_opaque():
    Image.new("RGBA", (5, 4), (9, 9, 9, 255)).save("in.png")
    Path("edge.txt").write_text("1 -1")
    run("convolve in.png edge.txt -o out.png")
    assert (np.array(Image.open("out.png")) == [0, 0, 0, 255]).all()
