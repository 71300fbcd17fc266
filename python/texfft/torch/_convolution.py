"""The operator behind every convolution, and its two adjoints."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._arguments import Twiddles, path_of, resolve_axes
from .._arrays.elements import convolution_type
from .._arrays.operands import signal_and_filter
from .._requests.convolution import run_convolution
from .._requests.geometry import Boundary, Convolution, Mode, check_ranks, checked_words, convolved_axes
from ._borders import extended, folded
from ._linear import define_linear
from ._operators import kernel_keywords
from ._public import Sizes, listed, public
from ._types import check_device, checked, result_type, working_type

Dims = Sequence[int]


def _empty_result(x: Tensor, taps: Tensor, dims: Dims, mode: str, *_: object) -> Tensor:
    n, m = list(x.shape), list(taps.shape)
    for dim in dims:
        n[dim] += m[dim] - 1 if mode == "full" else 1 - m[dim] if mode == "valid" else 0
        m[dim] = 1
    return x.new_empty(torch.broadcast_shapes(n, m), dtype=working_type(x, taps))


def _kernel(x: Tensor, taps: Tensor, *arguments: Any) -> Tensor:
    """In mode "valid", `x` is the larger. An empty anchor is the mode's own."""
    dims, mode, boundary, anchor, twiddles = arguments
    if x.numel() == 0 or taps.numel() == 0:
        return _empty_result(x, taps, dims, mode)
    what, name = Convolution(mode, tuple(dims), boundary, tuple(anchor) or None), convolution_type(x.dtype, taps.dtype)
    return run_convolution(what, *signal_and_filter(x, taps), name, kernel_keywords(twiddles)).contiguous()


def _borders(taps: Sequence[int], dims: Dims, mode: Mode, anchor: Dims) -> list[tuple[int, int]]:
    """How many samples are read before the signal and after it, along each axis."""
    reaches = [taps[dim] - 1 for dim in dims]
    if mode in ("full", "valid"):
        return [(reach, reach) if mode == "full" else (0, 0) for reach in reaches]
    anchor = anchor or [reach // 2 if mode == "same" else 0 for reach in reaches]
    return [(reach - after, after) for reach, after in zip(reaches, anchor, strict=True)]


def _signal_adjoint(gradient: Tensor, shape: Sequence[int], taps: Tensor, *arguments: Any) -> Tensor:
    """The gradient, correlated with the filter, with the borders folded in."""
    dims, mode, boundary, anchor, twiddles = arguments
    borders, taps = _borders(taps.shape, dims, mode, anchor), taps.flip(dims).conj_physical()
    if mode == "circular" or (mode == "same" and boundary in ("zero", "wrap")):
        return _convolve(gradient, taps, dims, mode, boundary, [before for before, _ in borders], twiddles)
    result = _convolve(gradient, taps, dims, "full", "zero", [], twiddles)
    for dim, (before, after) in zip(dims, borders, strict=True):
        result = folded(result, dim, before, after, boundary)
    return result


def _filter_adjoint(gradient: Tensor, shape: Sequence[int], x: Tensor, *arguments: Any) -> Tensor:
    """The gradient, correlated with the signal and its borders."""
    dims, mode, boundary, anchor, twiddles = arguments
    for dim, (before, after) in zip(dims, _borders(shape, dims, mode, anchor), strict=True):
        x = extended(x, dim, before, after, "wrap" if mode == "circular" else boundary)
    return _convolve(x.flip(dims).conj_physical(), gradient, dims, "valid", "zero", [], twiddles)


_convolve = define_linear(
    "convolve(Tensor x, Tensor taps, int[] dims, str mode, str boundary, SymInt[] anchor, str? twiddles) -> Tensor",
    _kernel,
    _empty_result,
    _signal_adjoint,
    _filter_adjoint,
)


def convolve(what: Convolution, x: Tensor, taps: Tensor, twiddles: Twiddles) -> Tensor:
    """In single precision at least. Real tensors stay as they are stored, so autograd keeps no wider copy."""
    checked_words(what)
    check_device("the signal", x, "the filter", taps)
    check_ranks(x.ndim, taps.ndim)
    if x.ndim == 0:
        return convolve(what, x[None], taps[None], twiddles)[0]
    axes = list(range(x.ndim)) if what.axes is None else resolve_axes(what.axes, x.ndim)
    if any(x.shape[axis] == 0 or taps.shape[axis] == 0 for axis in axes):
        raise ValueError(f"an empty axis cannot be convolved: signal {tuple(x.shape)} and filter {tuple(taps.shape)}")
    if x.is_complex() or taps.is_complex():
        x, taps = x.to(working_type(x, taps)), taps.to(working_type(x, taps))
    if what.correlate:
        taps = taps.flip(axes).conj_physical()

    axes, anchor = convolved_axes(what, axes, x.shape, taps.shape)
    if what.mode == "valid" and any(x.shape[axis] < taps.shape[axis] for axis in axes):
        if any(x.shape[axis] > taps.shape[axis] for axis in axes):
            raise ValueError(
                f"in mode valid one of signal {tuple(x.shape)} and filter {tuple(taps.shape)} "
                "must be at least as large as the other on every convolved axis"
            )
        x, taps = taps, x
    boundary = "zero" if what.mode == "valid" else what.boundary
    return _convolve(x, taps, [axis - x.ndim for axis in axes], what.mode, boundary, anchor, path_of(twiddles))


@public
def fftconvolve(
    in1: Tensor,
    in2: Tensor,
    mode: Mode = "full",
    dim: Sizes = None,
    *,
    boundary: Boundary = "zero",
    anchor: Sizes = None,
    twiddles: Twiddles = None,
) -> Tensor:
    """texfft.fftconvolve, with `dim` for `axes`. Half precision is computed in single, and the result rounded once."""
    x, taps = checked(in1, "in1"), checked(in2, "in2")
    return convolve(Convolution(mode, listed(dim), boundary, listed(anchor)), x, taps, twiddles).to(
        result_type(x, taps)
    )
