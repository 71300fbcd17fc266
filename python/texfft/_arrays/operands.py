"""A signal and its filter, window or multiplier, brought to the type, the layout and the place that a job needs."""

import numpy as np

from .._arguments import Shape
from .._core import View
from .elements import convolution_type, name_of
from .inputs import as_array, library_of
from .libraries import NUMPY, Array, Library


def check_library(role: str, values: Array, library: Library) -> None:
    """A second array is of the signal's library, or of NumPy."""
    if (other := library_of(values)) is not library and other is not NUMPY:
        raise TypeError(f"{role} is {type(other).__name__}'s, so the signal must be too")


def check_place(role: str, gpu: int, expected: int) -> None:
    if gpu != expected:
        here, there = (f"on GPU {place}" if place >= 0 else "in host memory" for place in (gpu, expected))
        raise ValueError(f"{role} is {here}, but must be {there}")


def check_type(role: str, x: Array, name: str) -> None:
    """A convolver that computes in type `name` takes no wider array."""
    if convolution_type(x.dtype, name) != name:
        raise TypeError(f"{role} holds {x.dtype}, but the convolver computes in {name}")


def signal_and_filter(signal: object, taps: object) -> tuple[Library, Array, Array]:
    """Both as arrays, after the signal's library."""
    library, x = as_array(signal)
    other, taps = as_array(taps)
    if other is not library:
        check_library("the filter", taps, library)
    return library, x, taps


def shape_without_pairs(shape: Shape, iq: bool) -> Shape:
    if iq and shape[-1:] != (2,):
        raise ValueError(f"with iq=True the last axis holds I and Q, but the input has shape {tuple(shape)}")
    return tuple(shape[:-1] if iq else shape)


def shape_with_pairs(shape: Shape, iq_out: bool) -> Shape:
    return (*shape, 2) if iq_out else shape


def direct_view(library: Library, x: Array, dense: bool, pairs: bool) -> View | None:
    """None if a job that needs it `dense`, or takes its last axis for `pairs`, cannot use `x` as it is."""
    view = library.narrow_view(x).as_pairs() if pairs else library.narrow_view(x)
    return view if view and (not dense or view.dense) else None


def view_as(library: Library, x: Array, name: str, dense: bool = True, pairs: bool = False) -> View:
    """Of `x` in type `name`, or of a copy if it has no direct view."""
    if name_of(x.dtype) != name:
        x = library.cast(x, name)
    view = direct_view(library, x, dense, pairs) or direct_view(library, library.copy(x), dense, pairs)
    assert view is not None
    return view


def host_copy(values: Array, name: str, wait: str = "making a convolver waits for its filter") -> Array:
    library = library_of(values)
    library.refuse_capture(values, wait)
    return np.array(library.download(library.cast(values, name)), order="C")


def beside(library: Library, x: Array, values: Array, name: str, role: str = "the filter") -> Array:
    """`values` as an array of the signal's library."""
    if library_of(values) is library:
        return values
    check_library(role, values, library)
    advice = "copy it to the GPU or make a Convolver" if role == "the filter" else "copy it to the GPU"
    library.refuse_capture(x, f"{role} is in host memory, so {advice} before the capture")
    return library.upload(NUMPY.cast(values, name), x)
