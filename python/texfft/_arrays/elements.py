"""Element types, which go by NumPy's names."""

from functools import cache
from typing import Any

import numpy as np

COMPLEX = {"float32": "complex64", "float64": "complex128", "complex64": "complex64", "complex128": "complex128"}
PART = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}
# The types that a job reads and writes, with their values of the C++ enumeration ElementFormat.
FORMATS = dict.fromkeys(COMPLEX, 0) | {"float16": 1, "complex32": 1, "bfloat16": 2, "int8": 3, "int16": 4}
_WIDENED = {"float16": "float32", "bfloat16": "float32", "complex32": "complex64"}


@cache
def name_of(dtype: Any) -> str:
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


@cache
def is_integer(dtype: Any) -> bool:
    return name_of(dtype).startswith(("int", "uint", "bool"))


@cache
def working_type(dtype: Any) -> str:
    """The type in which SciPy computes with an array of `dtype`."""
    name = name_of(dtype)
    if name in ("float128", "complex256"):
        raise NotImplementedError(f"texfft computes in single or double precision, not in {name}")
    return name if name in COMPLEX else _WIDENED.get(name, "float64")


@cache
def convolution_type(first: Any, second: Any) -> str:
    """That of scipy.signal.fftconvolve, which takes every integer for a double."""
    return np.result_type(working_type(first), working_type(second)).name


@cache
def correlation_type(first: Any, second: Any) -> str:
    """That of scipy.signal.correlate, which promotes as NumPy does: int16 with float32 gives float32."""
    names = (name_of(dtype) if is_integer(dtype) else working_type(dtype) for dtype in (first, second))
    return working_type(np.result_type(*names))


@cache
def spectrum_type(dtype: Any) -> str:
    """That of scipy.signal's spectra, where an integer that a single holds exactly is computed in single."""
    return np.result_type(name_of(dtype), "float32").name if is_integer(dtype) else working_type(dtype)
