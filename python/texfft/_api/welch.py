"""Welch's estimate of a power spectrum, with scipy.signal's arguments."""

import hashlib
import math
import operator
import pickle
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from .. import _core
from .._arguments import choice, resolve_axes
from .._arrays.elements import PART, working_type
from .._arrays.inputs import as_array
from .._arrays.libraries import Array, Library
from .._arrays.operands import host_copy, shape_without_pairs
from .._calls.keywords import COMMON, keywords_of
from .._calls.request import Site
from .._requests.frames import Framed, signal_types
from .._warnings import warn

__all__ = ["welch"]

Window = str | tuple[Any, ...] | bytes  # as SciPy names it, or its values as doubles
Detrend = Literal["constant", "linear", False]

_BUILT_IN = ("hann", "hann_periodic")
_USUAL_SEGMENT = 256


def _window_and_length(window: Any, nperseg: int | None, samples: int) -> tuple[Window, int]:
    if isinstance(window, str | tuple):
        length = _USUAL_SEGMENT if nperseg is None else int(nperseg)
        if length > samples:
            warn(f"nperseg={length} is greater than the signal's length, so {samples} is used", UserWarning)
        return window, min(length, samples)
    _, values = as_array(window)
    if values.ndim != 1 or working_type(values.dtype) in PART:
        raise ValueError(f"the window must be one axis of reals, but is {values.dtype} of shape {tuple(values.shape)}")
    length = values.shape[0]
    if nperseg not in (None, length):
        raise ValueError(f"nperseg is {nperseg}, but the window has {length} values")
    if length > samples:
        raise ValueError(f"the window has {length} values, but the signal only {samples}")
    wait = "welch waits for a window that is on a GPU, so give it on the host"
    return host_copy(values, "float64", wait).tobytes(), length


def _window_values(window: Window, length: int) -> list[float]:
    """None for the library's own."""
    if isinstance(window, bytes):
        return list(np.frombuffer(window).tolist())
    if window in _BUILT_IN:
        return [] if length > 1 else [1.0]
    import scipy.signal

    return list(scipy.signal.get_window(window, length).tolist())


@dataclass(slots=True, unsafe_hash=True)
class Welch(Framed):
    """`arguments` has SciPy's words, and the window's name or its digest, since a tuple may hold lists or arrays."""

    window: Window = field(compare=False)

    def make(self, site: Site) -> _core.Job:
        length, hop, _, padded, detrend, one_sided, scaling, *rest = self.arguments
        fit = choice(detrend, [False, "constant", "linear"], "detrend")
        estimate = padded, fit, one_sided, choice(scaling, ["density", "spectrum"], "scaling"), *rest
        return Framed("welch", self.leading, (length, hop, _window_values(self.window, length), *estimate)).make(site)


def _segments(length: int, noverlap: int | None, nfft: int | None) -> tuple[int, int]:
    """The hop, and the length of the transform."""
    overlap, padded = length // 2 if noverlap is None else int(noverlap), length if nfft is None else int(nfft)
    if length < 1:
        raise ValueError(f"nperseg is {length}, but must be 1 or more")
    if overlap >= length:
        raise ValueError(f"noverlap is {overlap}, but must be less than nperseg, which is {length}")
    if padded < length:
        raise ValueError(f"nfft is {padded}, but must be at least nperseg, which is {length}")
    return length - overlap, padded


def _median(library: Library, periodograms: Array) -> Array:
    """Over the segments, divided by its expected ratio to their mean."""
    evens = 2 * np.arange(1, (periodograms.shape[-2] - 1) // 2 + 1)
    with library.on(periodograms):
        return library.median(periodograms, -2) * float(1 / (1 + np.sum(1 / (evens + 1) - 1 / evens)))


def welch(
    x: Array,
    fs: float = 1.0,
    window: Any = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: Literal["density", "spectrum"] = "density",
    axis: int = -1,
    average: Literal["mean", "median"] = "mean",
    **keywords: Any,
) -> tuple[np.ndarray[Any, Any], Array]:
    """scipy.signal.welch for a NumPy, CuPy or PyTorch array. Every call gives the same bits.

    It returns the frequencies as a NumPy array, and the spectrum as an array like `x`. It takes `twiddles`, `devices`,
    `iq` and `dtype` as `fft` does, and `dtype` is float32 or float64.
    """
    given, averaged = keywords_of(keywords, COMMON), choice(average, ["median", "mean"], "average") == 1
    if callable(detrend):
        raise NotImplementedError("detrend must be 'constant', 'linear' or False: a function cannot run in the kernel")
    if not 0 < fs < math.inf:
        raise ValueError(f"fs is {fs}, but must be above 0")
    library, x = as_array(x)
    types, shape = signal_types(library, x, given.options, False), shape_without_pairs(x.shape, given.options.iq)
    if types.result != types.real:
        raise TypeError(f"dtype is {types.result}, but a power spectrum is float32 or float64")
    (axis,), last = resolve_axes((operator.index(axis),), len(shape)), len(shape) - 1
    if 0 in shape:
        return np.empty(shape), library.empty(x, shape, types.result)
    if not averaged:
        library.refuse_capture(x, "the median is computed by the array's library, with arrays that no graph keeps")
    if axis != last:
        x = x.swapaxes(axis, last)
    taper, length = _window_and_length(window, nperseg, shape[axis])
    hop, padded = _segments(length, noverlap, nfft)
    one_sided = bool(return_onesided) and types.working not in PART
    estimate = padded, detrend or False, one_sided, scaling, float(fs), averaged
    key = taper if isinstance(taper, str) else hashlib.sha256(pickle.dumps(taper)).digest()
    request = Welch("welch", tuple(x.shape[:last]), (length, hop, key, *estimate), taper)
    spectrum = request.run(library, x, types, given, None)
    request.window = b""  # the cache keeps the request, and would not count a long window's values
    if not averaged:
        spectrum = _median(library, spectrum)
    frequencies = (np.fft.rfftfreq if one_sided else np.fft.fftfreq)(padded, 1 / fs)
    return frequencies, spectrum if axis == last else spectrum.swapaxes(axis, last)
