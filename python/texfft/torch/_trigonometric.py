"""The cosine and sine transforms, and their adjoints."""

import operator
import os
from collections.abc import Sequence

import torch
from torch import Tensor

from .._arguments import Twiddles
from .._arrays import as_array
from .._fusion import fusion_of
from .._transform import Norm, Transform, axes_and_lengths
from .._trigonometric_jobs import forward_form, run_trigonometric
from ._borders import padded
from ._calls import Function, Sizes, integer, listed, public
from ._linear import define_linear
from ._types import check_norm, real_type, storable, working_type

_DOC = """scipy.fft.{name}, with `dim` for its axes. Half precision is computed and returned in single.

twiddles: a twiddle source by name, or the path of a .cuh file.
"""

# Unless it is orthogonalized, a transform's matrix is twice its cosines or sines, but for these columns, which are
# once. The cosines or sines of types II and III are each other's transposes, and the others are symmetric.
_HALVED_COLUMNS = {"dct1": (0, -1), "dct3": (0,), "dst3": (-1,)}
_TRANSPOSE = {"dct2": "dct3", "dct3": "dct2", "dst2": "dst3", "dst3": "dst2"}


def _kernel(
    x: Tensor,
    name: str,
    dims: Sequence[int],
    lengths: Sequence[int],
    norm: Norm,
    orthogonalize: bool,
    twiddles: str | None,
) -> Tensor:
    """`name` is such as "dct2"."""
    fusion = fusion_of(working_type(x))
    what = Transform("real_to_real", tuple(lengths), tuple(dims), norm, twiddles, None, fusion, name, orthogonalize)
    return run_trigonometric(what, *as_array(x), None, None, {})


def _result(x: Tensor, name: str, dims: Sequence[int], lengths: Sequence[int], *_: object) -> Tensor:
    shape = list(x.shape)
    for dim, length in zip(dims, lengths, strict=True):
        shape[dim] = length
    return x.new_empty(shape, dtype=working_type(x))


def _weighted(x: Tensor, name: str, dims: Sequence[int], weight: float) -> Tensor:
    """With the places of the halved columns of `name` multiplied by `weight`."""
    for dim in dims if name in _HALVED_COLUMNS else ():
        places = torch.arange(x.shape[dim], device=x.device)
        halved = sum(places == place % x.shape[dim] for place in _HALVED_COLUMNS[name])
        x = x * (1 + (weight - 1) * torch.as_tensor(halved, dtype=real_type(x.dtype))).view(-1, *[1] * (-1 - dim))
    return x


def _adjoint(
    gradient: Tensor,
    shape: Sequence[int],
    name: str,
    dims: Sequence[int],
    lengths: Sequence[int],
    norm: Norm,
    orthogonalize: bool,
    twiddles: str | None,
) -> Tensor:
    transpose = _TRANSPOSE.get(name, name)
    if not orthogonalize:
        gradient = _weighted(gradient, transpose, dims, 2)
    result = _transform(gradient, transpose, dims, lengths, norm, orthogonalize, twiddles)
    if not orthogonalize:
        result = _weighted(result, name, dims, 0.5)
    for dim in dims:
        result = padded(result, dim, 0, shape[dim] - result.shape[dim])
    return result


_transform = define_linear(
    "trigonometric(Tensor x, str name, int[] dims, SymInt[] lengths, str norm, bool orthogonalize, str? twiddles)"
    " -> Tensor",
    _kernel,
    _result,
    _adjoint,
)


def trigonometric(
    x: Tensor, name: str, s: Sizes, dim: Sizes, norm: Norm, orthogonalize: bool | None, twiddles: Twiddles
) -> Tensor:
    """`name` and `norm` are from `forward_form`."""
    check_norm(norm)
    axes, lengths = axes_and_lengths(listed(dim), listed(s), x.shape)
    lengths = lengths or [x.shape[axis] for axis in axes]
    orthogonalize = norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    source = None if twiddles is None else os.fspath(twiddles)
    return _transform(x, name, [axis - x.ndim for axis in axes], lengths, norm or "backward", orthogonalize, source)


def _forms(family: str) -> tuple[Function, ...]:
    def many(
        input: Tensor,
        type: int = 2,
        s: Sizes = None,
        dim: Sizes = None,
        norm: Norm = None,
        *,
        orthogonalize: bool | None = None,
        twiddles: Twiddles = None,
    ) -> Tensor:
        name, norm = forward_form(family, operator.index(type), norm)
        return trigonometric(storable(input, "input"), name, s, dim, norm, orthogonalize, twiddles)

    def one(
        input: Tensor,
        type: int = 2,
        n: int | None = None,
        dim: int = -1,
        norm: Norm = None,
        *,
        orthogonalize: bool | None = None,
        twiddles: Twiddles = None,
    ) -> Tensor:
        if n is not None and integer(n) < 1:
            raise ValueError(f"invalid number of data points ({n}) specified")
        return many(input, type, n, (dim,), norm, orthogonalize=orthogonalize, twiddles=twiddles)

    return public(one, family, _DOC), public(many, family + "n", _DOC)


dct, dctn = _forms("dct")
idct, idctn = _forms("idct")
dst, dstn = _forms("dst")
idst, idstn = _forms("idst")
