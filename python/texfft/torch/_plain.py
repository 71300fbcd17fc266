"""What the functions of `texfft` do with a tensor that autograd tracks. They keep SciPy's arguments and types."""

import os

import torch
from torch import Tensor

from .._devices import Devices
from .._elements import convolution_type, correlation_type
from .._geometry import Convolution
from .._libraries import TRACKED, Array
from .._operands import beside, operands
from .._transform import Transform, axes_and_lengths
from ._convolution import convolve
from ._transform import transform


def _refuse(out: Array | None, devices: Devices) -> None:
    if out is not None or devices is not None:
        keyword = "devices" if out is None else "out"
        raise ValueError(f"{TRACKED}, so {keyword}= cannot be given: leave it out, or pass tensor.detach()")


def tracked_transform(family: str, what: Transform, x: Tensor, out: Array | None, devices: Devices) -> Tensor:
    _refuse(out, devices)
    axes, lengths = axes_and_lengths(what.axes, what.lengths, x.shape)
    if not lengths:
        lengths = [x.shape[axis] for axis in axes]
        if what.kind == "complex_to_real":
            lengths[-1] = 2 * (lengths[-1] - 1)
    return transform(x, family, axes, lengths, what.norm, None if what.twiddles is None else os.fspath(what.twiddles))


def tracked_convolution(what: Convolution, signal: Array, taps: Array, out: Array | None, devices: Devices) -> Tensor:
    _refuse(out, devices)
    library, x, kernel = operands(*(each.detach() if isinstance(each, Tensor) else each for each in (signal, taps)))
    name = (correlation_type if what.correlate else convolution_type)(x.dtype, kernel.dtype)
    if not isinstance(taps, Tensor):
        taps = beside(library, x, kernel, name)
    dtype = getattr(torch, name)
    signal, taps = signal.to(dtype), taps.to(signal.device if taps.is_cpu else taps.device, dtype)
    if signal.ndim == taps.ndim and 0 in (signal.numel(), taps.numel()):
        return signal.flatten()[:0] * taps.flatten()[:0]
    return convolve(what, signal, taps)
