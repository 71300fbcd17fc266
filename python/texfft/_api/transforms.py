"""The transforms of scipy.fft that texfft has. They differ only in family and default axes."""

import operator
from collections.abc import Callable
from typing import Any

from .. import _core
from .._arguments import Integers, integers, one_length
from .._arrays.inputs import as_array, library_of
from .._arrays.libraries import Array
from .._arrays.outputs import deliver
from .._calls.cache import with_shortcuts
from .._calls.keywords import OF_TRANSFORMS, fused, keywords_of
from .._programs import own_rules
from .._programs.traced import Traced
from .._requests.families import KINDS, Trigonometric, forward_form, run_family
from .._requests.transform import Norm, Transform, names_no_axes
from .tracking import tracking

__all__ = ["fft", "fft2", "fftn", "ifft", "ifft2", "ifftn", "next_fast_len"]
__all__ += ["irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftn"]
__all__ += ["hfft", "hfft2", "hfftn", "ihfft", "ihfft2", "ihfftn"]
__all__ += ["dct", "dctn", "dst", "dstn", "idct", "idctn", "idst", "idstn"]

Function = Callable[..., Array]

_DOC = """scipy.fft.{name} for a NumPy, CuPy or PyTorch array. The result is of the same kind, on the same device.

A GPU array is transformed on its library's current stream. The input is never overwritten unless it is `out`.

- out: the array to receive the result, of exactly its shape and type.
- twiddles: a twiddle source by name, or the path of a .cuh file.
- kernels: "tuned" waits for the compiler, "background" starts on generic kernels, and "generic" stays on them.
- devices: the GPUs that share the work, or "cpu".
- dtype: the result's type. The arithmetic is in double if this is, and otherwise in single.
- iq, iq_out: the input, or the result, holds complex numbers as pairs along a last axis of 2.
- scale: multiplies the result before it is stored.
- on_load, on_store: a device function, as source text or a path. It is given `arrays` and `scalars`.
"""


def _named(function: Function, name: str) -> Function:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = _DOC.format(name=name)
    return function if name.startswith("ihfft") else with_shortcuts(function)  # which conjugates its job's result


def _run(family: str, request: Transform, x: Array, given: dict[str, Any], several_axes: bool) -> Array:
    if given and given.pop("plan", None) is not None:
        raise NotImplementedError("the plan argument is not supported: call texfft.Plan's forward or inverse")
    if isinstance(x, Traced):
        return own_rules.transform(family, request, x, given)
    keywords, library = keywords_of(given, OF_TRANSFORMS), library_of(x)
    if not (tracked := library.tracks(x)):
        library, x = as_array(x)
    if several_axes:
        keeps_type = request.kind in ("complex", "real_to_real") and not fused(keywords.options)
        if keeps_type and names_no_axes(request.axes, request.lengths, x.ndim):
            return deliver(x, keywords.out, library, any_type=True)
        request = request.for_lone_bins(x, keywords.options.iq)
    if tracked:
        return tracking().transform(family, request, x, keywords)
    return run_family(family, request, library, x, keywords)


def _fourier(family: str) -> tuple[Function, Function, Function]:
    kind = KINDS[family]

    def along_one(
        x: Array,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        **keywords: Any,
    ) -> Array:
        return _run(family, Transform(kind, one_length(n), (operator.index(axis),), norm, workers), x, keywords, False)

    def with_default(default: Integers) -> Function:
        def along_several(
            x: Array,
            s: Integers = None,
            axes: Integers = default,
            norm: Norm = None,
            overwrite_x: bool = False,
            workers: int | None = None,
            **keywords: Any,
        ) -> Array:
            request = Transform(kind, integers(s, "shape"), integers(axes, "axes"), norm, workers)
            return _run(family, request, x, keywords, True)

        return along_several

    two, several = with_default((-2, -1)), with_default(None)
    return _named(along_one, family), _named(two, family + "2"), _named(several, family + "n")


def _trigonometric(family: str) -> tuple[Function, Function]:
    def along_several(
        x: Array,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        **keywords: Any,
    ) -> Array:
        (form, norm), lengths = forward_form(family, type, norm), integers(s, "shape")
        orthogonalize = None if orthogonalize is None else bool(orthogonalize)
        request = Trigonometric("real_to_real", lengths, integers(axes, "axes"), norm, workers, form, orthogonalize)
        return _run(family, request, x, keywords, True)

    def along_one(
        x: Array,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        **keywords: Any,
    ) -> Array:
        axes = (operator.index(axis),)
        return along_several(x, type, one_length(n), axes, norm, overwrite_x, workers, orthogonalize, **keywords)

    return _named(along_one, family), _named(along_several, family + "n")


def next_fast_len(target: int, real: bool = False) -> int:
    """scipy.fft.next_fast_len for texfft: the least length, not below `target`, with no prime factor over 7.

    real: whether the transform is `rfft` or `irfft`, whose fast lengths are also even.
    """
    target = operator.index(target)
    if target.bit_length() > 63:
        raise OverflowError(f"the target length {target} does not fit 64 bits")
    return _core.next_fast_length(target, bool(real))


fft, fft2, fftn = _fourier("fft")
ifft, ifft2, ifftn = _fourier("ifft")
rfft, rfft2, rfftn = _fourier("rfft")
irfft, irfft2, irfftn = _fourier("irfft")
hfft, hfft2, hfftn = _fourier("hfft")
ihfft, ihfft2, ihfftn = _fourier("ihfft")
dct, dctn = _trigonometric("dct")
idct, idctn = _trigonometric("idct")
dst, dstn = _trigonometric("dst")
idst, idstn = _trigonometric("idst")
