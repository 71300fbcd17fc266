"""A convolution's signal and filter, brought to the type, the layout and the place that a job needs."""

import numpy as np

from ._arrays import as_array, library_of
from ._core import View
from ._elements import convolution_type, name_of
from ._libraries import NUMPY, Array, Library

_FILTER_ON_THE_HOST = "the filter is in host memory, so copy it to the GPU or make a Convolver before the capture"


def operands(signal: object, taps: object) -> tuple[Library, Array, Array]:
    """Both as arrays, and the signal's library. The filter is of that library or of NumPy."""
    library, x = as_array(signal)
    other, taps = as_array(taps)
    if other is not library and other is not NUMPY:
        raise TypeError(f"the filter is {type(other).__name__}'s, so the signal must be too")
    return library, x, taps


def check_type(role: str, x: Array, name: str) -> None:
    """A convolver that computes in type `name` takes no wider array."""
    if convolution_type(x.dtype, name) != name:
        raise TypeError(f"{role} holds {x.dtype}, but the convolver computes in {name}")


def dense_view(library: Library, x: Array, name: str) -> View:
    if name_of(x.dtype) != name:
        x = library.cast(x, name)
    view = library.view(x)
    return view if view.dense else library.view(library.dense(x))


def host_copy(taps: Array, name: str) -> Array:
    library = library_of(taps)
    library.refuse_capture(taps, "making a convolver waits for its filter")
    return np.array(library.download(library.cast(taps, name)), order="C")


def beside(library: Library, x: Array, taps: Array, name: str) -> Array:
    """The filter as an array of the signal's library."""
    if library is NUMPY or library_of(taps) is library:
        return taps
    library.refuse_capture(x, _FILTER_ON_THE_HOST)
    return library.upload(NUMPY.cast(taps, name), x)
