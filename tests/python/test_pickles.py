"""without_version.pickle holds `pickled_objects()` as the package of commit 7a585a6 wrote them."""

import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import texfft
from closeness import assert_close, complex_of

X = np.arange(24.0).reshape(3, 8) % 7
PAIRS = np.stack([X, X[::-1]], -1).astype("int16")
TAPS = np.array([1.0, -2.0, 4.0])


def pickled_objects():
    objects = {
        "plan": texfft.Plan(X, "real_to_complex", s=10, axes=-1, norm="ortho", workers=1, devices="cpu"),
        "narrow plan": texfft.Plan(PAIRS, axes=1, iq=True, dtype=np.complex64, scale=np.float32(2)),
        "convolver": texfft.Convolver(X, TAPS, "same", 1, anchor=1, correlate=True, devices="cpu"),
        "narrow convolver": texfft.Convolver(PAIRS, TAPS, iq=True, dtype=np.dtype("complex64")),
        "product": texfft.Convolver(X, TAPS[2:]),
        "functions": (texfft.rfft, texfft.ifft2, texfft.dctn, texfft.fftconvolve, texfft.welch, texfft.scipy_backend),
    }
    objects["plan"].label = "mine"
    return objects


@pytest.mark.parametrize("written", ["now", "without a version"])
def test_pickles_run(written):
    old = Path(__file__).with_name("without_version.pickle").read_bytes()
    objects = pickle.loads(pickle.dumps(pickled_objects()) if written == "now" else old)
    assert_close(objects["plan"].forward(X), scipy.fft.rfft(X, 10, norm="ortho"))
    assert (objects["plan"].label, type(objects["plan"])) == ("mine", texfft.Plan)
    assert_close(objects["narrow plan"].forward(PAIRS), 2 * scipy.fft.fft(complex_of(PAIRS)).astype("complex64"))
    assert_close(objects["convolver"](X), scipy.signal.correlate(X, TAPS[None], "same"))
    expected = scipy.signal.fftconvolve(complex_of(PAIRS), TAPS[None])
    assert_close(objects["narrow convolver"](PAIRS), expected.astype("complex64"))
    assert np.array_equal(objects["product"](X), 4 * X)
    rfft, ifft2, dctn, fftconvolve, welch, backend = objects["functions"]
    for ours, theirs in ((rfft, scipy.fft.rfft), (ifft2, scipy.fft.ifft2), (dctn, scipy.fft.dctn)):
        assert_close(ours(X, norm="ortho"), theirs(X, norm="ortho"))
    assert (fftconvolve, welch, type(backend)) == (texfft.fftconvolve, texfft.welch, type(texfft.scipy_backend))
    again = pickle.loads(pickle.dumps(objects))
    assert again["functions"][0] is texfft.rfft
    assert_close(again["convolver"](X), objects["convolver"](X))
    assert str(objects["convolver"]) == str(pickled_objects()["convolver"])


def test_pickles_from_before_narrow_formats_run():
    plan, convolver = pickle.loads(Path(__file__).with_name("without_formats.pickle").read_bytes())
    assert plan.forward(np.array([1.0, 3.0])).tolist() == [2, -1]
    assert_close(convolver(np.array([1.0, 0.0, 1.0])), np.array([1.0, 2.0, 1.0, 2.0]))


def test_a_pickle_names_only_the_package():
    everything = pickled_objects(), [getattr(texfft, name) for name in texfft.__all__ if name != "gpu_count"]
    named = {name for code, name, _ in pickletools.genops(pickle.dumps(everything, 3)) if code.name == "GLOBAL"}
    assert {name.split()[0] for name in named} == {"texfft"}


def test_a_later_version_is_refused():
    plan = texfft.Plan(X)
    with pytest.raises(pickle.UnpicklingError, match="of version 2, but this texfft reads 1"):
        plan.__setstate__(plan.__getstate__() | {"version": 2})
