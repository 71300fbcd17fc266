"""From SciPy's arguments to a plan."""

import functools
import math
import operator
import os
from collections.abc import Callable, Hashable
from typing import Any, Literal, NamedTuple, get_args

from . import _core
from ._arguments import Twiddles, choice, resolve_axes, twiddle_source
from ._arrays import copy_of
from ._cache import CACHE, Cache
from ._core import Job, View
from ._devices import WAITS_FOR_DEVICES, Devices, require_one_device, shared_gpus
from ._fusion import (
    NO_FUSION,
    Fusion,
    Types,
    fusion_of,
    shape_with_pairs,
    shape_without_pairs,
    stored_view,
    types_of,
)
from ._hooks import compiled, hook_call
from ._jobs import Launch, view_of_out
from ._libraries import Array, Library
from ._operands import dense_view

Kind = Literal["complex", "real_to_complex", "complex_to_real", "real_to_real"]
Norm = Literal["backward", "ortho", "forward"] | None

_TRIGONOMETRIC = ["dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"]  # as in the C++ enumeration
OPPOSITE_NORM: dict[Norm, Norm] = {None: "forward", "backward": "forward", "forward": "backward", "ortho": "ortho"}


class Transform(NamedTuple):
    """The arguments as given. Only a call that finds no plan checks them."""

    kind: Kind
    lengths: tuple[int, ...] | None
    axes: tuple[int, ...] | None
    norm: Norm
    twiddles: Twiddles
    workers: int | None
    fusion: Fusion = NO_FUSION
    trigonometric: str | None = None
    orthogonalize: bool | None = None

    def has_no_axes(self, x: Array) -> bool:
        """Whether SciPy would return `x` itself. With a keyword that changes the result, it is an error instead."""
        nothing = not self.axes and not self.lengths and (self.axes == () or self.lengths == () or x.ndim == 0)
        return nothing and self.fusion == NO_FUSION

    def for_lone_bins(self, x: Array) -> "Transform":
        """Over several axes, SciPy takes a halved axis of one bin for one real. Along one axis it refuses."""
        if self.kind != "complex_to_real" or self.lengths is not None or 1 not in x.shape:
            return self
        shape = shape_without_pairs(x.shape, self.fusion.iq)
        axes, _ = axes_and_lengths(self.axes, None, shape)
        if shape[axes[-1]] != 1:
            return self
        return self._replace(axes=tuple(axes), lengths=tuple(shape[axis] for axis in axes))


def axes_and_lengths(
    axes: tuple[int, ...] | None, lengths: tuple[int, ...] | None, shape: tuple[int, ...]
) -> tuple[list[int], list[int]]:
    """No lengths means the natural ones."""
    rank = len(shape)
    count = rank if lengths is None else len(lengths)
    if axes is None and count > rank:
        raise ValueError(f"shape requires more axes than are present: {lengths} for an array of {rank} axes")
    resolved = list(range(rank - count, rank)) if axes is None else resolve_axes(axes, rank)
    if not resolved:
        raise ValueError("at least 1 axis must be transformed")
    if len(given := lengths or [-1] * len(resolved)) != len(resolved):
        raise ValueError(f"when given, axes and shape arguments have to be of the same length: {axes}, {given}")
    points = [shape[axis] if length == -1 else length for axis, length in zip(resolved, given, strict=True)]
    if not all(1 <= length < 1 << 63 for length in points):
        raise ValueError(f"invalid number of data points ({points}) specified")
    return resolved, points if lengths else []


def _engine_threads(workers: int | None, usual: int) -> int:
    if workers is None:
        return usual
    cores = os.cpu_count() or 1
    if operator.index(workers) == 0:
        raise ValueError("workers must not be zero")
    if workers < -cores:
        raise ValueError(f"workers value out of range: {workers} is less than {-cores}")
    return min(workers, cores) if workers > 0 else cores + 1 + workers


def _with_a_zero(library: Library, x: Array, what: Transform, name: str) -> Array:
    """SciPy pads an empty axis with zeros, but a plan needs at least one."""
    axes, _ = axes_and_lengths(what.axes, what.lengths, shape_without_pairs(x.shape, what.fusion.iq))
    zeros = library.empty(x, tuple(n or int(axis in axes) for axis, n in enumerate(x.shape)), name)
    library.assign(zeros, 0)
    return zeros


@functools.lru_cache
def _points(what: Transform, shape: tuple[int, ...]) -> int:
    """The size of the input once it is padded."""
    extents = list(shape)
    for axis, length in zip(*axes_and_lengths(what.axes, what.lengths, shape), strict=False):
        extents[axis] = max(extents[axis], length)
    return math.prod(extents)


