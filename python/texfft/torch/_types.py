"""The types in which tensors are computed and returned."""

import functools

import torch
from torch import Tensor

_COMPLEX = {torch.float32: torch.complex64, torch.float64: torch.complex128}
_REAL = {torch.complex64: torch.float32, torch.complex128: torch.float64}


def checked(x: object, name: str) -> Tensor:
    """`x`, with integers and booleans in PyTorch's default type, as torch.fft takes them."""
    if not isinstance(x, Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(x).__name__}")
    return x if x.is_floating_point() or x.is_complex() else x.to(torch.get_default_dtype())


def storable(x: object, name: str) -> Tensor:
    """As `checked`, but an integer type that an operator reads as it is, and computes in single, stays."""
    if isinstance(x, Tensor) and x.dtype in (torch.int8, torch.int16) and torch.get_default_dtype() == torch.float32:
        return x
    return checked(x, name)


def check_device(name: str, x: Tensor, other_name: str, other: Tensor) -> None:
    if x.device != other.device:
        raise ValueError(f"{name} is on {x.device} and {other_name} on {other.device}, but they must be on one device")


def working_type(*tensors: Tensor) -> torch.dtype:
    """Single precision at least."""
    return functools.reduce(torch.promote_types, [x.dtype for x in tensors], torch.float32)


def complex_type(dtype: torch.dtype) -> torch.dtype:
    return _COMPLEX.get(dtype, dtype)


def real_type(dtype: torch.dtype) -> torch.dtype:
    return _REAL.get(dtype, dtype)


def result_type(*tensors: Tensor) -> torch.dtype:
    """Of a convolution. Autocast narrows it as it does that of `conv1d`."""
    device = tensors[0].device.type
    if device != "meta" and torch.is_autocast_enabled(device) and working_type(*tensors) == torch.float32:
        return torch.get_autocast_dtype(device)
    return functools.reduce(torch.promote_types, [x.dtype for x in tensors])
