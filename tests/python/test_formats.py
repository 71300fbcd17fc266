"""Narrow formats, I/Q pairs and `scale`, on the CPU engine."""

import pickle

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import texfft
from closeness import assert_close, assert_rounded_once, complex_of, pairs_of
from texfft._arrays.libraries import NUMPY

NARROW = ["float16", "int8", "int16"]


@pytest.mark.parametrize("dtype", [*NARROW, "float32"])
def test_an_input_is_read_with_no_cast(noise, dtype, monkeypatch):
    x, taps = noise((4, 16), dtype), noise((1, 3), dtype)
    convolver = texfft.Convolver(x, taps)
    monkeypatch.setattr(type(NUMPY), "compute", lambda *_: pytest.fail("the input was cast or copied"))
    for call in (texfft.fft, texfft.rfft, texfft.irfft, texfft.dct, convolver):
        assert call(x).any()
    assert texfft.fftconvolve(x, taps).any()


@pytest.mark.parametrize("given", [*NARROW, "uint8", "int32", "float32", "float64"])
@pytest.mark.parametrize("dtype", ["complex64", np.complex128])
def test_dtype_sets_the_precision(noise, given, dtype):
    x = noise((3, 10), given)
    for name in ("fft", "rfft2", "ihfft"):
        expected = getattr(scipy.fft, name)(x.astype(float)).astype(dtype)
        assert_close(getattr(texfft, name)(x, dtype=dtype), expected)


@pytest.mark.parametrize("dtype", [*NARROW, "float32", "float64", "int32"])
def test_pairs_in(noise, dtype):
    pairs = noise((5, 12, 2), dtype)
    z = complex_of(pairs).astype("complex64" if dtype in ("float16", "float32") else "complex128")
    assert_close(texfft.fft(pairs, iq=True), scipy.fft.fft(z))
    assert_close(texfft.ifftn(pairs, (4, 15), iq=True), scipy.fft.ifftn(z, (4, 15)))
    assert_close(texfft.irfft(pairs, axis=0, iq=True), scipy.fft.irfft(z, axis=0))


def test_pairs_that_do_not_lie_as_complex_numbers_do(noise):
    wide = noise((6, 5), "int16")
    for pairs in (wide[:, :2], wide[:, 1:5:2], wide[:2].T, wide.ravel()[1:13].reshape(6, 2), wide[::-2, 1::-1]):
        assert_close(texfft.fft(pairs, iq=True), scipy.fft.fft(complex_of(pairs)))


@pytest.mark.parametrize("dtype", NARROW)
def test_a_narrow_result_is_scaled_and_then_rounded_once(noise, dtype):
    x = noise((4, 30), "complex64")
    assert_rounded_once(texfft.fft(x, dtype=dtype, iq_out=True, scale=20), pairs_of(20 * scipy.fft.fft(x)), dtype)
    assert_rounded_once(texfft.irfft2(x, dtype=dtype, scale=-300), -300 * scipy.fft.irfft2(x), dtype)
    assert_rounded_once(texfft.hfft(x, dtype=dtype, scale=5), 5 * scipy.fft.hfft(x), dtype)
    assert_rounded_once(texfft.dct(x.real, dtype=dtype, scale=9), 9 * scipy.fft.dct(x.real), dtype)


def test_a_result_that_would_overflow():
    x = np.full((4, 2), [60000, -60000], "float16")
    assert texfft.fft(x, iq=True, iq_out=True, dtype="float16", scale=0.25)[0].tolist() == [60000, -60000]
    assert texfft.fft(x, iq=True, iq_out=True, dtype="int8")[0].tolist() == [127, -128]


def test_out_may_be_strided_the_input_or_over_it(noise):
    pairs = noise((3, 16, 2), "float16")
    keywords = {"iq": True, "iq_out": True, "dtype": "float16"}
    expected = texfft.fft(pairs, **keywords)
    for out in (np.empty((16, 3, 2), "float16").swapaxes(0, 1), np.empty((3, 16, 3), "float16")[..., :2], pairs):
        assert texfft.fft(pairs, out=out, **keywords) is out
        np.testing.assert_array_equal(out, expected)
    for part in ("real", "imag"):
        z = noise((40, 16), "complex64")
        expected = scipy.fft.fft2(getattr(z, part))
        assert_close(texfft.fft2(getattr(z, part), out=z), expected)


