"""From SciPy's arguments and two shapes to the axes that are convolved."""

import math
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from . import _core
from ._arguments import Twiddles, choice, resolve_axes
from ._libraries import Array, Library

Mode = Literal["full", "same", "valid", "circular"]
Boundary = Literal["zero", "nearest", "reflect", "mirror", "wrap"]
Shape = tuple[int, ...]

MODES, BOUNDARIES = get_args(Mode), get_args(Boundary)


class Convolution(NamedTuple):
    """The arguments as given."""

    mode: Mode
    axes: tuple[int, ...] | None
    boundary: Boundary
    anchor: tuple[int, ...] | None
    correlate: bool
    twiddles: Twiddles


class Product(NamedTuple):
    """A convolution in which each output is one sample times one tap. A transform would round it and spread a NaN."""

    kept: tuple[slice, ...]  # of the filter
    flipped: tuple[int, ...]
    conjugated: bool

    def factor(self, library: Library, taps: Array) -> Array:
        """What the signal is multiplied by."""
        taps = taps[self.kept]
        if self.flipped:
            taps = library.flip(taps, self.flipped)
        return library.compute(lambda taps: taps.conj(), taps) if self.conjugated else taps


class Geometry(NamedTuple):
    checked: _core.Geometry
    points: int  # the size of the output in mode full
    terms: int  # in the sum for one output
    product: Product | None


@lru_cache(maxsize=1024)
def geometry_of(what: Convolution, signal: Shape, taps: Shape) -> Geometry:
    mode = choice(what.mode, MODES, "mode")
    boundary = choice(what.boundary, BOUNDARIES, "boundary")
    if what.axes == ():
        raise ValueError("when provided, axes cannot be empty")
    rank = max(len(signal), len(taps))
    axes = list(range(rank - len(taps), rank)) if what.axes is None else resolve_axes(what.axes, rank)
    n, m = ((1,) * (rank - len(shape)) + tuple(shape) for shape in (signal, taps))
    convolved, anchor = convolved_axes(what, axes, n, m)
    checked = _core.geometry(signal, taps, convolved, mode, boundary, anchor, what.correlate)
    points = math.prod(n[axis] + m[axis] - 1 if axis in axes else max(n[axis], m[axis]) for axis in range(rank))
    return Geometry(checked, points, math.prod(m[axis] for axis in axes), _product(what, axes, n, m, len(taps)))


def convolved_axes(what: Convolution, axes: list[int], n: Shape, m: Shape) -> tuple[list[int], list[int]]:
    """The axes and their anchors, without each axis along which broadcasting gives the same, as in SciPy."""
    anchor = list(what.anchor or [0] * len(axes))
    if len(anchor) != len(axes):
        return axes, anchor  # to be refused
    spreads = not what.correlate and (what.mode == "valid" or (what.mode, what.boundary) == ("full", "zero"))
    places = range(len(axes))
    kept = [i for i in places if anchor[i] or (m[axes[i]] > 1 and not (spreads and n[axes[i]] == 1))] or places[-1:]
    return [axes[i] for i in kept], [anchor[i] for i in kept] if what.anchor else []


def _product(what: Convolution, axes: list[int], n: Shape, m: Shape, filter_rank: int) -> Product | None:
    """Along each axis there must be one tap, or one sample with nothing beyond it."""
    alone = what.mode == "valid" or (what.mode != "circular" and what.boundary == "zero")
    long_axes = [axis for axis in axes if m[axis] != 1]
    if not all(alone and n[axis] == 1 for axis in long_axes):
        return None
    kept, missing = [slice(None)] * len(m), len(m) - filter_rank
    for axis in long_axes if what.mode == "same" else ():
        anchor = what.anchor[axes.index(axis)] if what.anchor else (m[axis] - 1) // 2
        tap = m[axis] - 1 - anchor if what.correlate else anchor
        kept[axis] = slice(tap, tap + 1)
    flipped = tuple(axis - missing for axis in long_axes if what.correlate)
    return Product(tuple(kept[missing:]), flipped, what.correlate)
