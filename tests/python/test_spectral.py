"""Spectral operators, `stft`, `istft` and `welch` of NumPy arrays."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import texfft
from closeness import assert_close, assert_rounded_once, complex_of, pairs_of


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
@pytest.mark.parametrize("keywords", [{}, {"axes": -1}, {"axes": (2, 0)}, {"s": (8, 3)}, {"s": [37], "axes": 1}])
def test_an_operator_is_a_transform_a_product_and_its_inverse(noise, dtype, keywords):
    x = noise((4, 5, 7), dtype)
    there, back = (scipy.fft.fftn, scipy.fft.ifftn) if x.dtype.kind == "c" else (scipy.fft.rfftn, scipy.fft.irfftn)
    spectrum, lengths = there(x, **keywords), scipy.fft.fftn(x, **keywords).shape
    axes = np.atleast_1d(keywords.get("axes", range(3 - len(keywords.get("s", x.shape)), 3)))
    kernel = there(noise(lengths, dtype), axes=axes)
    for multiplier in (kernel, kernel.real, np.asfortranarray(kernel.real[:, :1]), kernel[0, 0].real, 2.5):
        expected = back(spectrum * multiplier, [lengths[axis] for axis in axes], axes)
        assert_close(texfft.spectral_operator(x, multiplier, **keywords), expected)


def test_an_operators_types_and_out(noise):
    x, pairs, whole = noise(16, "float32"), noise((16, 2), "int16"), noise(16)
    analytic = np.r_[1, [2] * 7, 1, [0] * 7]
    assert_close(texfft.spectral_operator(x, analytic, dtype="complex64"), scipy.signal.hilbert(x))
    result = texfft.spectral_operator(pairs, whole, iq=True, iq_out=True, dtype="int16", scale=3)
    assert_rounded_once(result, 3 * pairs_of(scipy.fft.ifft(scipy.fft.fft(complex_of(pairs)) * whole)), "int16")
    expected = scipy.fft.irfft(scipy.fft.rfft(x) * whole[:9]).astype("float32")
    for out in (np.empty(32, "float32")[::-2], x):
        assert texfft.spectral_operator(x, whole[:9], out=out) is out
        assert_close(out, expected)


def test_out_may_lie_over_the_multiplier(noise):
    x, ones = np.arange(16, dtype="complex64").reshape(4, 4), np.ones((4, 4), "complex64")
    assert_close(texfft.spectral_operator(x, ones, out=ones), x)
    x, memory = noise((6, 8)), noise((7, 8))
    for multiplier, out in ((memory[0, :5], memory[:6]), (memory[1, 3:], memory[:0:-1]), (x[2, :5], x)):
        expected = scipy.fft.irfft2(scipy.fft.rfft2(x) * multiplier)
        assert_close(texfft.spectral_operator(x, multiplier, out=out), expected)


def test_the_poisson_example_converges_faster_than_any_power():
    largest_error = runpy.run_path(Path(__file__).parents[2] / "docs/examples/poisson.py")["largest_error"]
    assert largest_error(8) > 1e-4
    assert largest_error(32) < 1e-13


def plain_stft(x, window, hop):
    padded = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(len(window) // 2,) * 2], "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, len(window), -1)[..., ::hop, :] * window
    return (scipy.fft.fft if x.dtype.kind == "c" else scipy.fft.rfft)(frames).swapaxes(-1, -2)


@pytest.mark.parametrize("shape", [(100,), (3, 100), (2, 1, 3, 100), (0, 100)])
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_stft_and_back(noise, shape, dtype):
    x, window = noise(shape, dtype), np.hanning(20)
    spectra = texfft.stft(x, 20, 6, window=window)
    assert_close(spectra, plain_stft(x, window, 6).astype(np.result_type(x, 1j)))
    assert spectra.swapaxes(-1, -2).flags.c_contiguous
    assert_close(texfft.istft(spectra, 20, 6, window=window, length=100, return_complex=x.dtype.kind == "c"), x)


@pytest.mark.parametrize(
    ("dtype", "size"), [("float32", 1e-24), ("float32", 1e20), ("float64", 1e-170), ("float64", 1e170)]
)
@pytest.mark.parametrize("power", [1, 0.5, np.array(1.5)])
def test_a_magnitude_is_right_where_its_square_is_out_of_range(dtype, size, power):
    bins = texfft.stft(np.array([4 * size, 3 * size, 0, 0], dtype), 4, center=False, power=power)
    np.testing.assert_allclose(bins[:, 0], (size * np.array([7, 5, 1])) ** power, rtol=8 * np.finfo(dtype).eps)


def test_stft_of_narrow_formats(noise):
    x, pairs, window = noise((2, 80), "int16"), noise((80, 2), "int8"), np.hanning(16)
    expected = plain_stft(x, window, 4)
    assert_close(texfft.stft(x, 16, window=window), expected.astype("complex64"))
    assert_close(texfft.stft(x, 16, window=window, power=1, scale=2, dtype=float), 2 * abs(expected))
    narrow = texfft.stft(x, 16, window=window, dtype="float16", iq_out=True)
    assert_rounded_once(narrow, pairs_of(expected), "float16")
    np.testing.assert_array_equal(texfft.istft(narrow, 16, window=window, iq=True, dtype="int16"), x, strict=True)
    expected = plain_stft(complex_of(pairs), window, 4).astype("complex64")
    assert_close(texfft.stft(pairs, 16, window=window, iq=True), expected)


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"fs": 48000, "nperseg": 50, "noverlap": 7, "nfft": 75, "detrend": "linear"},
        {"window": ("kaiser", 5), "nperseg": 33, "scaling": "spectrum", "detrend": False},
        {"window": np.hamming(40), "return_onesided": False, "noverlap": -3},
        {"window": "hann", "nperseg": 64, "average": "median"},
        {"nperseg": 100, "noverlap": 0, "average": "median"},
        {"nperseg": 1, "detrend": False},
        {"window": ("general_cosine", [0.5, 0.5])},
        {"window": ("general_cosine", np.array([0.6, 0.4]))},
    ],
)
@pytest.mark.parametrize("dtype", ["float64", "complex64", "int16"])
def test_welch_is_scipys(noise, dtype, keywords):
    for shape, axis in (((600,), -1), ((2, 600, 3), 1)):
        x = noise(shape, dtype)
        frequencies, expected = scipy.signal.welch(x.astype(np.result_type(x, float)), axis=axis, **keywords)
        got = texfft.welch(x, axis=axis, **keywords)
        assert_close(got[0], frequencies)
        assert_close(got[1], expected.astype(scipy.signal.welch(x, axis=axis)[1].dtype))


def test_a_large_trend_leaves_no_trace_in_welch(noise):
    x = np.array([30001, 30000, 30000] * 1000, "int16")
    assert texfft.welch(x, nperseg=3000)[1][0] < 1e-9
    ramp = np.arange(-30000, 30000, 7)
    for x, detrend in ((30000 + 0 * ramp, "constant"), (ramp, "linear"), ((ramp + 30000) * (0.3 - 2j), "linear")):
        x = (x + noise(ramp.shape)).astype("complex64" if x.dtype.kind == "c" else "float32")
        for length in (100, 3001):
            expected = scipy.signal.welch(x.astype(np.result_type(x, float)), nperseg=length, detrend=detrend)[1]
            assert_close(texfft.welch(x, nperseg=length, detrend=detrend)[1], expected.astype("float32"))


def test_welch_of_pairs_short_and_empty_signals(noise):
    pairs = noise((300, 3, 2), "int16")
    expected = scipy.signal.welch(complex_of(pairs), axis=0)[1]
    assert_close(texfft.welch(pairs, axis=0, iq=True, dtype="float64")[1], expected)
    x = noise(30)
    with pytest.warns(UserWarning, match="so 30 is used"):
        assert_close(texfft.welch(x)[1], scipy.signal.welch(x, nperseg=30)[1])
    assert [each.shape for each in texfft.welch(np.ones((0, 4)))] == [(0, 4), (0, 4)]


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda x: texfft.spectral_operator(x), ValueError, "a multiplier or on_spectrum"),
        (lambda x: texfft.spectral_operator(x, x), ValueError, "multiplier"),
        (lambda x: texfft.spectral_operator(x, "abc"), TypeError, "array of numbers"),
        (lambda x: texfft.spectral_operator(x, on_spectrum="auto on_spectrum();"), NotImplementedError, "CPU"),
        (lambda x: texfft.stft(x, 3), ValueError, "hop_length must be 1 or more"),
        (lambda x: texfft.stft(x, 8.0), TypeError, "integer"),
        (lambda x: texfft.stft(x, 8, 2, 9), ValueError, "win_length is 9"),
        (lambda x: texfft.stft(x, 8, window=x[:7]), ValueError, r"window has shape \(7,\)"),
        (lambda x: texfft.stft(x, 8, window=x[:8] * 1j), NotImplementedError, "window must be real"),
        (lambda x: texfft.stft(x, 65, center=False), ValueError, "only 64 samples"),
        (lambda x: texfft.stft(x, 128), ValueError, "too short for 64 of reflect"),
        (lambda x: texfft.stft(x[0], 8), ValueError, r"has shape \(\)"),
        (lambda x: texfft.stft(x, 8, pad_mode="edge"), ValueError, "'edge'"),
        (lambda x: texfft.stft(x * 1j, 8, onesided=True), ValueError, "the signal is complex"),
        (lambda x: texfft.stft(x, 8, return_complex=False), NotImplementedError, "return_complex"),
        (lambda x: texfft.stft(x, 8, power=0), ValueError, "power is 0"),
        (lambda x: texfft.istft(x.reshape(8, 8), 8), TypeError, "must be complex"),
        (lambda x: texfft.istft(x * 1j, 8), ValueError, "bins, frames"),
        (lambda x: texfft.istft(x.reshape(8, 8) * 1j, 12), ValueError, "has 8 bins"),
        (lambda x: texfft.istft(x.reshape(8, 8) * 1j, 8, 9), ValueError, "hop_length is 9"),
        (lambda x: texfft.istft(x.reshape(8, 8) * 1j, 14, return_complex=True), ValueError, "one-sided"),
        (lambda x: texfft.istft(x.reshape(8, 8) * 1j, 8, 8, window=np.hanning(8)), RuntimeError, "overlap add min"),
        (lambda x: texfft.welch(x, nperseg=8, noverlap=8), ValueError, "noverlap is 8"),
        (lambda x: texfft.welch(x, nperseg=8, nfft=7), ValueError, "nfft is 7"),
        (lambda x: texfft.welch(x, nperseg=0), ValueError, "nperseg is 0"),
        (lambda x: texfft.welch(x, window=x[:8], nperseg=9), ValueError, "has 8 values"),
        (lambda x: texfft.welch(x[:7], window=x[:8]), ValueError, "the signal only 7"),
        (lambda x: texfft.welch(x, nperseg=8, detrend=abs), NotImplementedError, "detrend"),
        (lambda x: texfft.welch(x, nperseg=8, scaling="psd"), ValueError, "'psd'"),
        (lambda x: texfft.welch(x, nperseg=8, average="mode"), ValueError, "'mode'"),
        (lambda x: texfft.welch(x, 0), ValueError, "fs is 0"),
        (lambda x: texfft.welch(x, dtype="float16"), TypeError, "float32 or float64"),
    ],
)
def test_bad_arguments_name_their_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call(np.ones(64))
