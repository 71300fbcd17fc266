import ctypes
import struct
from pathlib import Path

import numpy as np
import pytest
from command import copy, read_wav, refusal, values_in, write_png, write_wav
from numpy.testing import assert_array_equal
from PIL import Image
from scipy.io import savemat, wavfile


def write_npy(dictionary, data=b""):
    Path("in.npy").write_bytes(b"\x93NUMPY\2\0" + struct.pack("<I", len(dictionary)) + dictionary.encode() + data)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", "?bBhHiIqQefdgFDG")
def test_npy_types(rng, order, code):
    dtype = np.dtype(code).newbyteorder(order)
    data = rng.uniform(0 if dtype.kind == "u" else -100, 100, (3, 4))
    data = (data + 1j * data[::-1] if dtype.kind == "c" else data).astype(dtype)
    np.save("in.npy", data)
    assert_array_equal(values_in("in.npy"), data)


def test_npy_half_precision_at_its_ends():
    data = np.float16([6e-8, -6e-5, 65504, 0])
    np.save("in.npy", data)
    assert_array_equal(values_in("in.npy"), data)


@pytest.mark.parametrize("shape", [(37, 21), (2, 3, 4, 5)])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_npy_versions_in_fortran_order(rng, shape, version):
    data = np.asfortranarray(rng.standard_normal(shape) + 1j)
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, data, (version, 0))
    assert_array_equal(values_in("in.npy"), data)


def test_npy_with_a_long_header_from_another_writer():
    write_npy('{"shape": (2L,), "fortran_order": False, "descr": "|u1"}' + " " * 100_000, b"\7\11")
    assert_array_equal(values_in("in.npy"), [7, 9])


@pytest.mark.parametrize(
    ("descr", "shape", "cause"),
    [
        ("'<f8'", "(1000000000000,)", "cut short"),
        ("'<f8'", "(4294967296, 4294967296)", "over 2^52 elements"),
        ("'<f8'", "(-1,)", "(-1,)"),
        ("'<f8'", "()", "no axis"),
        ("'|O'", "(1,)", "'|O'"),
        ("[('a', '<f8')]", "(1,)", "structured"),
    ],
)
def test_bad_npy(descr, shape, cause):
    write_npy(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}", bytes(8))
    message = refusal("fft in.npy -o out.npy")
    assert message.startswith("texfft: in.npy: ")
    assert cause in message


@pytest.mark.parametrize("bits", [8, 16, 24, 32])
def test_integer_audio_is_read_and_written_at_its_depth(rng, bits):
    full = 2 ** (bits - 1)
    samples = np.hstack([rng.integers(-full, full, (2, 50)), [[-full], [0]]])
    write_wav("in.wav", samples, bits, 11025)
    assert_array_equal(values_in("in.wav"), np.float32(samples / full))
    copy("in.wav", "out.wav")
    written, *layout = read_wav("out.wav")
    assert layout == [bits, 11025]
    assert_array_equal(written, samples)


@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
def test_float_audio_does_not_clip():
    wavfile.write("in.wav", 8000, np.float32([0.25, -3]))
    copy("in.wav", "out.wav", gain=2)
    assert_array_equal(wavfile.read("out.wav")[1], np.float32([0.5, -6]), strict=True)


