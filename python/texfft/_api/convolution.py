"""Convolution and correlation, with scipy.signal's arguments."""

from typing import Any, Literal

from .._arguments import Integers, choice, integers
from .._arrays.elements import convolution_type, correlation_type, is_integer, name_of
from .._arrays.libraries import Array
from .._arrays.operands import signal_and_filter
from .._arrays.outputs import deliver
from .._calls.cache import with_shortcuts
from .._calls.keywords import OF_CONVOLUTIONS, fused, keywords_of
from .._requests.convolution import run_convolution
from .._requests.geometry import Boundary, Convolution, Mode
from .._requests.integers import correlate_integers
from .tracking import is_tracked, tracking

__all__ = ["correlate", "fftconvolve"]


def _run(what: Convolution, signal: Array, filter: Array, given: dict[str, Any]) -> Array:
    keywords = keywords_of(given, OF_CONVOLUTIONS)
    if is_tracked(signal, filter):
        return tracking().convolution(what, signal, filter, keywords)
    library, x, taps = signal_and_filter(signal, filter)
    name = convolution_type(x.dtype, taps.dtype)
    if what.correlate and name_of(getattr(keywords.out, "dtype", None)) != name:
        if is_integer(x.dtype) and is_integer(taps.dtype) and not fused(keywords.options):
            return deliver(correlate_integers(what, library, x, taps, keywords), keywords.out, library)
        name = correlation_type(x.dtype, taps.dtype)
    return run_convolution(what, library, x, taps, name, keywords)


@with_shortcuts
def fftconvolve(
    in1: Array,
    in2: Array,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    boundary: Boundary = "zero",
    anchor: Integers = None,
    **keywords: Any,
) -> Array:
    """scipy.signal.fftconvolve, over one to three axes.

    - boundary: what lies beyond the ends of `in1`, as in scipy.ndimage.
    - anchor: for each axis in modes "same" and "circular", out[i] is the sum of in2[j] * in1[i + anchor - j].
    - out, twiddles, kernels, devices, dtype, iq_out: as in `fft`.
    - iq: `in1` holds pairs. The filter is real or complex, and has no such axis.
    - on_load, on_store: a device function for each sample of `in1`, or each output. It is given `arrays` and `scalars`.
    """
    return _run(Convolution(mode, integers(axes, "axes"), boundary, integers(anchor, "anchor")), in1, in2, keywords)


@with_shortcuts
def correlate(
    in1: Array,
    in2: Array,
    mode: Mode = "full",
    method: Literal["auto", "direct", "fft"] = "auto",
    *,
    axes: Integers = None,
    boundary: Boundary = "zero",
    anchor: Integers = None,
    **keywords: Any,
) -> Array:
    """scipy.signal.correlate: `fftconvolve` with `in2` reversed and conjugated. Every `method` computes by FFT.

    Two arrays of integers or booleans give exact sums in int64, and raise OverflowError if the sums might not fit it.
    `out` may also have the type that `fftconvolve` would give, which is then computed. With `dtype`, `iq`,
    `iq_out` or a hook, integers are computed as `fftconvolve` does, and rounded once.
    """
    choice(method, ["auto", "direct", "fft"], "method")
    what = Convolution(mode, integers(axes, "axes"), boundary, integers(anchor, "anchor"), True)
    return _run(what, in1, in2, keywords)
