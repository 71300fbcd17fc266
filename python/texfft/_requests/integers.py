"""Exact correlation of integers, by transforms in double precision."""

from collections.abc import Callable

from .._arrays.inputs import library_of
from .._arrays.libraries import Array, Library
from .._calls.keywords import Keywords
from .convolution import run_convolution
from .geometry import Convolution, geometry_of

# No sum exceeds the largest sample times the largest tap times the terms. A convolution's error is within 2e-15, or
# 2^-49, of that bound, so up to here it is 32 times less than the half that would change a rounded sum.
_EXACT_SUMS = 1 << 43


def correlate_integers(what: Convolution, library: Library, x: Array, taps: Array, keywords: Keywords) -> Array:
    """As int64. The operands come from `as_array`."""

    def correlate(x: Array, taps: Array) -> Array:
        return run_convolution(what, library, x, taps, "float64", Keywords(keywords.options, keywords.devices))

    if x.ndim != taps.ndim or 0 in x.shape or 0 in taps.shape:
        return library.cast(correlate(x, taps), "int64")
    if x.ndim == 0:
        return correlate_integers(what, library, x[None], taps[None], keywords)[0]
    terms = geometry_of(what, x.shape, taps.shape).terms
    library.refuse_capture(x, "integers are checked on the host, so pass them as floats")
    with library.on(x):
        peaks = _peak(x), _peak(taps)
        if peaks[0] * peaks[1] * terms >= 1 << 63:
            raise OverflowError("the sums of these integers could pass the range of int64: pass them as floats")
        return _by_digits(correlate, x, taps, terms, *peaks)


def _peak(x: Array) -> int:
    """The largest magnitude, by way of doubles since PyTorch compares no wide unsigned integers."""
    return int(float(abs(library_of(x).cast(x, "float64")).max()))


def _by_digits(
    correlate: Callable[[Array, Array], Array], x: Array, taps: Array, terms: int, x_peak: int, taps_peak: int
) -> Array:
    """Splits the operand with the larger peak into its high and low bits, until the sums are small enough to round."""
    if x_peak * taps_peak * terms <= _EXACT_SUMS:
        sums = correlate(x, taps)
        return library_of(sums).cast(sums.round(), "int64")
    if x_peak < taps_peak:
        return _by_digits(lambda second, first: correlate(first, second), taps, x, terms, taps_peak, x_peak)
    bits = x_peak.bit_length() // 2
    x = library_of(x).cast(x, "int64")
    parts = x >> bits, x & ((1 << bits) - 1)
    high, low = (_by_digits(correlate, part, taps, terms, _peak(part), taps_peak) for part in parts)
    return (high << bits) + low
