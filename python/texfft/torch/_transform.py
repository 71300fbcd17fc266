"""The operator behind every transform, and its adjoint."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .. import _functions
from .._hermitian import OPPOSITE_NORM
from .._transform import Norm
from ._borders import padded
from ._linear import register_linear
from ._types import complex_type, real_type, working_type

_ADJOINT = {"fft": "ifft", "ifft": "fft", "rfft": "irfft", "irfft": "rfft"}


@torch.library.custom_op("texfft::transform", mutates_args=())
def _operator(
    x: Tensor, family: str, dims: Sequence[int], lengths: Sequence[int], norm: str, twiddles: str | None
) -> Tensor:
    return getattr(_functions, family + "n")(x.detach(), lengths, dims, norm, twiddles=twiddles)


@_operator.register_fake
def _result(x: Tensor, family: str, dims: Sequence[int], lengths: Sequence[int], *_: object) -> Tensor:
    shape = list(x.shape)
    for dim, length in zip(dims, lengths, strict=True):
        shape[dim] = length
    if family == "rfft":
        shape[dims[-1]] = lengths[-1] // 2 + 1
    return x.new_empty(shape, dtype=real_type(x.dtype) if family == "irfft" else complex_type(x.dtype))


def _counts(spectrum: Tensor, dim: int, length: int) -> Tensor:
    """How many bins of the whole spectrum each bin of its first half stands for."""
    bins = torch.arange(length // 2 + 1, device=spectrum.device)
    counts = 1 + ((bins > 0) & (2 * bins < length))
    return counts.to(real_type(spectrum.dtype)).view(-1, *[1] * (-1 - dim))


def _adjoint(
    gradient: Tensor,
    shape: Sequence[int],
    family: str,
    dims: Sequence[int],
    lengths: Sequence[int],
    norm: Norm,
    twiddles: str | None,
) -> Tensor:
    """The transform the other way with the same scale. It then crops what was padded, and pads what was cropped."""
    if family == "rfft":
        gradient = gradient / _counts(gradient, dims[-1], lengths[-1])
    result = _transform(gradient, _ADJOINT[family], dims, lengths, OPPOSITE_NORM[norm], twiddles)
    if family == "irfft":
        result = result * _counts(result, dims[-1], lengths[-1])
    for dim in dims:
        result = padded(result, dim, 0, shape[dim] - result.shape[dim])
    return result


_transform = register_linear(_operator, _adjoint)


def transform(
    x: Tensor, family: str, axes: Sequence[int], lengths: Sequence[int], norm: Norm, twiddles: str | None
) -> Tensor:
    """`family` is the name of a transform along one axis. `axes` count from 0, and `lengths` are the signal's."""
    if norm not in OPPOSITE_NORM:
        raise ValueError(f"Invalid norm value {norm!r}, should be one of 'backward', 'ortho', 'forward'")
    if family == "hfft":
        return transform(x.conj_physical(), "irfft", axes, lengths, OPPOSITE_NORM[norm], twiddles)
    if family == "ihfft":
        return transform(x, "rfft", axes, lengths, OPPOSITE_NORM[norm], twiddles).conj_physical()
    if family == "rfft" and x.is_complex():
        raise TypeError(f"the input must be real, but holds {x.dtype}")
    x = x.to(working_type(x) if family == "rfft" else complex_type(working_type(x)))
    return _transform(x, family, [axis - x.ndim for axis in axes], lengths, norm or "backward", twiddles)
