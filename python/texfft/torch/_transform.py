"""The operator behind every transform, and its adjoint."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._arrays import as_array
from .._cache import CACHE
from .._fusion import NO_FUSION, fusion_of
from .._transform import OPPOSITE_NORM, Kind, Norm, Transform, prepare
from ._borders import padded
from ._linear import define_linear
from ._types import check_norm, complex_type, real_type, working_type

_ADJOINT = {"fft": "ifft", "ifft": "fft", "rfft": "irfft", "irfft": "rfft"}
_KINDS: dict[str, Kind] = {"fft": "complex", "ifft": "complex", "rfft": "real_to_complex", "irfft": "complex_to_real"}


def _result_type(x: Tensor, family: str) -> torch.dtype:
    return (real_type if family == "irfft" else complex_type)(working_type(x))


def _kernel(
    x: Tensor,
    family: str,
    dims: Sequence[int],
    lengths: Sequence[int],
    norm: Norm,
    twiddles: str | None,
    real_input: bool = False,
) -> Tensor:
    """`real_input` tells the adjoint that `x` is real, where the family takes complex numbers."""
    fusion = NO_FUSION if x.is_floating_point() or x.is_complex() else fusion_of(_result_type(x, family))
    what = Transform(_KINDS[family], tuple(lengths), tuple(dims), norm, twiddles, None, fusion)
    return prepare(what, *as_array(x), None, "cpu" if x.is_cpu else None, CACHE).run(family.startswith("i"))


def _result(x: Tensor, family: str, dims: Sequence[int], lengths: Sequence[int], *_: object) -> Tensor:
    shape = list(x.shape)
    for dim, length in zip(dims, lengths, strict=True):
        shape[dim] = length
    if family == "rfft":
        shape[dims[-1]] = lengths[-1] // 2 + 1
    return x.new_empty(shape, dtype=_result_type(x, family))


def counts_of_bins(spectrum: Tensor, dim: int, length: int) -> Tensor:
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
    real_input: bool = False,
) -> Tensor:
    """The transform the other way with the same scale. It then crops what was padded, and pads what was cropped."""
    if family == "rfft":
        gradient = gradient / counts_of_bins(gradient, dims[-1], lengths[-1])
    result = _transform(gradient, _ADJOINT[family], dims, lengths, OPPOSITE_NORM[norm], twiddles, False)
    if real_input:
        result = result.real
    if family == "irfft":
        result = result * counts_of_bins(result, dims[-1], lengths[-1])
    for dim in dims:
        result = padded(result, dim, 0, shape[dim] - result.shape[dim])
    return result


_transform = define_linear(
    "transform(Tensor x, str family, int[] dims, SymInt[] lengths, str norm, str? twiddles, bool real_input=False)"
    " -> Tensor",
    _kernel,
    _result,
    _adjoint,
)


def transform(
    x: Tensor, family: str, axes: Sequence[int], lengths: Sequence[int], norm: Norm, twiddles: str | None
) -> Tensor:
    """`family` is the name of a transform along one axis. `axes` count from 0, and `lengths` are the signal's."""
    check_norm(norm)
    if family == "hfft":
        return transform(x.conj_physical(), "irfft", axes, lengths, OPPOSITE_NORM[norm], twiddles)
    if family == "ihfft":
        return transform(x, "rfft", axes, lengths, OPPOSITE_NORM[norm], twiddles).conj_physical()
    if family == "rfft" and x.is_complex():
        raise TypeError(f"the input must be real, but holds {x.dtype}")
    real_input = family != "rfft" and not x.is_complex()
    return _transform(x, family, [axis - x.ndim for axis in axes], lengths, norm or "backward", twiddles, real_input)
