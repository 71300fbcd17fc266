"""The cosine and sine transforms of scipy.fft. They differ only in family, direction and default axes."""

import operator
from typing import Any

from ._arguments import Integers, Twiddles, integers
from ._arrays import as_array, library_of
from ._devices import Devices
from ._fusion import KEYWORDS_DOC
from ._jobs import deliver
from ._libraries import Array
from ._transform import Norm, Transform, with_keywords
from ._trigonometric_jobs import forward_form, run_trigonometric

_DOC = f"""scipy.fft.{{name}} for a NumPy, CuPy or PyTorch array. `out` and `twiddles` are as in `fft`.

{KEYWORDS_DOC}"""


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
        return run_trigonometric(what, library, x, out, devices, keywords)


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
