"""The caller's `out`."""

import numpy as np

from .._core import View
from .elements import name_of
from .inputs import as_array, library_of
from .libraries import NUMPY, Array, Library
from .operands import check_place, direct_view


def _check_out(out: Array, library: Library, gpu: int, name: str | None) -> None:
    """`out` must be a writable array of `library`, on `gpu`, and of type `name` if that is given."""
    if library_of(out) is not library or (library is NUMPY and not isinstance(out, np.ndarray)):
        raise TypeError(f"out is a {type(out).__name__}, but must be of the same kind as the input")
    if name is not None and name_of(out.dtype) != name:
        raise TypeError(f"out holds {out.dtype}, but the result is {name}")
    check_place("out", library.gpu(out), gpu)
    library.claim(out)


def check_shape(out: Array, shape: tuple[int, ...]) -> None:
    if tuple(out.shape) != shape:
        raise ValueError(f"out has shape {tuple(out.shape)}, but the result has {shape}")


def view_of_out(
    out: Array, library: Library, gpu: int, name: str, dense: bool = False, pairs: bool = False
) -> View | None:
    """Checks `out`. None if a job cannot write there directly."""
    _check_out(out, library, gpu, name)
    if as_array(out)[1] is not out or (pairs and out.shape[-1:] != (2,)):
        return None
    return direct_view(library, out, dense, pairs)


def deliver(result: Array, out: Array | None, library: Library, any_type: bool = False) -> Array:
    """The result, in `out` if that is given."""
    if out is None or out is result:
        return result
    _check_out(out, library, library.gpu(result), None if any_type else name_of(result.dtype))
    check_shape(out, tuple(result.shape))
    library.assign(out, result)
    return out
