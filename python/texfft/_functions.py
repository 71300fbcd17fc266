"""The transforms of scipy.fft that texfft has. They differ only in kind, direction and default axes."""

import operator
import os
from functools import lru_cache
from typing import Any

from . import _core
from ._arguments import Integers, Twiddles, integers
from ._arrays import as_array, library_of
from ._cache import CACHE
from ._devices import Devices, placed
from ._fusion import KEYWORDS_DOC
from ._hermitian import run_hermitian
from ._jobs import deliver
from ._libraries import Array, Library
from ._transform import Kind, Norm, Transform, prepare, run_transform, with_keywords

_DOC = f"""scipy.fft.{{name}} for a NumPy, CuPy or PyTorch array. The result is of the same kind, on the same device.

A GPU array is transformed on its library's current stream. The input is never overwritten unless it is `out`.

out: the array to receive the result, of exactly its shape and type.
twiddles: a twiddle source by name, or the path of a .cuh file.
devices: the GPUs that share the work, or "cpu".
{KEYWORDS_DOC}"""


class Function:
    def __init__(self, name: str, kind: Kind) -> None:
        self.__name__ = name
        self.__doc__ = _DOC.format(name=name)
        self._kind = kind
        self._inverse = name.startswith("i")
        self._hermitian = name.removeprefix("i").startswith("h")

    def _run(
        self, what: Transform, library: Library, x: Array, out: Array | None, devices: Devices, keywords: dict[str, Any]
    ) -> Array:
        def compute(devices: Devices) -> Array:
            if self._hermitian:
                return run_hermitian(what, library, x, out, devices)
            if keywords:
                return run_transform(what, library, x, out, devices, self._inverse, keywords)
            return prepare(what, library, x, out, devices, CACHE).run(self._inverse)

        return placed(compute, library, library.gpu(x), devices)

    def _tracked(self, what: Transform, x: Array, out: Array | None, devices: Devices) -> Array:
        from .torch._plain import tracked_transform

        return tracked_transform(self.__name__.rstrip("2n"), what, x, out, devices)

    def __repr__(self) -> str:
        return f"<function texfft.{self.__name__}>"


def _refuse_plan() -> None:
    raise NotImplementedError("the plan argument is not supported: call texfft.Plan's forward or inverse")


@lru_cache(typed=True)
def _along_one_axis(
    kind: Kind, n: int | None, axis: int, norm: Norm, twiddles: Twiddles, workers: int | None
) -> Transform:
    return Transform(kind, None if n is None else (n,), (axis,), norm, twiddles, workers)


class AlongOneAxis(Function):
    def __call__(
        self,
        x: Array,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array | None = None,
        twiddles: Twiddles = None,
        devices: Devices = None,
        **keywords: Any,
    ) -> Array:
        if plan is not None:
            _refuse_plan()
        if n is not None and n < 1:
            raise ValueError(f"invalid number of data points ({n}) specified")
        source = None if twiddles is None else os.fspath(twiddles)
        what = _along_one_axis(self._kind, n and operator.index(n), operator.index(axis), norm, source, workers)
        if keywords:
            what = with_keywords(what, keywords)
        if library_of(x).tracks(x):
            return self._tracked(what, x, out, devices)
        library, x = as_array(x)
        return self._run(what, library, x, out, devices, keywords)


class AlongAxes(Function):
    def __call__(
        self,
        x: Array,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array | None = None,
        twiddles: Twiddles = None,
        devices: Devices = None,
        **keywords: Any,
    ) -> Array:
        if plan is not None:
            _refuse_plan()
        what = Transform(self._kind, integers(s, "shape"), integers(axes, "axes"), norm, twiddles, workers)
        if keywords:
            what = with_keywords(what, keywords)
        library = library_of(x)
        if not (tracked := library.tracks(x)):
            library, x = as_array(x)
        if self._kind == "complex" and what.has_no_axes(x):
            return deliver(x, out, library, any_type=True)
        what = what.for_lone_bins(x)
        if tracked:
            return self._tracked(what, x, out, devices)
        return self._run(what, library, x, out, devices, keywords)


class AlongTwoAxes(AlongAxes):
    def __call__(
        self,
        x: Array,
        s: Integers = None,
        axes: Integers = (-2, -1),
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Array | None = None,
        twiddles: Twiddles = None,
        devices: Devices = None,
        **keywords: Any,
    ) -> Array:
        return super().__call__(
            x, s, axes, norm, overwrite_x, workers, plan=plan, out=out, twiddles=twiddles, devices=devices, **keywords
        )


def next_fast_len(target: int, real: bool = False) -> int:
    """scipy.fft.next_fast_len for texfft: the least length, not below `target`, with no prime factor over 7.

    real: whether the transform is `rfft` or `irfft`, whose fast lengths are also even.
    """
    target = operator.index(target)
    if target.bit_length() > 63:
        raise OverflowError(f"the target length {target} does not fit 64 bits")
    return _core.next_fast_length(target, bool(real))


fft = AlongOneAxis("fft", "complex")
ifft = AlongOneAxis("ifft", "complex")
rfft = AlongOneAxis("rfft", "real_to_complex")
irfft = AlongOneAxis("irfft", "complex_to_real")
fft2 = AlongTwoAxes("fft2", "complex")
ifft2 = AlongTwoAxes("ifft2", "complex")
rfft2 = AlongTwoAxes("rfft2", "real_to_complex")
irfft2 = AlongTwoAxes("irfft2", "complex_to_real")
fftn = AlongAxes("fftn", "complex")
ifftn = AlongAxes("ifftn", "complex")
rfftn = AlongAxes("rfftn", "real_to_complex")
irfftn = AlongAxes("irfftn", "complex_to_real")
hfft = AlongOneAxis("hfft", "complex_to_real")
ihfft = AlongOneAxis("ihfft", "real_to_complex")
hfft2 = AlongTwoAxes("hfft2", "complex_to_real")
ihfft2 = AlongTwoAxes("ihfft2", "real_to_complex")
hfftn = AlongAxes("hfftn", "complex_to_real")
ihfftn = AlongAxes("ihfftn", "real_to_complex")
