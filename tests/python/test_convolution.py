import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
import texfft
from closeness import assert_close

X = [1, 2, 3, 4, 5]


@pytest.mark.parametrize("name", ["fftconvolve", "correlate"])
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    "shapes",
    [(50, 8), (4, 9), (1, 5), (1, 1), ((9, 8), (4, 1)), ((1, 4), (3, 6)), ((3, 2, 4, 5), (2, 1, 3, 2)), ((), ())],
)
def test_modes_are_scipys(noise, name, mode, shapes):
    x, taps = (noise(shape, "complex128") for shape in shapes)
    assert_close(getattr(texfft, name)(x, taps, mode), getattr(scipy.signal, name)(x, taps, mode))


@pytest.mark.parametrize("first", ["uint8", "float16", "float32", "complex64"])
@pytest.mark.parametrize("second", ["int64", "float32", "float64"])
def test_types_are_scipys(noise, first, second):
    x, taps = noise(20, first), noise(3, second)
    result = texfft.fftconvolve(x, taps)
    assert result.dtype == scipy.signal.fftconvolve(x, taps).dtype
    assert_close(result, np.convolve(x.astype(result.dtype), taps.astype(result.dtype)))


def test_axes_views_and_out(noise):
    x, taps = noise((30, 4))[::-1].T, noise((4, 5))
    for out in (np.empty((4, 34)), np.empty((34, 4)).T):
        assert texfft.fftconvolve(x, taps, axes=1, out=out) is out
        assert_close(out, scipy.signal.fftconvolve(x, taps, axes=1))


def test_valid_broadcasts_an_axis_of_one_sample(noise):
    x, taps = noise((1, 9)), noise((3, 4))
    assert_close(texfft.fftconvolve(x, taps, "valid"), scipy.signal.fftconvolve(x, taps, "valid"))


@pytest.mark.parametrize("boundary", ["nearest", "reflect", "mirror", "wrap"])
def test_boundaries_are_ndimages(noise, boundary):
    x, taps = noise((12, 10)), noise((4, 3))
    result = texfft.fftconvolve(x, taps, "same", boundary=boundary, anchor=(2, 1))
    assert_close(result, scipy.ndimage.convolve(x, taps, mode=boundary))


@pytest.mark.parametrize(
    ("x", "taps", "keywords", "expected"),
    [
        (X, [1, 10], {"mode": "same"}, [1, 12, 23, 34, 45]),
        (X, [1, 10], {"mode": "same", "anchor": 1}, [12, 23, 34, 45, 50]),
        (X, [1, 10], {"mode": "circular"}, [51, 12, 23, 34, 45]),
        ([2], [1, 10], {"boundary": "nearest"}, [22, 22]),
        ([[1, 2, 3]], [[1, 1], [1, -1]], {"mode": "same", "axes": 1}, [[1, 3, 5], [1, 1, 1]]),
        (np.uint8([200, 100, 250]), np.uint8([2, 3]), {}, [400, 800, 800, 750]),
        ([], [1, 2], {}, []),
    ],
)
def test_known_values(x, taps, keywords, expected):
    assert_close(texfft.fftconvolve(x, taps, **keywords), np.array(expected, float))


@pytest.mark.parametrize(
    ("x", "taps"),
    [([2**62, 2**62], [1, 1]), ([2**40, 3], [2**30, 1]), (np.uint64([2**63, 1]), [1]), ([-(2**63)], [-1])],
)
def test_sums_that_could_pass_int64_are_refused(x, taps):
    with pytest.raises(OverflowError, match="pass them as floats"):
        texfft.correlate(x, taps)


def test_large_integers_that_cancel():
    assert texfft.correlate([2**55 + 1, 2**55], [1, -1], "valid").tolist() == [1]
    assert texfft.correlate([1, -1], [2**55 + 1, 2**55], "valid").tolist() == [1]
    assert texfft.correlate(2**55 + 1, 3) == 3 * (2**55 + 1)


def test_integers_of_every_size_are_exact():
    rng = np.random.default_rng(1)
    for _ in range(300):
        n, m = rng.integers(1, 2000), rng.integers(1, 256)
        x_bits = rng.integers(1, 54)
        taps_bits = rng.choice([rng.integers(1, 55 - x_bits), max(1, 43 - int(m).bit_length() - x_bits)])
        # Nearly constant values have the largest sums, and so the largest errors.
        x, taps = (
            rng.integers(rng.choice([-(2**bits), 2**bits - 2]), 2**bits, size)
            for bits, size in ((x_bits, n), (taps_bits, m))
        )
        np.testing.assert_array_equal(texfft.correlate(x, taps), np.correlate(x, taps, "full"), strict=True)


@pytest.mark.parametrize("first", ["bool", "uint8", "int16", "int32", "float32", "complex64"])
@pytest.mark.parametrize("second", ["int64", "float32", "complex64", "float64"])
def test_correlations_types_are_scipys(noise, first, second):
    x, taps = noise(20, first), noise(3, second)
    for operands in ((x, taps), (taps, x)):
        assert_close(texfft.correlate(*operands), scipy.signal.correlate(*operands))


def test_booleans_correlate_as_integers():
    flags = np.array([1, 0, 0, 1], bool)
    np.testing.assert_array_equal(texfft.correlate(flags, [1, 2, 3]), np.array([3, 2, 1, 3, 2, 1]), strict=True)
    np.testing.assert_array_equal(texfft.correlate(flags, flags, "valid"), np.array([2]), strict=True)


