"""The keywords for work that is done as a job loads and stores, and the element types that follow from them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ._arrays import copy_of
from ._core import ElementType, View
from ._elements import COMPLEX, FORMATS, PART, name_of, working_type
from ._hooks import Hook, HookCode, hook_of, reading
from ._libraries import Array, Library

KEYWORDS_DOC = """dtype: the result's type. The arithmetic is in double if this is, and otherwise in single.
iq, iq_out: the input, or the result, holds complex numbers as pairs along a last axis of 2.
scale: multiplies the result before it is stored.
on_load, on_store: a device function, as source text or a path. It is given `arrays` and `scalars`.
"""


class Fusion(NamedTuple):
    dtype: str | None = None
    iq: bool = False
    iq_out: bool = False
    scale: float = 1.0
    on_load: Hook | None = None
    on_store: Hook | None = None

    def given(self) -> list[str]:
        """The keywords that differ from their defaults."""
        if self is NO_FUSION:
            return []
        return [keyword for keyword, value in self._asdict().items() if value != self._field_defaults[keyword]]

    def beyond_a_cast(self) -> str | None:
        """A keyword that a cast of the input cannot serve, if one is given."""
        narrow = FORMATS.get(str(self.dtype))
        return next((keyword for keyword in self.given() if keyword != "dtype" or narrow), None)

    @property
    def hooks(self) -> tuple[Hook | None, ...]:
        return self.on_load, self.on_store

    def reading(self, arrays: Sequence[Array]) -> "Fusion":
        """For a call that gives these arrays to the hooks."""
        if not any(self.hooks):
            return self
        return self._replace(on_load=reading(self.on_load, arrays), on_store=reading(self.on_store, arrays))


NO_FUSION = Fusion()


def fusion_of(
    dtype: Any = None,
    iq: bool = False,
    iq_out: bool = False,
    scale: float = 1.0,
    on_load: HookCode = None,
    on_store: HookCode = None,
    **unknown: object,
) -> Fusion:
    if unknown:
        raise TypeError(f"got an unexpected keyword argument {next(iter(unknown))!r}")
    if not math.isfinite(scale):
        raise ValueError(f"scale is {scale}, but must be finite")
    name = None if dtype is None else _result_name(dtype)
    return Fusion(
        name, bool(iq), bool(iq_out), float(scale), hook_of(on_load, "on_load"), hook_of(on_store, "on_store")
    )


def _result_name(dtype: Any) -> str:
    name = name_of(dtype)
    if name not in FORMATS:
        with suppress(TypeError):
            name = np.dtype(dtype).name
    if name not in FORMATS:
        raise TypeError(f"dtype is {dtype!r}, but must be one of {', '.join(FORMATS)}")
    return name


class Types(NamedTuple):
    stored: str  # in which a job reads the input: its own type, unless it must be cast
    working: str  # of the input once it is loaded
    result: str
    element: ElementType  # of the result, with the precision of the arithmetic
    plain: bool  # the input already holds the working type

    @property
    def real(self) -> str:
        """The type of a real number in the arithmetic."""
        return PART.get(self.working, self.working)


@lru_cache(maxsize=1024)
def types_of(
    library: Library, dtype: Any, fusion: Fusion, reads_complex: bool, writes_complex: bool, usual: str | None = None
) -> Types:
    """For an input of `dtype`. Without `fusion.dtype` the precision is that of the type `usual`, or else SciPy's."""
    name, wide = name_of(dtype), working_type(dtype)
    if fusion.iq and name in PART:
        raise TypeError(f"with iq=True the input must hold pairs of reals, not {name}")
    if not reads_complex and (fusion.iq or wide in PART):
        raise TypeError("x must be a real sequence")
    in_double = (fusion.dtype or usual or wide) in ("float64", "complex128")
    real = "float64" if in_double else "float32"
    working = COMPLEX[real] if reads_complex else real
    stored = name if name in library.narrow_types else working if wide in PART else real

    result = fusion.dtype or (COMPLEX[real] if writes_complex and not fusion.iq_out else real)
    _check_result(library, result, fusion, writes_complex)
    element = ElementType(in_double, fusion.iq_out or result in PART, FORMATS[result])
    return Types(stored, working, result, element, name == working)


@lru_cache(maxsize=1024)
def convolution_types(library: Library, dtype: Any, fusion: Fusion, usual: str) -> Types:
    """For an operand of `dtype`, where the two would give `usual`. A complex convolution reads no reals."""
    is_complex = fusion.iq or usual in PART
    types = types_of(library, dtype, fusion, is_complex, is_complex, usual)
    return types if fusion.iq or (types.stored in PART) == is_complex else types._replace(stored=types.working)


def _check_result(library: Library, result: str, fusion: Fusion, writes_complex: bool) -> None:
    if not writes_complex and (fusion.iq_out or result in PART):
        raise TypeError(f"the result is real, so it cannot be stored as {'I/Q pairs' if fusion.iq_out else result}")
    if fusion.iq_out and result in PART:
        raise TypeError(f"with iq_out=True, dtype is the type of each part, such as {PART[result]}, not {result}")
    if writes_complex and result not in PART and not fusion.iq_out and not fusion.on_store:
        raise TypeError(f"the result is complex, but dtype is {result}: pass iq_out=True for pairs of that type")
    library.check_has(result)


def stored_view(library: Library, x: Array, stored: str, iq: bool) -> View:
    """The input as a job reads it. A copy is made to change its type, or to put I and Q side by side."""
    x = library.cast(x, stored)
    view = library.narrow_view(x)
    if not iq:
        return view
    pairs = view.as_pairs() or library.narrow_view(copy_of(library, x)).as_pairs()
    assert pairs is not None
    return pairs


def shape_without_pairs(shape: tuple[int, ...], iq: bool) -> tuple[int, ...]:
    shape = tuple(shape)
    if iq and shape[-1:] != (2,):
        raise ValueError(f"with iq=True the last axis holds I and Q, but the input has shape {shape}")
    return shape[:-1] if iq else shape


def shape_with_pairs(shape: tuple[int, ...], iq_out: bool) -> tuple[int, ...]:
    return (*shape, 2) if iq_out else shape
