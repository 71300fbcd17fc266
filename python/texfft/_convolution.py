"""Convolution and correlation, with scipy.signal's arguments."""

from functools import lru_cache, partial
from typing import Any, Literal

from . import _core
from ._arguments import Integers, Twiddles, choice, integers, twiddle_source
from ._arrays import as_array, library_of
from ._convolution_jobs import geometry_for, multiply, run_convolution, sharers, target_in
from ._devices import WAITS_FOR_DEVICES, Devices, check_place, listed, placed
from ._elements import FORMATS, PART, convolution_type, correlation_type, is_integer, name_of
from ._filters import Filter
from ._fusion import NO_FUSION, Fusion, convolution_types, fusion_of, shape_without_pairs
from ._geometry import Boundary, Convolution, Mode, geometry_of
from ._integers import exact_sums
from ._jobs import Launch, deliver
from ._libraries import Array, Library
from ._operands import check_type, dense_signal, host_copy, operands

_recalled_convolution = lru_cache(Convolution)


def _arguments(
    mode: Mode, axes: Integers, boundary: Boundary, anchor: Integers, correlate: bool, twiddles: Twiddles
) -> Convolution:
    if axes is None and anchor is None and twiddles is None:  # the commonest call builds no tuple
        return _recalled_convolution(mode, None, boundary, None, correlate, twiddles)
    return Convolution(mode, integers(axes, "axes"), boundary, integers(anchor, "anchor"), correlate, twiddles)


def _fusion(dtype: Any, iq: bool, iq_out: bool) -> Fusion:
    return fusion_of(dtype, iq, iq_out) if dtype is not None or iq or iq_out else NO_FUSION


def _correlate_integers(what: Convolution, library: Library, x: Array, taps: Array, devices: Devices) -> Array:
    def correlate(x: Array, taps: Array) -> Array:
        return run_convolution(what, library, x, taps, "float64", None, devices)

    if x.ndim != taps.ndim or 0 in x.shape or 0 in taps.shape:
        return library.cast(correlate(x, taps), "int64")
    if x.ndim == 0:
        return _correlate_integers(what, library, x[None], taps[None], devices)[0]
    return exact_sums(correlate, x, taps, geometry_of(what, x.shape, taps.shape).terms)


def _tracked(
    what: Convolution, signal: Array, taps: Array, out: Array | None, devices: Devices, fusion: Fusion
) -> Array:
    from .torch._plain import tracked_convolution

    return tracked_convolution(what, signal, taps, out, devices, fusion)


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
    dtype: Any = None,
    iq: bool = False,
    iq_out: bool = False,
) -> Array:
    """scipy.signal.fftconvolve, over one to three axes. The keywords from `out` on are as in `fft`.

    boundary: what lies beyond the ends of `in1`, as in scipy.ndimage.
    anchor: for each axis in modes "same" and "circular", out[i] is the sum of in2[j] * in1[i + anchor - j].
    iq: `in1` holds pairs. The filter is real or complex, and has no such axis.
    """
    what = _arguments(mode, axes, boundary, anchor, False, twiddles)
    fusion = _fusion(dtype, iq, iq_out)
    if library_of(in1).tracks(in1) or library_of(in2).tracks(in2):
        return _tracked(what, in1, in2, out, devices, fusion)
    library, x, taps = operands(in1, in2)
    return run_convolution(what, library, x, taps, convolution_type(x.dtype, taps.dtype), out, devices, fusion)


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
    dtype: Any = None,
    iq: bool = False,
    iq_out: bool = False,
) -> Array:
    """scipy.signal.correlate: `fftconvolve` with `in2` reversed and conjugated. Every `method` computes by FFT.

    Two arrays of integers or booleans give exact sums in int64, and raise OverflowError if the sums might not fit it.
    `out` may also have the type that `fftconvolve` would give, which is then computed. With `dtype`, `iq`
    or `iq_out`, integers are computed as `fftconvolve` does, and rounded once.
    """
    choice(method, ["auto", "direct", "fft"], "method")
    what = _arguments(mode, axes, boundary, anchor, True, twiddles)
    fusion = _fusion(dtype, iq, iq_out)
    if library_of(in1).tracks(in1) or library_of(in2).tracks(in2):
        return _tracked(what, in1, in2, out, devices, fusion)
    library, x, taps = operands(in1, in2)
    name = convolution_type(x.dtype, taps.dtype)
    if name_of(getattr(out, "dtype", None)) != name:
        if is_integer(x.dtype) and is_integer(taps.dtype) and fusion is NO_FUSION:
            return deliver(_correlate_integers(what, library, x, taps, listed(devices)), out, library)
        name = correlation_type(x.dtype, taps.dtype)
    return run_convolution(what, library, x, taps, name, out, devices, fusion)