@pytest.mark.parametrize(("second", "dtype"), [("int8", "int64"), ("int8", "float64"), ("f4", "f4"), ("f4", "f8")])
def test_correlation_into_out(second, dtype):
    out = np.empty(3, dtype)
    assert texfft.correlate(np.int16([1, 2]), np.array([1, 10], second), out=out) is out
    assert out.round().tolist() == [10, 21, 2]


@pytest.mark.parametrize(
    ("x", "taps", "keywords", "expected"),
    [
        ([1, np.nan, 3], [2.0], {}, [2, np.nan, 6]),
        ([2.0], [1, np.inf, 3], {"mode": "valid"}, [2, np.inf, 6]),
        ([2.0], [np.nan, 5, 3], {"mode": "same"}, [10.0]),
        ([2.0], [np.nan, 5, 3], {"mode": "same", "anchor": 2}, [6.0]),
        (np.float32([1e38] * 3), np.float32([1]), {}, np.float32([1e38] * 3)),
        ([1e-300, 1e300], [1], {"mode": "circular", "anchor": 0}, [1e-300, 1e300]),
        ([[1], [np.nan]], [[1, 2]], {}, [[1, 2], [np.nan, np.nan]]),
        ([[1, np.nan], [3, 4]], [[2], [3]], {"axes": 1, "boundary": "wrap"}, [[2, np.nan], [9, 12]]),
    ],
)
def test_one_tap_is_a_multiplication(x, taps, keywords, expected):
    expected = np.array(expected)
    out = np.empty_like(expected)
    assert texfft.fftconvolve(x, taps, out=out, **keywords) is out
    for result in (out, texfft.fftconvolve(x, taps, **keywords), texfft.Convolver(x, taps, **keywords)(x)):
        np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("shapes", [(1, 4), (4, 1), ((1, 1), (2, 3))])
def test_one_sample_correlates_as_in_scipy(noise, mode, shapes):
    x, taps = (noise(shape, "complex128") for shape in shapes)
    for result in (texfft.correlate(x, taps, mode), texfft.Convolver(x, taps, mode, correlate=True)(x)):
        assert_close(result, scipy.signal.correlate(x, taps, mode))


def test_an_axis_of_one_tap_keeps_a_nan_in_its_row():
    result = texfft.fftconvolve([[np.nan, 1], [1, 2]], [[1, 10]], "same", anchor=(0, 1))
    assert_close(result[1], np.array([12.0, 20]))


def test_correlated_integers_stay_integers_and_do_not_wrap():
    result = texfft.correlate(np.uint8([200, 100, 250]), np.uint8([3, 2]))
    assert (result.dtype, result.tolist()) == (np.int64, [400, 800, 800, 750])


@pytest.mark.parametrize(
    ("x", "taps", "keywords", "message"),
    [
        ([X], X, {}, "same dimensionality"),
        (X, X, {"mode": "most"}, "'most'"),
        (X, X, {"boundary": "constant"}, "'constant'"),
        (X, X, {"axes": []}, "cannot be empty"),
        (X, X, {"axes": 1}, "exceeds dimensionality"),
        (X, X, {"mode": "same", "anchor": 9}, "anchor 9 lies outside"),
        (X, [1], {"mode": "same", "anchor": 1}, "anchor 1 lies outside"),
        (X, [1], {"anchor": 0}, "needs mode same"),
        (X, [1], {"out": np.empty(4)}, "out has shape"),
        (np.ones((2, 3)), np.ones((3, 1)), {"axes": 1}, "do not broadcast"),
        (np.ones((2, 3)), np.ones((3, 2)), {"mode": "valid"}, "at least as large"),
        (np.ones((2, 3)), np.ones((3, 3)), {"axes": 1}, "do not broadcast"),
        (np.ones((2,) * 4), np.ones((2,) * 4), {}, "1 to 3 axes"),
    ],
)
def test_bad_arguments(x, taps, keywords, message):
    with pytest.raises(ValueError, match=message):
        texfft.fftconvolve(x, taps, **keywords)


def test_a_convolver_keeps_its_filter(noise):
    x, taps = noise((3, 40), "float32"), noise(7, "float32")
    expected = scipy.signal.fftconvolve(x, taps[None], "same")
    convolver = texfft.Convolver(x, taps, "same")
    taps[:] = 0
    assert_close(convolver(x), expected)
    with pytest.raises(ValueError, match=r"the convolver is for \(3, 40\)"):
        convolver(x[0])
    with pytest.raises(TypeError, match="computes in float32"):
        convolver(x + 1j)


def test_keywords_that_a_convolution_refuses():
    x, hook = np.ones(8, "complex64"), "auto on_store(auto value, auto at) { return value; }"
    for keywords, error, cause in [
        ({"scale": 2}, TypeError, "unexpected keyword argument 'scale'"),
        ({"scalars": [1]}, ValueError, "no hook is given"),
        ({"on_store": hook, "dtype": "float32"}, TypeError, "the result is complex, but dtype is float32"),
    ]:
        with pytest.raises(error, match=cause):
            texfft.fftconvolve(x, x[:1], **keywords)
    with pytest.raises(TypeError, match="unexpected keyword argument 'out'"):
        texfft.Convolver(x, x, out=x)
