"""Convolution and correlation, with scipy.signal's arguments."""

import hashlib
import operator
from functools import lru_cache
from typing import Any, Literal

from . import _core
from ._arguments import Integers, Twiddles, choice, integers, twiddle_source
from ._arrays import as_array, library_of
from ._cache import CACHE
from ._core import View
from ._devices import WAITS_FOR_DEVICES, Devices, check_place, listed, shared_gpus
from ._elements import convolution_type, correlation_type, is_integer, name_of
from ._filters import Filter
from ._geometry import Boundary, Convolution, Mode, geometry_of
from ._integers import exact_sums
from ._jobs import Launch, deliver, view_of_out
from ._libraries import Array, Library
from ._operands import beside, check_type, dense_view, host_copy, operands

_recalled_convolution = lru_cache(Convolution)


def _arguments(
    mode: Mode, axes: Integers, boundary: Boundary, anchor: Integers, correlate: bool, twiddles: Twiddles
) -> Convolution:
    if axes is None and anchor is None and twiddles is None:  # the commonest call builds no tuple
        return _recalled_convolution(mode, None, boundary, None, correlate, twiddles)
    return Convolution(mode, integers(axes, "axes"), boundary, integers(anchor, "anchor"), correlate, twiddles)


def _multiply(library: Library, x: Array, factor: Array, name: str, out: Array | None) -> Array:
    check_place("the filter", library.gpu(factor), library.gpu(x))
    return deliver(library.compute(operator.mul, library.cast(x, name), factor), out, library)


def _convolve(
    what: Convolution, library: Library, x: Array, taps: Array, name: str, out: Array | None, devices: Devices
) -> Array:
    if x.ndim != taps.ndim:
        raise ValueError(f"in1 and in2 should have the same dimensionality, but have {x.ndim} and {taps.ndim} axes")
    if x.ndim == 0:
        return _convolve(what, library, x[None], taps[None], name, None if out is None else out[None], devices)[0]
    if 0 in x.shape or 0 in taps.shape:
        return library.empty(x, (0,), name)

    geometry, gpu = geometry_of(what, x.shape, taps.shape), library.gpu(x)
    gpus = () if devices is None and gpu >= 0 else shared_gpus(devices, gpu, geometry.points, what.twiddles)
    if geometry.product:
        factor = geometry.product.factor(library, library.cast(beside(library, x, taps, name), name))
        return _multiply(library, x, factor, name, out)
    if gpus:
        # Each call gives a convolver its filter, but a pipeline keeps the one that it was made with.
        library.refuse_capture(x, WAITS_FOR_DEVICES)
        taps = host_copy(taps, name)
        kernel, values = View(taps), hashlib.sha256(taps).digest()
    else:
        kernel, values = dense_view(library, beside(library, x, taps, name), name), None
        check_place("the filter", kernel.gpu, gpu)
    source = dense_view(library, x, name)
    target = None if out is None else view_of_out(out, library, gpu, name, dense_only=True)
    key = (what, gpus, source.layout, kernel.layout, values)
    job = CACHE.find(key) or CACHE.add(
        key, _core.convolver(geometry.checked, kernel, bool(gpus), gpu, gpus, twiddle_source(what.twiddles))
    )
    return Launch(job, library, x, source, name, out, target).run(taps=kernel)


def _correlate_integers(what: Convolution, library: Library, x: Array, taps: Array, devices: Devices) -> Array:
    def correlate(x: Array, taps: Array) -> Array:
        return _convolve(what, library, x, taps, "float64", None, devices)

    if x.ndim != taps.ndim or 0 in x.shape or 0 in taps.shape:
        return library.cast(correlate(x, taps), "int64")
    if x.ndim == 0:
        return _correlate_integers(what, library, x[None], taps[None], devices)[0]
    return exact_sums(correlate, x, taps, geometry_of(what, x.shape, taps.shape).terms)


def _tracked(what: Convolution, signal: Array, taps: Array, out: Array | None, devices: Devices) -> Array:
    from .torch._plain import tracked_convolution

    return tracked_convolution(what, signal, taps, out, devices)


def fftconvolve(
    in1: Array,
    in2: Array,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    boundary: Boundary = "zero",
    anchor: Integers = None,
    out: Array | None = None,
    twiddles: Twiddles = None,
    devices: Devices = None,
) -> Array:
    """scipy.signal.fftconvolve, over one to three axes. `out`, `twiddles` and `devices` are as in `fft`.

    boundary: what lies beyond the ends of `in1`, as in scipy.ndimage.
    anchor: for each axis in modes "same" and "circular", out[i] is the sum of in2[j] * in1[i + anchor - j].
    """
    what = _arguments(mode, axes, boundary, anchor, False, twiddles)
    if library_of(in1).tracks(in1) or library_of(in2).tracks(in2):
        return _tracked(what, in1, in2, out, devices)
    library, x, taps = operands(in1, in2)
    return _convolve(what, library, x, taps, convolution_type(x.dtype, taps.dtype), out, devices)


