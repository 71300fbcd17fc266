"""What counts as an array, at every function that takes one."""

import array
import fractions
import warnings

import numpy as np
import pytest
import scipy.fft
import scipy.sparse
import texfft
from closeness import assert_close

VALUES = np.array([1.0, 2, 3, 4])
DOORS = {
    "fft": texfft.fft,
    "rfft": texfft.rfft,
    "fftn": texfft.fftn,
    "fftn over no axes": lambda x: texfft.fftn(x, axes=()),
    "fftconvolve": lambda x: texfft.fftconvolve(x, VALUES),
    "fftconvolve's filter": lambda x: texfft.fftconvolve(VALUES, x),
    "correlate": lambda x: texfft.correlate(x, VALUES),
    "Plan": lambda x: texfft.Plan(x).forward(VALUES),
    "Plan.forward": lambda x: texfft.Plan(VALUES).forward(x),
    "Convolver": lambda x: texfft.Convolver(x, VALUES)(VALUES),
    "Convolver's filter": lambda x: texfft.Convolver(VALUES, x)(VALUES),
    "Convolver's call": lambda x: texfft.Convolver(VALUES, VALUES)(x),
}


class OnlyDlpack:
    place = (1, 0)

    def __dlpack__(self, **keywords):
        return VALUES.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.place


class LikeJaxOnAGpu(OnlyDlpack):
    place = (2, 0)

    def __array__(self, dtype=None, copy=None):
        return VALUES


@pytest.mark.parametrize("door", DOORS)
def test_what_is_no_array_is_refused(door):
    others = ["a.npy", "12", b"ab", None, {1: 2}, {1, 2}, iter(VALUES), print, list("1234"), [1, None, 3, 4]]
    others += [VALUES.astype("m8[s]"), VALUES.astype([("a", float)]), scipy.sparse.csr_array([VALUES])]
    for other in others:
        with pytest.raises(TypeError, match=f"needs an array of numbers, but was given {type(other).__name__}"):
            DOORS[door](other)


@pytest.mark.parametrize("door", DOORS)
def test_what_holds_numbers_is_taken(door):
    numbers = [fractions.Fraction(value) for value in VALUES]
    for x in (OnlyDlpack(), tuple(VALUES), array.array("d", VALUES), memoryview(VALUES), numbers):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            assert_close(DOORS[door](x), DOORS[door](VALUES))


def test_an_array_that_leaves_a_gpu_gets_a_warning():
    with pytest.warns(RuntimeWarning, match="LikeJaxOnAGpu is on a GPU, but goes through host memory") as caught:
        assert_close(texfft.fft(LikeJaxOnAGpu()), scipy.fft.fft(VALUES))
    assert caught[0].filename == __file__


def test_dlpack_of_another_kind_of_device_is_refused():
    x = OnlyDlpack()
    x.place = (8, 0)
    with pytest.raises(TypeError, match="neither in host memory nor on a CUDA GPU"):
        texfft.fft(x)


def test_out_is_checked_when_no_axis_is_transformed():
    out = np.zeros(4, complex)
    assert texfft.fftn(VALUES, axes=(), out=out) is out
    assert out.tolist() == VALUES.tolist()
    with pytest.raises(ValueError, match=r"the result has \(4,\)"):
        texfft.fftn(VALUES, axes=(), out=np.zeros((2, 4)))
