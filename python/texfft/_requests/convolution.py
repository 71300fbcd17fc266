"""From a convolution's arguments and arrays to its call."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from .._arrays.elements import PART
from .._arrays.inputs import library_of
from .._arrays.libraries import Array, Library
from .._arrays.operands import shape_with_pairs, shape_without_pairs
from .._calls.keywords import NO_OPTIONS, Keywords, Options
from .._calls.road import Call, Operand, run
from .._calls.types import Types, types_of
from .geometry import Convolution, check_ranks, geometry_of


@lru_cache(maxsize=1024)
def convolution_types(library: Library, dtype: Any, options: Options, usual: str) -> Types:
    """For an operand of `dtype`, where the two would give `usual`. A complex convolution reads and writes no reals."""
    is_complex = options.iq or usual in PART
    types = types_of(library, dtype, options._replace(on_store=None), is_complex, is_complex, usual)
    return types if options.iq or (types.stored in PART) == is_complex else types._replace(stored=types.working)


def run_convolution(
    what: Convolution, library: Library, x: Array, taps: Array, usual: str, keywords: Keywords
) -> Array:
    """`usual` is the result's type if the options ask for no other."""
    options = keywords.options
    shape = shape_without_pairs(x.shape, True) if options.iq else x.shape
    check_ranks(len(shape), taps.ndim)
    if taps.ndim == 0:
        keywords = replace(keywords, out=None if keywords.out is None else keywords.out[None])
        return run_convolution(what, library, x[None], taps[None], usual, keywords)[0]
    types = convolution_types(library, x.dtype, options, usual)
    if 0 in shape or 0 in taps.shape:
        return library.empty(x, shape_with_pairs((0,), options.iq_out), types.result)

    geometry, name = geometry_of(what, shape, taps.shape), types.working
    call = Call(geometry, library, x, types, keywords)
    stored = convolution_types(library, taps.dtype, NO_OPTIONS, name).stored if library_of(taps) is library else name
    call.operand = Operand("the filter", taps, stored)
    return run(call)
