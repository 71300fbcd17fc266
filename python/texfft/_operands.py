"""A signal and its filter, window or multiplier, brought to the type, the layout and the place that a job needs."""

import numpy as np

from ._arrays import as_array, library_of
from ._core import View
from ._devices import check_place
from ._elements import convolution_type, name_of
from ._fusion import stored_view
from ._libraries import NUMPY, Array, Library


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
    view = library.narrow_view(x)
    return view if view.dense else library.narrow_view(library.dense(x))


def dense_signal(library: Library, x: Array, stored: str, iq: bool) -> View:
    if not iq:
        return dense_view(library, x, stored)
    return stored_view(library, x if library.is_dense(x) else library.dense(x), stored, iq)


def host_copy(taps: Array, name: str, wait: str = "making a convolver waits for its filter") -> Array:
    library = library_of(taps)
    library.refuse_capture(taps, wait)
    return np.array(library.download(library.cast(taps, name)), order="C")


def beside(library: Library, x: Array, values: Array, name: str, role: str = "filter") -> Array:
    """`values` as an array of the signal's library."""
    other = library_of(values)
    if other is library:
        return values
    if other is not NUMPY:
        raise TypeError(f"the {role} is {type(other).__name__}'s, so the signal must be too")
    advice = "copy it to the GPU or make a Convolver" if role == "filter" else "copy it to the GPU"
    library.refuse_capture(x, f"the {role} is in host memory, so {advice} before the capture")
    return library.upload(NUMPY.cast(values, name), x)


def second_operand(library: Library, x: Array, values: Array, name: str, role: str) -> View:
    """`values` come from `as_array`. The view is dense, of type `name`, and where `x` is."""
    view = dense_view(library, beside(library, x, values, name, role), name)
    check_place(f"the {role}", view.gpu, library.gpu(x))
    return view
