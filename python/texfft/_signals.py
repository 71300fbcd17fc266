"""What `stft`, `istft` and `welch` share: signals as the rows of a batch, and their precision."""

import math
from functools import cache
from typing import Any

import numpy as np

from ._core import View
from ._elements import PART, is_integer, name_of, working_type
from ._fusion import Fusion, Types, stored_view, types_of
from ._libraries import Array, Library


@cache
def usual_type(dtype: Any) -> str:
    """As in scipy.signal, an integer that a single holds exactly is computed in single."""
    return np.result_type(name_of(dtype), "float32").name if is_integer(dtype) else working_type(dtype)


def signal_types(library: Library, x: Array, fusion: Fusion, writes_complex: bool) -> Types:
    reads_complex = fusion.iq or working_type(x.dtype) in PART
    return types_of(library, x.dtype, fusion, reads_complex, writes_complex, usual_type(x.dtype))


def batch_view(library: Library, x: Array, own_axes: int, types: Types, iq: bool) -> View:
    """With all that comes before the last `own_axes` axes as one axis, which may take a copy."""
    leading = x.ndim - own_axes - iq
    if leading > 1:
        shape = (math.prod(x.shape[:leading]), *x.shape[leading:])
        x = library.compute(lambda x: x.reshape(shape), x)
    return library.view(x) if types.plain else stored_view(library, x, types.stored, iq)
