"""What the functions of `texfft` do with a tensor that autograd or a tracer follows. They keep their own types."""

import os
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .. import _elements
from .._arrays import as_array, library_of
from .._devices import Devices
from .._elements import convolution_type, correlation_type, is_integer
from .._framing import Framing, check_window
from .._fusion import Fusion
from .._geometry import Convolution
from .._libraries import TRACKED, Array
from .._operands import beside
from .._signals import usual_type
from .._transform import Transform, axes_and_lengths
from . import _stft
from ._convolution import convolve
from ._transform import transform
from ._trigonometric import trigonometric
from ._types import real_type, working_type


def _refuse(out: Array | None, devices: Devices, fusion: Fusion) -> None:
    given = [keyword for keyword, value in (("out", out), ("devices", devices)) if value is not None] + fusion.given()
    if given:
        raise ValueError(f"{TRACKED}, so {given[0]}= cannot be given: leave it out, or pass tensor.detach()")


def _in_scipys_type(x: Tensor, type_for: Callable[[Any], str] = _elements.working_type) -> Tensor:
    """An operator would compute integers in single precision."""
    return x.to(getattr(torch, type_for(x.dtype))) if is_integer(x.dtype) else x


def tracked_transform(family: str, what: Transform, x: Tensor, out: Array | None, devices: Devices) -> Tensor:
    _refuse(out, devices, what.fusion)
    axes, lengths = axes_and_lengths(what.axes, what.lengths, x.shape)
    if not lengths:
        lengths = [x.shape[axis] for axis in axes]
        if what.kind == "complex_to_real":
            lengths[-1] = 2 * (lengths[-1] - 1)
    twiddles = None if what.twiddles is None else os.fspath(what.twiddles)
    return transform(_in_scipys_type(x), family, axes, lengths, what.norm, twiddles)


def tracked_trigonometric(what: Transform, x: Tensor, out: Array | None, devices: Devices) -> Tensor:
    _refuse(out, devices, what.fusion)
    name = str(what.trigonometric)
    return trigonometric(
        _in_scipys_type(x), name, what.lengths, what.axes, what.norm, what.orthogonalize, what.twiddles
    )


def tracked_frames(
    name: str,
    x: Array,
    framing: Framing,
    window: Array | None,
    arguments: tuple[object, ...],
    fusion: Fusion,
    devices: Devices,
    **keywords: Any,
) -> Tensor:
    """`name` is "stft" or "istft", and `arguments` are those that follow its window."""
    _refuse(None, devices, fusion)
    if not isinstance(x, Tensor):
        raise TypeError("the window is PyTorch's, so the signal must be too")
    x = _in_scipys_type(x, usual_type)
    if window is not None:
        window = torch.as_tensor(window, device=x.device)
        check_window(window.shape, window.is_complex(), framing)
        window = window.to(real_type(working_type(x)))
    return getattr(_stft, name)(x, framing.n_fft, framing.hop, framing.win_length, window, *arguments, **keywords)


def tracked_convolution(
    what: Convolution, signal: Array, taps: Array, out: Array | None, devices: Devices, fusion: Fusion
) -> Tensor:
    _refuse(out, devices, fusion)
    if not isinstance(signal, Tensor):
        raise TypeError("the filter is PyTorch's, so the signal must be too")
    if not isinstance(taps, Tensor):
        _, taps = as_array(taps)
    if what.correlate and is_integer(signal.dtype) and is_integer(taps.dtype):
        raise ValueError(f"{TRACKED}, where integers cannot be correlated exactly: pass floats")
    name = (correlation_type if what.correlate else convolution_type)(signal.dtype, taps.dtype)
    if not isinstance(taps, Tensor):
        taps = beside(library_of(signal), signal, taps, name)
    dtype = getattr(torch, name)
    signal, taps = signal.to(dtype), taps.to(signal.device if taps.is_cpu else taps.device, dtype)
    if signal.ndim == taps.ndim and 0 in (signal.numel(), taps.numel()):
        return signal.flatten()[:0] * taps.flatten()[:0]
    return convolve(what, signal, taps)