def _problem(what: Transform, types: Types, x: Array, source: View, target: View | None) -> _core.Problem:
    kind = choice(what.kind, get_args(Kind), "kind")
    norm = choice("backward" if what.norm is None else what.norm, ["backward", "ortho", "forward"], "norm")
    axes, lengths = axes_and_lengths(what.axes, what.lengths, shape_without_pairs(x.shape, what.fusion.iq))
    problem = _core.problem(source, target, types.element, kind, axes, lengths, norm)
    problem.scale = what.fusion.scale
    problem.load_hook, problem.store_hook = compiled(what.fusion.on_load), compiled(what.fusion.on_store)
    if what.trigonometric is not None:
        problem.set_trigonometric(_TRIGONOMETRIC.index(what.trigonometric), what.orthogonalize)
    return problem


class Maker(NamedTuple):
    """For no plain transform. `make` takes the problem, the GPU and the threads. `key` tells its jobs apart."""

    types: Types
    key: Hashable
    make: Callable[[_core.Problem, int, int], Job]


def _sharers(what: Transform, x: Array, gpu: int, devices: Devices) -> tuple[int, ...]:
    """The pipeline has the Fourier transforms of arrays that are cast to the working type, and no more."""
    keyword = what.fusion.beyond_a_cast()
    if keyword or what.kind == "real_to_real":
        require_one_device(devices, gpu, f"a transform with {keyword}=" if keyword else "a cosine or sine transform")
        return ()
    return shared_gpus(devices, gpu, _points(what, x.shape), what.twiddles)


def _apart(library: Library, x: Array, source: View, target: View, types: Types, iq: bool) -> View:
    """An input that is converted on its way in is copied if `out` lies over it, unless it is `out` itself."""
    if not source.overlaps(target) or (source.address, source.layout) == (target.address, target.layout):
        return source
    return stored_view(library, copy_of(library, x), types.stored, iq)


@functools.lru_cache(maxsize=1024)
def _types(kind: Kind, fusion: Fusion, library: Library, dtype: object) -> Types:
    return types_of(library, dtype, fusion, kind.startswith("complex"), kind.endswith("complex"))


def prepare(
    what: Transform,
    library: Library,
    x: Array,
    out: Array | None,
    devices: Devices,
    cache: Cache,
    maker: Maker | None = None,
) -> Launch:
    """`x` is from `as_array`. The commonest call, on a GPU with no keywords, skips what it can: a step is 2% of it."""
    types = maker.types if maker else _types(what.kind, what.fusion, library, x.dtype)
    if what.lengths and 0 in x.shape:
        x = _with_a_zero(library, x, what, types.stored)
    if types.plain:
        source = library.view(x)
    else:
        shape_without_pairs(x.shape, what.fusion.iq)
        x = library.cast(x, types.stored)
        source = stored_view(library, x, types.stored, what.fusion.iq)
    gpus: tuple[int, ...] = ()
    if (devices is not None or source.gpu < 0) and not maker:
        gpus = _sharers(what, x, source.gpu, devices)
    if gpus:
        library.refuse_capture(x, WAITS_FOR_DEVICES)
        source = dense_view(library, x, types.working)
    target = special = None
    if out is not None:
        target = view_of_out(out, library, source.gpu, types.result, bool(gpus), what.fusion.iq_out)
        if target and not types.plain:
            source = _apart(library, x, source, target, types, what.fusion.iq)
        # A dense `out` that is not the input needs the same plan as none.
        special = target if target and (target.address == source.address or not target.dense) else None

    placement = special and (special.layout, special.address == source.address)
    threads = library.threads(source.gpu)
    key = (what, gpus, threads, source.layout, types.result, placement, maker and maker.key)
    job = cache.find(key)
    if job is None:
        problem, threads = _problem(what, types, x, source, special), _engine_threads(what.workers, threads)
        if maker:
            job = maker.make(problem, source.gpu, threads)
        else:
            job = _core.transform(problem, source.gpu, gpus, twiddle_source(what.twiddles), threads)
        job.output_shape = shape_with_pairs(job.output_shape, what.fusion.iq_out)
        cache.add(key, job)
    return Launch(job, library, x, source, types.result, out, target)


def with_keywords(what: Transform, keywords: dict[str, Any]) -> Transform:
    """`keywords` are those of `fusion_of`, and what a call gives to its hooks."""
    fixed = {keyword: value for keyword, value in keywords.items() if keyword not in ("arrays", "scalars")}
    return what._replace(fusion=fusion_of(**fixed).reading(keywords.get("arrays", ()))) if fixed else what


def run_transform(
    what: Transform,
    library: Library,
    x: Array,
    out: Array | None,
    devices: Devices,
    inverse: bool,
    keywords: dict[str, Any],
) -> Array:
    """`what` comes from `with_keywords`."""
    launch = prepare(what, library, x, out, devices, CACHE)
    arrays, scalars = keywords.get("arrays", ()), keywords.get("scalars", ())
    hooks = hook_call(what.fusion.hooks, launch, arrays, scalars)
    return launch.run(inverse, None, hooks)


def __getattr__(name: str) -> type:
    """Older pickles look for `Plan` in this module."""
    if name != "Plan":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ._plan import Plan

    return Plan
