"""The operator behind every convolution, and its two adjoints."""

import os
from collections.abc import Sequence

import torch
from torch import Tensor

from .._arguments import Twiddles, choice, resolve_axes
from .._convolution_jobs import run_convolution
from .._elements import convolution_type
from .._geometry import BOUNDARIES, MODES, Boundary, Convolution, Mode, convolved_axes
from .._operands import operands
from ._borders import extended, folded
from ._calls import Sizes, listed, public
from ._linear import define_linear
from ._types import checked, result_type, working_type

Dims = Sequence[int]


def _empty_result(x: Tensor, taps: Tensor, dims: Dims, mode: str, *_: object) -> Tensor:
    n, m = list(x.shape), list(taps.shape)
    for dim in dims:
        n[dim] += m[dim] - 1 if mode == "full" else 1 - m[dim] if mode == "valid" else 0
        m[dim] = 1
    return x.new_empty(torch.broadcast_shapes(n, m), dtype=working_type(x, taps))


def _kernel(
    x: Tensor,
    taps: Tensor,
    dims: Sequence[int],
    mode: Mode,
    boundary: Boundary,
    anchor: Sequence[int],
    twiddles: str | None,
) -> Tensor:
    """In mode "valid", `x` is the larger. An empty anchor is the mode's own."""
    if x.numel() == 0 or taps.numel() == 0:
        return _empty_result(x, taps, dims, mode)
    what = Convolution(mode, tuple(dims), boundary, tuple(anchor) or None, False, twiddles)
    return run_convolution(what, *operands(x, taps), convolution_type(x.dtype, taps.dtype), None, None).contiguous()


def _borders(taps: Sequence[int], dims: Dims, mode: Mode, anchor: Dims) -> list[tuple[int, int]]:
    """How many samples are read before the signal and after it, along each axis."""
    reaches = [taps[dim] - 1 for dim in dims]
    if mode in ("full", "valid"):
        return [(reach, reach) if mode == "full" else (0, 0) for reach in reaches]
    anchor = anchor or [reach // 2 if mode == "same" else 0 for reach in reaches]
    return [(reach - after, after) for reach, after in zip(reaches, anchor, strict=True)]


def _signal_adjoint(
    gradient: Tensor,
    shape: Sequence[int],
    taps: Tensor,
    dims: Dims,
    mode: Mode,
    boundary: Boundary,
    anchor: Dims,
    twiddles: str | None,
) -> Tensor:
    """The gradient, correlated with the filter, with the borders folded in."""
    borders, taps = _borders(taps.shape, dims, mode, anchor), taps.flip(dims).conj_physical()
    if mode == "circular" or (mode == "same" and boundary in ("zero", "wrap")):
        return _convolve(gradient, taps, dims, mode, boundary, [before for before, _ in borders], twiddles)
    result = _convolve(gradient, taps, dims, "full", "zero", [], twiddles)
    for dim, (before, after) in zip(dims, borders, strict=True):
        result = folded(result, dim, before, after, boundary)
    return result


def _filter_adjoint(
    gradient: Tensor,
    shape: Sequence[int],
    x: Tensor,
    dims: Dims,
    mode: Mode,
    boundary: Boundary,
    anchor: Dims,
    twiddles: str | None,
) -> Tensor:
    """The gradient, correlated with the signal and its borders."""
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


def convolve(what: Convolution, x: Tensor, taps: Tensor) -> Tensor:
    """In single precision at least. Real tensors stay as they are stored, so autograd keeps no wider copy."""
    choice(what.mode, MODES, "mode")
    choice(what.boundary, BOUNDARIES, "boundary")
    if x.device != taps.device:
        raise ValueError(f"the signal is on {x.device} and the filter on {taps.device}, but they must be on one device")
    if x.ndim != taps.ndim:
        raise ValueError(f"in1 and in2 should have the same dimensionality, but have {x.ndim} and {taps.ndim} axes")
    if x.ndim == 0:
        return convolve(what, x[None], taps[None])[0]
    if what.axes == ():
        raise ValueError("when provided, axes cannot be empty")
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
    twiddles = None if what.twiddles is None else os.fspath(what.twiddles)
    boundary = "zero" if what.mode == "valid" else what.boundary
    return _convolve(x, taps, [axis - x.ndim for axis in axes], what.mode, boundary, anchor, twiddles)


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
    what = Convolution(mode, listed(dim), boundary, listed(anchor), False, twiddles)
    return convolve(what, x, taps).to(result_type(x, taps))