def correlate(
    in1: Array,
    in2: Array,
    mode: Mode = "full",
    method: Literal["auto", "direct", "fft"] = "auto",
    *,
    axes: Integers = None,
    boundary: Boundary = "zero",
    anchor: Integers = None,
    out: Array | None = None,
    twiddles: Twiddles = None,
    devices: Devices = None,
) -> Array:
    """scipy.signal.correlate: `fftconvolve` with `in2` reversed and conjugated. Every `method` computes by FFT.

    Two arrays of integers or booleans give exact sums in int64, and raise OverflowError if the sums might not fit it.
    `out` may also have the type that `fftconvolve` would give, which is then computed.
    """
    choice(method, ["auto", "direct", "fft"], "method")
    what = _arguments(mode, axes, boundary, anchor, True, twiddles)
    if library_of(in1).tracks(in1) or library_of(in2).tracks(in2):
        return _tracked(what, in1, in2, out, devices)
    library, x, taps = operands(in1, in2)
    name = convolution_type(x.dtype, taps.dtype)
    if name_of(getattr(out, "dtype", None)) != name:
        if is_integer(x.dtype) and is_integer(taps.dtype):
            return deliver(_correlate_integers(what, library, x, taps, listed(devices)), out, library)
        name = correlation_type(x.dtype, taps.dtype)
    return _convolve(what, library, x, taps, name, out, devices)


class Convolver:
    """Keeps a filter's spectrum, for signals of the shape, precision and device of `like`. `str` gives its schedule.

    The arguments are `fftconvolve`'s, but the filter may have fewer axes than the signal, or more: shapes align at
    their last axis, and by default as many trailing axes are convolved as the filter has.
    """

    _filter: Filter

    def __init__(
        self,
        like: Array,
        filter: Array,
        mode: Mode = "full",
        axes: Integers = None,
        *,
        boundary: Boundary = "zero",
        anchor: Integers = None,
        correlate: bool = False,
        twiddles: Twiddles = None,
        devices: Devices = None,
    ) -> None:
        what = _arguments(mode, axes, boundary, anchor, correlate, twiddles)
        library, like, taps = operands(like, filter)
        self._what, self._devices = what, listed(devices)
        self._shape, self._gpu = tuple(like.shape), library.gpu(like)
        self._type = convolution_type(like.dtype, taps.dtype)
        self._start(host_copy(taps, self._type))
        self._near: Array | None = library.empty(like, (0,), self._type)  # of the latest signal's library
        gpus = self._gpus()
        if self._geometry.product:
            self._filter.factor(self._geometry.product, library, like)
        else:
            self._filter.job(gpus)

    def __call__(self, signal: Array, *, out: Array | None = None) -> Array:
        library, x = as_array(signal)
        if tuple(x.shape) != self._shape:
            raise ValueError(f"the signal has shape {tuple(x.shape)}, but the convolver is for {self._shape}")
        check_type("the signal", x, self._type)
        check_place("the signal", library.gpu(x), self._gpu)
        if library_of(self._near) is not library:
            self._near = library.empty(x, (0,), self._type)
        if product := self._geometry.product:
            return _multiply(library, x, self._filter.factor(product, library, x), self._type, out)
        if gpus := self._gpus():
            library.refuse_capture(x, WAITS_FOR_DEVICES)
        source = dense_view(library, x, self._type)
        target = None if out is None else view_of_out(out, library, self._gpu, self._type, dense_only=True)
        return Launch(self._filter.job(gpus), library, x, source, self._type, out, target).run()

    def set_filter(self, filter: Array) -> None:
        """Replaces the filter by another of the same shape, which the caller may then overwrite.

        On a GPU this is like writing to an array: it is enqueued on the current stream, the caller orders it against
        calls on other streams, and a CUDA graph that holds this convolver replays with the new filter.
        """
        _, taps = as_array(filter)
        if tuple(taps.shape) != (shape := tuple(self._filter.taps.shape)):
            raise ValueError(f"the filter has shape {tuple(taps.shape)}, but the convolver is for {shape}")
        check_type("the filter", taps, self._type)
        self._filter = self._filter.replaced(taps, self._near)

    def _start(self, taps: Array) -> None:
        self._geometry = geometry_of(self._what, self._shape, taps.shape)
        self._filter = Filter(taps, self._geometry, self._gpu, twiddle_source(self._what.twiddles))

    def _gpus(self) -> tuple[int, ...]:
        return shared_gpus(self._devices, self._gpu, self._geometry.points, self._what.twiddles)

    def __getstate__(self) -> dict[str, Any]:
        """A copy transforms the filter again at its first call."""
        state = {name: value for name, value in vars(self).items() if name not in ("_geometry", "_filter", "_near")}
        return state | {"_taps": host_copy(self._filter.taps, self._type)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _near=None)
        self._start(vars(self).pop("_taps"))

    def __str__(self) -> str:
        if self._geometry.product:
            return f"{self._type} signal {self._shape} and filter {self._filter.taps.shape}: a multiplication\n"
        return self._filter.job(self._gpus()).describe()
