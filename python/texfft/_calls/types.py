"""The element types of a call, which follow from its input's and its options."""

from functools import lru_cache
from typing import Any, NamedTuple

from .._arrays.elements import COMPLEX, FORMATS, PART, name_of, working_type
from .._arrays.libraries import Library
from .._core import ElementType
from .keywords import Options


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
    library: Library, dtype: Any, options: Options, reads_complex: bool, writes_complex: bool, usual: str | None = None
) -> Types:
    """For an input of `dtype`. Without `options.dtype` the precision is that of the type `usual`, or else SciPy's."""
    name, wide = name_of(dtype), working_type(dtype)
    if options.iq and name in PART:
        raise TypeError(f"with iq=True the input must hold pairs of reals, not {name}")
    if not reads_complex and (options.iq or wide in PART):
        raise TypeError("x must be a real sequence")
    in_double = (options.dtype or usual or wide) in ("float64", "complex128")
    real = "float64" if in_double else "float32"
    working = COMPLEX[real] if reads_complex else real
    stored = name if name in library.narrow_types else working if wide in PART else real

    result = options.dtype or (COMPLEX[real] if writes_complex and not options.iq_out else real)
    _check_result(library, result, options, writes_complex)
    element = ElementType(in_double, options.iq_out or result in PART, FORMATS[result])
    return Types(stored, working, result, element, name == working)


def _check_result(library: Library, result: str, options: Options, writes_complex: bool) -> None:
    if not writes_complex and (options.iq_out or result in PART):
        raise TypeError(f"the result is real, so it cannot be stored as {'I/Q pairs' if options.iq_out else result}")
    if options.iq_out and result in PART:
        raise TypeError(f"with iq_out=True, dtype is the type of each part, such as {PART[result]}, not {result}")
    if writes_complex and result not in PART and not options.iq_out and not options.on_store:
        raise TypeError(f"the result is complex, but dtype is {result}: pass iq_out=True for pairs of that type")
    library.check_has(result)