class Convolver:
    """Keeps a filter's spectrum, for signals of the shape, precision and device of `like`. `str` gives its schedule.

    The arguments are `fftconvolve`'s, but the filter may have fewer axes than the signal, or more: shapes align at
    their last axis, and by default as many trailing axes are convolved as the filter has.
    """

    _filter: Filter
    _fusion = NO_FUSION
    _narrow: str | None = None  # the type of `like`, if that is read with no cast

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
        dtype: Any = None,
        iq: bool = False,
        iq_out: bool = False,
    ) -> None:
        what = _arguments(mode, axes, boundary, anchor, correlate, twiddles)
        library, like, taps = operands(like, filter)
        self._what, self._devices = what, listed(devices)
        self._shape, self._gpu = tuple(like.shape), library.gpu(like)
        self._fusion = _fusion(dtype, iq, iq_out)
        types = convolution_types(library, like.dtype, self._fusion, convolution_type(like.dtype, taps.dtype))
        self._type, self._narrow = types.working, types.stored if FORMATS[types.stored] else None
        self._start(host_copy(taps, self._type))
        self._near: Array | None = library.empty(like, (0,), self._type)  # of the latest signal's library
        if self._geometry.product:
            self._gpus(self._devices)  # which checks them
            self._filter.factor(self._geometry.product, library, like)
        else:
            self._usual_job()

    def __call__(self, signal: Array, *, out: Array | None = None) -> Array:
        library, x = as_array(signal)
        if tuple(x.shape) != self._shape:
            raise ValueError(f"the signal has shape {tuple(x.shape)}, but the convolver is for {self._shape}")
        self._check_type("the signal", x)
        check_place("the signal", library.gpu(x), self._gpu)
        if library_of(self._near) is not library:
            self._near = library.empty(x, (0,), self._type)
        if product := self._geometry.product:
            return multiply(library, x, self._filter.factor(product, library, x), self._type, out)
        return placed(partial(self._run, library, x, out), library, self._gpu, self._devices)

    def _run(self, library: Library, x: Array, out: Array | None, devices: Devices) -> Array:
        if gpus := self._gpus(devices):
            library.refuse_capture(x, WAITS_FOR_DEVICES)
        types = convolution_types(library, x.dtype, self._fusion, self._type)
        stored = self._stored(types.stored, gpus)
        source = dense_signal(library, x, stored, self._fusion.iq)
        target = None if out is None else target_in(out, library, source, types, self._fusion)
        job = self._filter.job(gpus, stored, library.threads(self._gpu))
        return Launch(job, library, x, source, types.result, out, target).run()

    def set_filter(self, filter: Array) -> None:
        """Replaces the filter by another of the same shape, which the caller may then overwrite.

        On a GPU this is like writing to an array: it is enqueued on the current stream, the caller orders it against
        calls on other streams, and a CUDA graph that holds this convolver replays with the new filter.
        """
        _, taps = as_array(filter)
        if tuple(taps.shape) != (shape := tuple(self._filter.taps.shape)):
            raise ValueError(f"the filter has shape {tuple(taps.shape)}, but the convolver is for {shape}")
        self._check_type("the filter", taps)
        self._filter = self._filter.replaced(taps, self._near)

    def _start(self, taps: Array) -> None:
        shape = shape_without_pairs(self._shape, self._fusion.iq)
        self._geometry = geometry_for(self._what, shape, taps.shape, self._fusion)
        self._filter = Filter(taps, self._geometry, self._gpu, twiddle_source(self._what.twiddles), self._fusion)

    def _check_type(self, role: str, x: Array) -> None:
        """With `dtype`, a wider array is rounded as in `fftconvolve`."""
        widest = "complex128" if self._type in PART else "float64"
        check_type(role, x, widest if self._fusion.dtype else self._type)

    def _stored(self, name: str | None, gpus: tuple[int, ...]) -> str:
        """The type in which a signal is read. Any but that of `like` is cast, so that there are two jobs at most."""
        if name is not None and name == self._narrow and not gpus:
            return name
        return PART[self._type] if self._fusion.iq else self._type

    def _gpus(self, devices: Devices) -> tuple[int, ...]:
        return sharers(self._what, self._geometry, self._fusion, self._gpu, devices)

    def _usual_job(self) -> _core.Job:
        library = library_of(self._near)

        def job(devices: Devices) -> _core.Job:
            gpus = self._gpus(devices)
            return self._filter.job(gpus, self._stored(self._narrow, gpus), library.threads(self._gpu))

        return placed(job, library, self._gpu, self._devices)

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
        return self._usual_job().describe()
