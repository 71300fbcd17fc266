import numpy as np
import pytest
import scipy.fft
import texfft
from closeness import assert_close

FAMILIES = ["dct", "idct", "dst", "idst"]


def both(name, *arguments, **keywords):
    assert_close(getattr(texfft, name)(*arguments, **keywords), getattr(scipy.fft, name)(*arguments, **keywords))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("type", [1, 2, 3, 4])
def test_arguments_are_scipys(noise, family, type):
    x = noise((4, 5, 6))
    for norm in (None, "ortho", "forward"):
        for orthogonalize in (None, False, True):
            both(family, x, type, None, 1, norm, False, None, orthogonalize)
            both(family + "n", x, type, norm=norm, orthogonalize=orthogonalize)
    both(family, x, type, n=37, axis=0, workers=-1)
    both(family, x.T[::-1], type, np.int64(3))
    both(family + "n", x, type, (-1, 7))
    both(family + "n", x, type, [8, 3], (2, 0))


@pytest.mark.parametrize("dtype", ["bool", "int16", "float16", "float32", ">f8", "complex64", "complex128"])
def test_types_are_scipys(noise, dtype):
    x = noise((3, 8), dtype)
    both("dct", x)
    both("idstn", x.T, 3, (9, 2))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_out(noise, dtype):
    x = noise((6, 10), dtype)
    expected = scipy.fft.dctn(x)
    for out in (np.empty_like(x, order="F"), x):
        assert texfft.dctn(x, out=out) is out
        assert_close(out, expected)


def test_each_part_of_a_complex_input_is_orthogonalized(noise):
    """SciPy drops the argument for complex input."""
    x = noise(6, "complex128")
    real, imaginary = (scipy.fft.dct(part, orthogonalize=True) for part in (x.real, x.imag))
    assert_close(texfft.dct(x, orthogonalize=True), real + 1j * imaginary)
    assert_close(texfft.dct(x, dtype="complex64", scale=3), 3 * scipy.fft.dct(x).astype("complex64"))


def test_empty_arrays_and_no_axes(noise):
    x = noise((2, 3))
    assert texfft.dctn(x, axes=()) is x
    assert texfft.dst(x[:0]).shape == (0, 3)
    assert texfft.dct(x[:, :0], n=2).tolist() == [[0, 0], [0, 0]]


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda x: texfft.dct(x, 5), ValueError, "invalid DCT type 5"),
        (lambda x: texfft.idstn(x, 0), ValueError, "invalid DST type 0"),
        (lambda x: texfft.dct(x, n=0), ValueError, "number of data points"),
        (lambda x: texfft.dct(x, 1, 1), ValueError, "2"),
        (lambda x: texfft.idct(x, norm="unit"), ValueError, "'unit'"),
        (lambda x: texfft.dct(x * 1j, axis=2), IndexError, "exceeds dimensionality"),
        (lambda x: texfft.dct(x * 1j, dtype="float32"), TypeError, "the result is complex"),
        (lambda x: texfft.dct(x, dtype="complex64"), TypeError, "the result is real"),
    ],
)
def test_bad_arguments_name_their_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call(np.ones((2, 4)))
