"""Recordings as recorders and editors save them."""

import struct
from pathlib import Path

import numpy as np
import pytest
from command import assert_close, copy, read_wav, refusal, result, run, values_in, write_wav
from numpy.testing import assert_array_equal
from scipy.io import wavfile


def chunk(name, body, order="<I"):
    return name + struct.pack(order, len(body)) + body


def write_riff(path, data, channels=1, bits=16, word=2, tags=b"", speakers=None):
    layout = struct.pack("<HIIHH", channels, 8000, 8000 * channels * word, channels * word, bits)
    pcm = bytes.fromhex("0100000000001000800000aa00389b71")
    fmt = b"\xfe\xff" + layout + struct.pack("<HHI", 22, bits, speakers) + pcm if speakers else b"\1\0" + layout
    Path(path).write_bytes(chunk(b"RIFF", b"WAVE" + tags + chunk(b"fmt ", fmt) + chunk(b"data", data)))


def cut(path, count):
    Path(path).write_bytes(Path(path).read_bytes()[:-count])


# libsndfile's log has room for 2048 letters.
RIFF_TAGS = chunk(b"LIST", b"INFO" + 8 * chunk(b"ICMT", b"x" * 499 + b"\0"))


@pytest.mark.parametrize("lost", [5000, 2])
def test_a_cut_wav_with_long_tags_gets_the_warning(lost):
    write_riff("a.wav", np.arange(5000, dtype="i2").tobytes(), tags=RIFF_TAGS)
    assert "shorter" not in copy("a.wav", "out.wav").stderr
    cut("a.wav", lost)
    assert "a.wav: it is shorter than its header says" in copy("a.wav", "out.wav").stderr
    assert_array_equal(read_wav("out.wav")[0], [np.arange(5000 - lost // 2)])


def test_a_cut_aiff_with_long_tags_gets_the_warning():
    write_wav("in.wav", np.arange(5000))
    copy("in.wav", "a.aiff")
    tags = 8 * chunk(b"ANNO", b"x" * 500, ">I")
    Path("a.aiff").write_bytes(chunk(b"FORM", b"AIFF" + tags + Path("a.aiff").read_bytes()[12:], ">I"))
    assert "shorter" not in copy("a.aiff", "out.wav").stderr
    cut("a.aiff", 5000)
    assert "shorter" in copy("a.aiff", "out.wav").stderr


def test_a_cut_rf64_gets_the_warning():
    write_riff("a.wav", bytes(10000), tags=RIFF_TAGS)
    rest = Path("a.wav").read_bytes()[12:].replace(b"data" + struct.pack("<I", 10000), b"data\xff\xff\xff\xff")
    sizes = chunk(b"ds64", struct.pack("<QQQI", 40 + len(rest), 10000, 5000, 0))
    Path("a.wav").write_bytes(b"RF64\xff\xff\xff\xffWAVE" + sizes + rest)
    assert "shorter" not in copy("a.wav", "out.wav").stderr
    cut("a.wav", 5000)
    assert "shorter" in copy("a.wav", "out.wav").stderr


def test_a_cut_caf_gets_the_warning_or_is_refused():
    write_wav("in.wav", np.arange(5000))
    copy("in.wav", "a.caf")
    assert "shorter" not in copy("a.caf", "out.wav").stderr
    cut("a.caf", 100)
    assert "shorter" in copy("a.caf", "out.wav").stderr
    cut("a.caf", 6000)
    assert "cut short" in refusal("fft a.caf -o out.npy")


NIST = "NIST_1A\n   1024\nchannel_count -i 2\nsample_rate -i 8000\nsample_n_bytes -i 2\nsample_byte_format -s2 01\n"


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("a.sph", f"{NIST}sample_count -i 2500\nend_head\n".encode().ljust(1024)),
        ("a.avr", struct.pack(">4s8xHHH4xII", b"2BIT", 0xFFFF, 16, 0xFFFF, 8000, 2500).ljust(128, b"\0")),
        ("a.snd", struct.pack("<2s17sBBB4I2xH", b"\1\4", b" " * 17, 100, 0, 0, 0, 5000, 5000, 5000, 8000)),
        ("a.wve", struct.pack(">16sHI10x", b"ALawSoundFile**", 3856, 10000)),
    ],
    ids=["NIST", "AVR", "MPC2000", "Psion"],
)
def test_a_cut_file_that_libsndfile_measures_by_its_size_gets_the_warning(name, header):
    Path(name).write_bytes(header + np.arange(5000, dtype="i2").tobytes())
    assert "shorter" not in copy(name, "whole.npy").stderr
    cut(name, 5000)
    assert "shorter" in copy(name, "half.npy").stderr
    whole = np.load("whole.npy")
    assert_close(np.load("half.npy"), whole[..., : whole.shape[-1] // 2])


def test_an_ogg_file_that_is_cut_between_pages_or_holds_two_streams(rng):
    write_wav("in.wav", rng.integers(-9000, 9000, 50000))
    copy("in.wav", "a.ogg")
    assert "lacks its end" not in copy("a.ogg", "out.wav").stderr
    whole = Path("a.ogg").read_bytes()
    Path("a.ogg").write_bytes(whole[: whole.rindex(b"OggS")])
    assert "a.ogg: it lacks its end" in copy("a.ogg", "out.wav").stderr
    Path("a.ogg").write_bytes(2 * whole)
    assert "2 Ogg streams" in refusal("fft a.ogg -o out.npy")


def test_a_cut_midi_sample_dump_is_refused():
    header = bytes([0xF0, 0x7E, 0, 1, 0, 0, 16, 0x48, 0x50, 7, 120, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xF7])
    blocks = [bytes([0xF0, 0x7E, 0, 2, n, *[0x60, 0, 0] * 40, 0x7C ^ n, 0xF7]) for n in range(3)]
    Path("a.sds").write_bytes(header + b"".join(blocks))
    assert_array_equal(values_in("a.sds"), [0.5] * 120)
    cut("a.sds", 127)
    assert "cut short" in refusal("fft a.sds -o out.npy")


def test_a_wav_that_counts_its_first_words_gets_no_warning():
    write_riff("a.wav", bytes(100))
    stored = Path("a.wav").read_bytes()
    Path("a.wav").write_bytes(b"RIFF" + struct.pack("<I", len(stored)) + stored[8:])
    assert "shorter" not in copy("a.wav", "out.wav").stderr


@pytest.mark.parametrize("tags", [b"", RIFF_TAGS], ids=["bare", "tagged"])
@pytest.mark.parametrize("bits", [24, 20])
def test_samples_in_wider_words_are_refused(bits, tags):
    words = np.int32(np.array([0.25, 0.5, -0.25, -0.5]) * 2 ** (bits - 1))
    write_riff("a.wav", words.tobytes(), bits=bits, word=4, tags=tags)
    assert "4 bytes each" in refusal("fft a.wav -o out.npy")


def test_full_scale_24_bit_samples_pass_unchanged():
    samples = [8388607, -8388608, 5000001, -7000003, 1]
    write_wav("in.wav", samples, 24)
    Path("one.txt").write_text("1")
    run("convolve in.wav one.txt -o out.wav")
    assert_array_equal(read_wav("out.wav")[0], [samples])


@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
def test_double_samples_keep_their_precision(rng):
    samples = rng.uniform(-1, 1, 100)
    wavfile.write("in.wav", 8000, samples)
    copy("in.wav", "out.wav")
    assert_close(wavfile.read("out.wav")[1], samples)


@pytest.mark.parametrize("channels", [3, 6, 8])
def test_surround_sound_is_not_written_to_ogg(channels):
    write_wav("in.wav", np.ones((channels, 100), int))
    np.save("one.npy", [1])
    assert f"orders {channels} channels differently" in refusal("convolve in.wav one.npy -o out.ogg")


def test_the_speakers_of_a_wav_are_kept():
    side_speakers = 0x60F
    write_riff("in.wav", np.arange(60, dtype="i2").tobytes(), channels=6, speakers=side_speakers)
    copy("in.wav", "out.wav")
    assert Path("out.wav").read_bytes()[40:44] == struct.pack("<I", side_speakers)
    assert_array_equal(values_in("out.wav"), values_in("in.wav"))


def test_speakers_in_another_order_than_wavs_are_refused():
    write_wav("in.wav", np.ones((6, 100), int))
    copy("in.wav", "a.caf")
    stored = Path("a.caf").read_bytes()
    centre_first = chunk(b"chan", struct.pack(">III", 124 << 16 | 6, 0, 0), ">Q")  # MPEG 5.1 D
    Path("a.caf").write_bytes(stored[:52] + centre_first + stored[52:])
    copy("a.caf", "b.caf")
    assert centre_first in Path("b.caf").read_bytes()
    assert "wrong speakers" in refusal("convolve a.caf gain.npy -o out.wav")


@pytest.mark.parametrize(("name", "rate"), [("out.ogg", 384000), ("out.flac", 1_500_000)])
def test_a_rate_that_the_encoder_lacks_is_named(name, rate):
    write_wav("in.wav", np.ones(100, int), rate=rate)
    np.save("one.npy", [1])
    assert f"{rate} Hz" in refusal(f"convolve in.wav one.npy -o {name}")


@pytest.mark.parametrize("files", ["in.wav a.npy", "a.npy in.wav"])
@pytest.mark.parametrize(("shape", "output"), [((500, 2), "out.wav"), ((500, 1), "out.npy"), ((500, 16), "out.wav")])
def test_an_array_with_time_down_its_rows_is_refused(files, shape, output):
    write_wav("in.wav", np.ones(900, int))
    np.save("a.npy", np.ones(shape))
    assert f"a.npy: it has 500 rows of {shape[1]} numbers" in refusal(f"convolve {files} -o {output}")


def test_a_gain_for_each_channel_and_a_bank_of_filters_are_taken():
    write_wav("stereo.wav", [[8192], [8192]])
    np.save("a.npy", [[1], [2]])
    assert_close(result("convolve stereo.wav a.npy"), [[0.25], [0.5]])
    write_wav("mono.wav", [8192])
    np.save("a.npy", np.ones((40, 16)))
    assert_close(result("convolve mono.wav a.npy"), np.full((40, 16), 0.25))
