"""A convolution that the caller holds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arguments import Integers, integers
from .._arrays.elements import COMPLEX, FORMATS, PART, convolution_type, name_of
from .._arrays.inputs import library_of
from .._arrays.libraries import Array
from .._arrays.operands import check_place, check_type, host_copy, shape_without_pairs, signal_and_filter
from .._calls.keywords import OF_CONVOLUTIONS, PER_CALL, Keywords, keywords_of
from .._calls.road import Call, prepare, run
from .._core import forget, repeat
from .._requests.convolution import convolution_types
from .._requests.filters import Filter
from .._requests.geometry import Boundary, Convolution, Mode, geometry_of
from .held import Held
from .pickles import State, plain_keywords

__all__ = ["Convolver"]

_TAKEN = OF_CONVOLUTIONS - PER_CALL


class Convolver(Held):
    """Keeps a filter's spectrum, for signals of the shape, precision and device of `like`. `str` gives its schedule.

    The arguments are `fftconvolve`'s, but the filter may have fewer axes than the signal, or more: shapes align at
    their last axis, and by default as many trailing axes are convolved as the filter has. Call it with a
    signal, and with `out` and a hook's `arrays` and `scalars` if there are any.
    """

    _noun = "convolver"
    __slots__ = ("_filter", "_geometry", "_near")
    _filter: Filter
    _near: Array | None  # an empty array of the latest signal's library and device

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
        **keywords: Any,
    ) -> None:
        what = Convolution(mode, integers(axes, "axes"), boundary, integers(anchor, "anchor"), bool(correlate))
        keywords, (library, like, taps) = plain_keywords(keywords), signal_and_filter(like, filter)
        options = keywords_of(keywords, _TAKEN).options
        types = convolution_types(library, like.dtype, options, convolution_type(like.dtype, taps.dtype))
        narrow = types.stored if FORMATS[types.stored] else None  # the type of `like`, if that is read with no cast
        signal = {"shape": tuple(like.shape), "gpu": library.gpu(like), "narrow": narrow}
        kept = _filter_state(host_copy(taps, types.working))
        self._start({"arguments": what._asdict(), "keywords": keywords, **signal, **kept})
        self._state["description"] = prepare(self._call(like, self._keywords)).describe()

    def __call__(
        self, signal: Array, *, out: Array | None = None, arrays: Sequence[Array] = (), scalars: Sequence[float] = ()
    ) -> Array:
        if library_of(signal) is not library_of(self._near):
            forget(self._filter)  # so that `_call` sets `_near`
        return repeat(self._filter, self._run, (signal, out, arrays, scalars), {})

    def _run(self, signal: Array, *given: Any) -> Array:
        return run(self._call(signal, Keywords(self._keywords.options, self._keywords.devices, *given)))

    def set_filter(self, filter: Array) -> None:
        """Replaces the filter by another of the same shape, which the caller may then overwrite.

        On a GPU this is like writing to an array: it is enqueued on the current stream, the caller orders it against
        calls on other streams, and a CUDA graph that holds this convolver replays with the new filter.
        """
        _, taps = self._input(filter, "filter", self._state["taps_shape"])
        self._check_type("the filter", taps)
        self._filter = self._filter.replaced(taps, self._near, self._keywords.devices is not None)

    def _call(self, signal: Array, keywords: Keywords) -> Call:
        state, name = self._state, self._filter.type
        library, x = self._input(signal, "signal", state["shape"])
        self._check_type("the signal", x)
        check_place("the signal", library.gpu(x), state["gpu"])
        if self._near is None or library_of(self._near) is not library:
            self._near = library.empty(x, (0,), name)
        if (given := name_of(x.dtype)) in library.narrow_types and given != state["narrow"]:
            real = PART.get(name, name)  # each type that is read with no cast costs a job, with its spectrum
            x = library.cast(x, COMPLEX[real] if given in PART else real)
        types = convolution_types(library, x.dtype, keywords.options, name)
        return Call(self._geometry, library, x, types, keywords, None, False, self._filter)

    def _check_type(self, role: str, x: Array) -> None:
        """With `dtype`, a wider array is rounded as in `fftconvolve`."""
        widest = "complex128" if self._filter.type in PART else "float64"
        check_type(role, x, widest if self._keywords.options.dtype else self._filter.type)

    def _start(self, state: State) -> None:
        self._state, self._keywords, self._near = dict(state), keywords_of(state["keywords"], _TAKEN), None
        taps = np.frombuffer(self._state.pop("taps"), state["type"]).reshape(state["taps_shape"])
        shape = shape_without_pairs(state["shape"], self._keywords.options.iq)
        self._geometry = geometry_of(Convolution(**state["arguments"]), shape, taps.shape)
        self._filter = Filter(taps.copy())

    def __getstate__(self) -> State:
        return super().__getstate__() | _filter_state(self._filter.on_host())

    def __str__(self) -> str:
        return self._filter.latest().describe() if self._filter.info().plans else super().__str__()


def _filter_state(taps: Array) -> State:
    return {"taps": taps.tobytes(), "taps_shape": taps.shape, "type": taps.dtype.name}