def test_a_plan_takes_the_keywords_and_can_be_pickled(noise):
    pairs = noise((3, 8, 2), "int8")
    plan = texfft.Plan(pairs, axes=1, iq=True, dtype="complex64", scale=2)
    for each in (plan, pickle.loads(pickle.dumps(plan))):
        assert_close(each.inverse(pairs), 2 * scipy.fft.ifft(complex_of(pairs)).astype("complex64"))


def test_bfloat16_of_ml_dtypes(noise):
    x = noise(16).astype(pytest.importorskip("ml_dtypes").bfloat16)
    assert_close(texfft.rfft(x), scipy.fft.rfft(x.astype("float32")))
    assert texfft.irfft(texfft.rfft(x), dtype=x.dtype).tolist() == x.tolist()


@pytest.mark.parametrize("taps", [1, 7])
@pytest.mark.parametrize("dtype", NARROW)
def test_convolutions(noise, dtype, taps):
    x, pairs, real, spin = noise(50, dtype), noise((50, 2), dtype), noise(taps, "float16"), noise(taps, "complex64")
    expected = scipy.signal.convolve(x.astype(float), real.astype(float))
    turned = scipy.signal.correlate(complex_of(pairs), spin, "same")
    both = {"iq": True, "iq_out": True, "dtype": dtype}
    assert_close(texfft.fftconvolve(x, real, dtype="float32"), expected.astype("float32"))
    assert_rounded_once(texfft.fftconvolve(x, real, dtype=dtype), expected, dtype)
    assert_rounded_once(texfft.Convolver(x, real, dtype=dtype)(x), expected, dtype)
    assert_close(texfft.correlate(pairs, spin, "same", iq=True), turned.astype("complex64"))
    assert_rounded_once(texfft.correlate(pairs, spin, "same", **both), pairs_of(turned), dtype)
    convolver = pickle.loads(pickle.dumps(texfft.Convolver(pairs, 0 * spin, "same", correlate=True, **both)))
    convolver.set_filter(spin)
    for signal in (pairs, pairs.astype(float), np.asfortranarray(pairs)):
        assert_rounded_once(convolver(signal, out=np.empty_like(pairs)), pairs_of(turned), dtype)


def test_a_convolver_made_for_a_narrow_type_takes_wider_signals(noise):
    x, taps = noise(40, "float32"), noise(5, "float32")
    convolver = texfft.Convolver(x.astype("float16"), taps)
    assert_close(convolver(x), scipy.signal.fftconvolve(x, taps))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda x: texfft.fft(x, dtype="float16"), TypeError, "pass iq_out=True"),
        (lambda x: texfft.fft(x, dtype="complex32"), TypeError, "only PyTorch has complex32"),
        (lambda x: texfft.fft(x, dtype="uint8"), TypeError, "must be one of"),
        (lambda x: texfft.fft(x, dtype="complex64", iq_out=True), TypeError, "type of each part"),
        (lambda x: texfft.irfft(x, dtype=complex), TypeError, "the result is real"),
        (lambda x: texfft.irfft(x, iq_out=True), TypeError, "the result is real"),
        (lambda x: texfft.fft(x, iq=True), ValueError, r"has shape \(2, 4\)"),
        (lambda x: texfft.fft(x.T * 1j, iq=True), TypeError, "pairs of reals"),
        (lambda x: texfft.rfft(x.T, iq=True), TypeError, "real sequence"),
        (lambda x: texfft.hfft(x.T, iq=True), NotImplementedError, "takes no iq="),
        (lambda x: texfft.fft(x, iq_out=True, out=x), ValueError, r"the result has \(2, 4, 2\)"),
        (lambda x: texfft.fft(x, scale=np.nan), ValueError, "must be finite"),
        (lambda x: texfft.fft(x, scales=2), TypeError, "unexpected keyword argument 'scales'"),
        (lambda x: texfft.fftn(x, axes=(), scale=2), ValueError, "at least 1 axis"),
        (lambda x: texfft.fft(x, scalars=[2]), ValueError, "no hook is given"),
        (lambda x: texfft.fft(x, on_load=abs), TypeError, "CUDA source text or the path"),
        (lambda x: texfft.fft(x, on_load="missing.cuh"), ValueError, "missing.cuh"),
        (lambda x: texfft.fft(x, on_store="auto on_store(auto v, auto) { return v; }"), NotImplementedError, "CPU"),
        (lambda x: texfft.fftconvolve(x, x, dtype="complex64"), TypeError, "the result is real"),
        (lambda x: texfft.Convolver(x, x[0], iq=True), ValueError, r"has shape \(2, 4\)"),
    ],
)
def test_bad_keywords_name_their_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call(np.ones((2, 4)))
