"""The cosine and sine transforms of scipy.fft. They differ only in family, direction and default axes."""

import operator
from typing import Any

from ._arguments import Integers, Twiddles, integers
from ._arrays import as_array, library_of
from ._devices import Devices
from ._elements import PART, name_of, working_type
from ._fusion import KEYWORDS_DOC
from ._jobs import deliver, view_of_out
from ._libraries import Array, Library
from ._transform import OPPOSITE_NORM, Norm, Transform, axes_and_lengths, run_transform, with_keywords

_DOC = f"""scipy.fft.{{name}} for a NumPy, CuPy or PyTorch array. `out` and `twiddles` are as in `fft`.

{KEYWORDS_DOC}"""


def forward_form(name: str, type: int, norm: Norm) -> tuple[str, Norm]:
    """The forward transform, such as "dct3", and the norm that compute `name`, such as "idct"."""
    if type not in (1, 2, 3, 4):
        raise ValueError(f"invalid {name[-3:].upper()} type {type}: it must be 1, 2, 3 or 4")
    if name.startswith("i"):
        type, norm = {2: 3, 3: 2}.get(type, type), OPPOSITE_NORM.get(norm, norm)
    return name[-3:] + "1234"[type - 1], norm


def _of_each_part(
    what: Transform, library: Library, x: Array, out: Array | None, devices: Devices, keywords: dict[str, Any]
) -> Array:
    """Complex input goes as reals, with one more axis that is not transformed."""
    name = what.fusion.dtype or working_type(x.dtype)
    if name not in PART:
        raise TypeError(f"the result is complex, but dtype is {name}")
    library.check_has(name)
    axes, _ = axes_and_lengths(what.axes, what.lengths, x.shape)
    what = what._replace(axes=tuple(axes), fusion=what.fusion._replace(dtype=PART[name]))
    parts = library.as_parts(x if name_of(x.dtype) in library.narrow_types else library.cast(x, working_type(x.dtype)))
    if out is not None and view_of_out(out, library, library.gpu(x), name, dense_only=False):
        run_transform(what, library, parts, library.as_parts(out), devices, False, keywords)
        return out
    result = run_transform(what, library, parts, None, devices, False, keywords)
    return deliver(library.from_parts(result, name), out, library)


class Trigonometric:
    def __init__(self, name: str) -> None:
        self.__name__ = name
        self.__doc__ = _DOC.format(name=name)

    def __repr__(self) -> str:
        return f"<function texfft.{self.__name__}>"

    def _run(
        self,
        what: Transform,
        x: Array,
        type: int,
        orthogonalize: bool | None,
        out: Array | None,
        devices: Devices,
        keywords: dict[str, Any],
    ) -> Array:
        name, norm = forward_form(self.__name__.removesuffix("n"), type, what.norm)
        orthogonalize = None if orthogonalize is None else bool(orthogonalize)
        what = with_keywords(what._replace(norm=norm, trigonometric=name, orthogonalize=orthogonalize), keywords)
        library = library_of(x)
        if not (tracked := library.tracks(x)):
            library, x = as_array(x)
        if what.has_no_axes(x):
            return deliver(x, out, library, any_type=True)
        if tracked:
            from .torch._plain import tracked_trigonometric

            return tracked_trigonometric(what, x, out, devices)
        if working_type(x.dtype) in PART:
            return _of_each_part(what, library, x, out, devices, keywords)
        return run_transform(what, library, x, out, devices, False, keywords)


class AlongOneAxis(Trigonometric):
    def __call__(
        self,
        x: Array,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array | None = None,
        twiddles: Twiddles = None,
        devices: Devices = None,
        **keywords: Any,
    ) -> Array:
        if n is not None and n < 1:
            raise ValueError(f"invalid number of data points ({n}) specified")
        lengths = None if n is None else (operator.index(n),)
        what = Transform("real_to_real", lengths, (operator.index(axis),), norm, twiddles, workers)
        return self._run(what, x, type, orthogonalize, out, devices, keywords)


class AlongAxes(Trigonometric):
    def __call__(
        self,
        x: Array,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array | None = None,
        twiddles: Twiddles = None,
        devices: Devices = None,
        **keywords: Any,
    ) -> Array:
        what = Transform("real_to_real", integers(s, "shape"), integers(axes, "axes"), norm, twiddles, workers)
        return self._run(what, x, type, orthogonalize, out, devices, keywords)


dct, idct, dst, idst = map(AlongOneAxis, ("dct", "idct", "dst", "idst"))
dctn, idctn, dstn, idstn = map(AlongAxes, ("dctn", "idctn", "dstn", "idstn"))
