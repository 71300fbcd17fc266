"""A transform that the caller holds."""

from collections.abc import Sequence
from typing import Any, Literal

from ._arguments import Integers, Twiddles, choice, integers
from ._arrays import as_array
from ._cache import Cache
from ._devices import Devices, listed, placed
from ._fusion import fusion_of
from ._hooks import hook_call
from ._libraries import Array
from ._transform import Norm, Transform, prepare


class Plan:
    """A transform made ready for arrays of the shape of `like`, apart from the cache. `str` gives its schedule.

    `kind` stands for `fftn` and `ifftn`, for `rfftn` or for `irfftn`, and the other arguments are theirs. An array that
    differs from `like` in type, strides or device is planned for when it first comes. A hook's `arrays` and `scalars`
    go to each call.
    """

    _keywords: dict[str, Any] | None = None  # which an older pickle lacks

    def __init__(
        self,
        like: Array,
        kind: Literal["complex", "real_to_complex", "complex_to_real"] = "complex",
        *,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        workers: int | None = None,
        twiddles: Twiddles = None,
        devices: Devices = None,
        **keywords: Any,
    ) -> None:
        choice(kind, ["complex", "real_to_complex", "complex_to_real"], "kind")
        self._keywords = keywords
        self._what = Transform(kind, integers(s, "shape"), integers(axes, "axes"), norm, twiddles, workers)
        self._devices = listed(devices)
        self._jobs = Cache()
        library, like = as_array(like)
        self._shape = tuple(like.shape)

        def describe(devices: Devices) -> str:
            return prepare(self._transform(like), library, like, None, devices, self._jobs).job.describe()

        self._description = placed(describe, library, library.gpu(like), self._devices)

    def forward(
        self, x: Array, *, out: Array | None = None, arrays: Sequence[Array] = (), scalars: Sequence[float] = ()
    ) -> Array:
        if self._what.kind == "complex_to_real":
            raise ValueError("a complex_to_real plan runs inverse only: the way forward is a real_to_complex plan")
        return self._run(x, out, False, arrays, scalars)

    def inverse(
        self, x: Array, *, out: Array | None = None, arrays: Sequence[Array] = (), scalars: Sequence[float] = ()
    ) -> Array:
        if self._what.kind == "real_to_complex":
            raise ValueError("a real_to_complex plan runs forward only: its inverse is a complex_to_real plan")
        return self._run(x, out, True, arrays, scalars)

    def _transform(self, x: Array, arrays: Sequence[Array] = ()) -> Transform:
        """With the hooks' files as they are now."""
        what = self._what._replace(fusion=fusion_of(**self._keywords).reading(arrays)) if self._keywords else self._what
        return what.for_lone_bins(x)

    def _run(
        self, x: Array, out: Array | None, inverse: bool, arrays: Sequence[Array], scalars: Sequence[float]
    ) -> Array:
        library, x = as_array(x)
        if tuple(x.shape) != self._shape:
            raise ValueError(f"the input has shape {tuple(x.shape)}, but the plan is for {self._shape}")
        what = self._transform(x, arrays)

        def compute(devices: Devices) -> Array:
            launch = prepare(what, library, x, out, devices, self._jobs)
            return launch.run(inverse, None, hook_call(what.fusion.hooks, launch, arrays, scalars))

        return placed(compute, library, library.gpu(x), self._devices)

    def __getstate__(self) -> dict[str, Any]:
        """A copy plans again at its first call."""
        return vars(self) | {"_jobs": Cache()}

    def __str__(self) -> str:
        return self._description