def test_extensible_wav_header():
    pcm = bytes.fromhex("0100000000001000800000aa00389b71")
    body = b"WAVEfmt " + struct.pack("<IHHIIHHHHI", 40, 0xFFFE, 1, 8000, 16000, 2, 16, 22, 16, 4) + pcm
    body += b"data" + struct.pack("<Ihh", 4, 16384, -8192)
    Path("in.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    assert_array_equal(values_in("in.wav"), [0.5, -0.25])


@pytest.mark.parametrize("name", ["a.flac", "a.aiff", "a.caf", "a.w64", "a.au", "A.WAV"])
def test_lossless_audio_files(rng, name):
    samples = rng.integers(-(2**23), 2**23, (2, 500))
    write_wav("in.wav", samples, 24)
    copy("in.wav", name)
    assert_array_equal(values_in(name), samples / 2**23)


def test_ogg_vorbis():
    tone = np.sin(np.arange(8000) / 5) / 2
    write_wav("in.wav", np.rint(tone * 32768))
    copy("in.wav", "out.ogg")
    assert np.std(values_in("out.ogg") - tone) < 0.02


@pytest.mark.parametrize("name", ["a.wav", "a.aiff", "a.w64", "a.au"])
def test_a_recording_shorter_than_its_header_gets_a_warning(name):
    write_wav("in.wav", np.arange(5000))
    copy("in.wav", name)
    assert "shorter" not in copy(name, "out.wav").stderr
    Path(name).write_bytes(Path(name).read_bytes()[:-5000])
    assert f"{name}: it is shorter than its header says" in copy(name, "out.wav").stderr
    assert_array_equal(read_wav("out.wav")[0], [np.arange(2500)])


def test_flac_that_does_not_say_its_length():
    write_wav("in.wav", np.arange(5000))
    copy("in.wav", "a.flac")
    stored = bytearray(Path("a.flac").read_bytes())
    stored[22:26] = bytes(4)
    Path("a.flac").write_bytes(stored)
    assert_array_equal(values_in("a.flac") * 32768, np.arange(5000))


def test_mp3_whose_length_is_only_estimated():
    """Frames of 1152 silent samples. The decoder judges their number by the first one's size."""
    if not hasattr(ctypes.CDLL("libsndfile.so.1"), "mpg123_read"):
        pytest.skip("this libsndfile reads no MP3")
    small, large = b"\xff\xfb\x14\xc0".ljust(96, b"\0"), b"\xff\xfb\x94\xc0".ljust(384, b"\0")
    Path("a.mp3").write_bytes(small + large * 99)
    assert values_in("a.mp3").shape == (115200,)
    assert "unread" not in copy("a.mp3", "out.wav").stderr
    Path("a.mp3").write_bytes(large + small * 99)
    assert "bytes unread" in copy("a.mp3", "out.wav").stderr


def test_png_with_a_transparent_colour():
    Image.fromarray(np.uint8([[7, 9]])).save("in.png", transparency=9)
    assert_array_equal(values_in("in.png"), [[[7, 9]], [[255, 0]]])


def test_integers_round_saturate_and_are_counted():
    write_wav("in.wav", [1, -1, 30000, -30000, 20000])
    assert "3 samples clipped" in copy("in.wav", "out.wav", gain=1.7).stderr
    assert_array_equal(read_wav("out.wav")[0], [[2, -2, 32767, -32768, 32767]])
    write_png("in.png", np.array([[[1, 200]]]), 8)
    assert "1 samples clipped" in copy("in.png", "out.png", gain=1.7).stderr
    assert_array_equal(Image.open("out.png"), [[2, 255]])


@pytest.mark.parametrize(("channels", "bits"), [(1, 1), (1, 2), (1, 4), (1, 8), (1, 16), (2, 8), (3, 16), (4, 16)])
def test_png_is_read_and_written_at_its_depth(rng, channels, bits):
    pixels = rng.integers(0, 2**bits, (channels, 5, 7))
    write_png("in.png", pixels, bits)
    copy("in.png", "out.png")
    assert Path("out.png").read_bytes()[:33] == Path("in.png").read_bytes()[:33]
    assert_array_equal(values_in("out.png"), pixels.squeeze())


@pytest.mark.parametrize(("mode", "options"), [("RGB", {}), ("RGBA", {"transparency": 1})])
def test_png_palette(rng, mode, options):
    Image.fromarray(rng.integers(0, 256, (5, 7, 3), "u1")).quantize(4).save("in.png", **options)
    assert_array_equal(values_in("in.png"), np.moveaxis(np.array(Image.open("in.png").convert(mode)), -1, 0))


@pytest.mark.parametrize(("mode", "progressive"), [("L", False), ("RGB", True)])
def test_jpeg(mode, progressive):
    ramp = Image.linear_gradient("L")
    Image.merge("RGB", [ramp, ramp.rotate(90), ramp]).convert(mode).save("in.jpg", progressive=progressive)
    pixels = np.array(Image.open("in.jpg"), float)
    assert abs(values_in("in.jpg") - (pixels if mode == "L" else np.moveaxis(pixels, -1, 0))).max() <= 1
    copy("in.jpg", "out.jpeg")
    assert abs(np.array(Image.open("out.jpeg")) - pixels).mean() < 1


def test_jpeg_does_not_take_sixteen_bits():
    write_png("in.png", np.ones((1, 2, 2), int), 16)
    assert "16-bit" in refusal("convolve in.png in.png -o out.jpg")


def test_an_image_past_the_limit():
    write_png("in.png", np.ones((1, 2, 2), int), 8, size=(900_000, 900_000))
    assert "900000 by 900000" in refusal("fft in.png -o out.npy")


@pytest.mark.parametrize("name", ["a.npy", "a.png", "a.jpg", "a.flac"])
@pytest.mark.parametrize("kept", [0, 7, 3000])
def test_files_cut_short(rng, name, kept):
    write_png("in.png", rng.integers(0, 256, (3, 90, 90)), 8)
    write_wav("in.wav", rng.integers(-9000, 9000, 20000))
    copy("in.wav" if name == "a.flac" else "in.png", name)
    Path(name).write_bytes(Path(name).read_bytes()[:kept])
    assert refusal(f"fft {name} -o out.npy").startswith(f"texfft: {name}: ")


def test_files_that_are_no_input():
    Path("a.gif").write_bytes(b"GIF89a" + bytes(99))
    Path("folder.npy").mkdir()
    assert ".npy, .png" in refusal("fft a.gif -o out.npy")
    assert "folder.npy: it is not a regular file" in refusal("fft folder.npy -o out.npy")
    assert "none.npy: No such file" in refusal("fft none.npy -o out.npy")


@pytest.mark.parametrize("version", ["4", "5"])
def test_a_matlab_file_is_no_recording(version):
    savemat("a.mat", {"x": np.arange(8) + 1j}, format=version)
    assert "a.mat: it is a MATLAB file" in refusal("fft a.mat -o out.npy")
    savemat("a.wav", {"rate": [[8000.0]], "x": np.arange(8.0)}, format=version)
    assert "MATLAB file" in refusal("fft a.wav -o out.npy")


def test_an_archive_of_arrays_gets_advice():
    np.savez("a.npz", x=np.ones(4))
    assert "unzip it" in refusal("fft a.npz -o out.npy")


@pytest.mark.parametrize("name", ["a.raw", "a.dat", "a"])
@pytest.mark.parametrize("start", [b"", b"\1\4"])
def test_raw_samples_get_advice(name, start):
    """libsndfile takes the second start for an Akai sampler's."""
    Path(name).write_bytes(start + np.arange(500, dtype="i2").tobytes())
    assert "numpy.fromfile" in refusal(f"fft {name} -o out.npy")
