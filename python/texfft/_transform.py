"""From SciPy's arguments to a plan."""

import functools
import math
import operator
import os
from typing import Any, Literal, NamedTuple

from . import _core
from ._arguments import Integers, Twiddles, choice, integers, resolve_axes, twiddle_source
from ._arrays import as_array
from ._cache import Cache
from ._devices import WAITS_FOR_DEVICES, Devices, listed, shared_gpus
from ._elements import COMPLEX, REAL, name_of, working_type
from ._jobs import Launch, view_of_out
from ._libraries import Array, Library

Kind = Literal["complex", "real_to_complex", "complex_to_real"]
Norm = Literal["backward", "ortho", "forward"] | None


class Transform(NamedTuple):
    """The arguments as given. Only a call that finds no plan checks them."""

    kind: Kind
    lengths: tuple[int, ...] | None
    axes: tuple[int, ...] | None
    norm: Norm
    twiddles: Twiddles
    workers: int | None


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


def _threads(workers: int | None) -> int:
    if workers is None:
        return 0
    cores = os.cpu_count() or 1
    if operator.index(workers) == 0:
        raise ValueError("workers must not be zero")
    if workers < -cores:
        raise ValueError(f"workers value out of range: {workers} is less than {-cores}")
    return min(workers, cores) if workers > 0 else cores + 1 + workers


def _with_a_zero(library: Library, x: Array, what: Transform, name: str) -> Array:
    """SciPy pads an empty axis with zeros, but a plan needs at least one."""
    axes, _ = axes_and_lengths(what.axes, what.lengths, x.shape)
    zeros = library.empty(x, tuple(n or int(axis in axes) for axis, n in enumerate(x.shape)), name)
    library.assign(zeros, 0)
    return zeros


@functools.cache
def _types(kind: Kind, dtype: object) -> tuple[bool, str, str]:
    """Whether the input must be cast, and the types that are then read and written."""
    name = working_type(dtype)
    if kind != "real_to_complex":
        name = COMPLEX[name]
    elif name in REAL:
        raise TypeError("x must be a real sequence")
    return name != name_of(dtype), name, REAL[name] if kind == "complex_to_real" else COMPLEX[name]


@functools.lru_cache
def _points(what: Transform, shape: tuple[int, ...]) -> int:
    """The size of the input once it is padded."""
    extents = list(shape)
    for axis, length in zip(*axes_and_lengths(what.axes, what.lengths, shape), strict=False):
        extents[axis] = max(extents[axis], length)
    return math.prod(extents)


def prepare(what: Transform, library: Library, x: Array, out: Array | None, devices: Devices, cache: Cache) -> Launch:
    """`x` is from `as_array`. The commonest call, on a GPU with no keywords, skips what it can: a step is 2% of it."""
    cast, name, output_type = _types(what.kind, x.dtype)
    if what.lengths and 0 in x.shape:
        x = _with_a_zero(library, x, what, name)
    elif cast:
        x = library.cast(x, name)
    source = library.view(x)
    gpus: tuple[int, ...] = ()
    if devices is not None or source.gpu < 0:
        gpus = shared_gpus(devices, source.gpu, _points(what, x.shape), what.twiddles)
    if gpus:
        library.refuse_capture(x, WAITS_FOR_DEVICES)
        source = source if source.dense else library.view(library.dense(x))
    target = special = None
    if out is not None:
        target = view_of_out(out, library, source.gpu, output_type, dense_only=bool(gpus))
        # A dense `out` that is not the input needs the same plan as none.
        special = target if target and (target.address == source.address or not target.dense) else None

    key = (what, gpus, source.layout, special and (special.layout, special.address == source.address))
    job = cache.find(key)
    if job is None:
        kind = choice(what.kind, ["complex", "real_to_complex", "complex_to_real"], "kind")
        norm = choice("backward" if what.norm is None else what.norm, ["backward", "ortho", "forward"], "norm")
        axes, lengths = axes_and_lengths(what.axes, what.lengths, x.shape)
        twiddles, threads = twiddle_source(what.twiddles), _threads(what.workers)
        job = cache.add(key, _core.transform(source, special, kind, axes, lengths, norm, gpus, twiddles, threads))
    return Launch(job, library, x, source, output_type, out, target)


class Plan:
    """A transform made ready for arrays of the shape of `like`, apart from the cache. `str` gives its schedule.

    `kind` stands for `fftn` and `ifftn`, for `rfftn` or for `irfftn`, and the other arguments are theirs. An array that
    differs from `like` in type, strides or device is planned for when it first comes.
    """

    def __init__(
        self,
        like: Array,
        kind: Kind = "complex",
        *,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        workers: int | None = None,
        twiddles: Twiddles = None,
        devices: Devices = None,
    ) -> None:
        self._what = Transform(kind, integers(s, "shape"), integers(axes, "axes"), norm, twiddles, workers)
        self._devices = listed(devices)
        self._jobs = Cache()
        library, like = as_array(like)
        self._shape = tuple(like.shape)
        self._description = prepare(self._what, library, like, None, self._devices, self._jobs).job.describe()

    def forward(self, x: Array, *, out: Array | None = None) -> Array:
        if self._what.kind == "complex_to_real":
            raise ValueError("a complex_to_real plan runs inverse only: the way forward is a real_to_complex plan")
        return self._prepare(x, out).run(inverse=False)

    def inverse(self, x: Array, *, out: Array | None = None) -> Array:
        if self._what.kind == "real_to_complex":
            raise ValueError("a real_to_complex plan runs forward only: its inverse is a complex_to_real plan")
        return self._prepare(x, out).run(inverse=True)

    def _prepare(self, x: Array, out: Array | None) -> Launch:
        library, x = as_array(x)
        if tuple(x.shape) != self._shape:
            raise ValueError(f"the input has shape {tuple(x.shape)}, but the plan is for {self._shape}")
        return prepare(self._what, library, x, out, self._devices, self._jobs)

    def __getstate__(self) -> dict[str, Any]:
        """A copy plans again at its first call."""
        return vars(self) | {"_jobs": Cache()}

    def __str__(self) -> str:
        return self._description
