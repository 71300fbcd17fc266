"""The cosine and sine transforms, their operator and its adjoint."""

import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._arguments import Shape, Twiddles, path_of
from .._arrays.inputs import as_array
from .._requests.families import Trigonometric, forward_form, run_family
from .._requests.transform import Norm, norm_number
from ._linear import define_linear
from ._operators import kernel_keywords
from ._public import FAMILY_DOC, Function, Sizes, listed, one_length, public
from ._transform import dims_and_lengths, empty_result, resized
from ._types import real_type, storable, working_type

__all__ = ["dct", "dctn", "dst", "dstn", "idct", "idctn", "idst", "idstn"]

_DOC = "scipy.fft.{name}, with `dim` for its axes. " + FAMILY_DOC

# Unless it is orthogonalized, a transform's matrix is twice its cosines or sines, but for these columns, which are
# once. The cosines or sines of types II and III are each other's transposes, and the others are symmetric.
_HALVED_COLUMNS = {"dct1": (0, -1), "dct3": (0,), "dst3": (-1,)}
_TRANSPOSE = {"dct2": "dct3", "dct3": "dct2", "dst2": "dst3", "dst3": "dst2"}


def _kernel(x: Tensor, *arguments: Any) -> Tensor:
    form, dims, lengths, norm, orthogonalize, twiddles = arguments
    request = Trigonometric("real_to_real", tuple(lengths), tuple(dims), norm, None, form, orthogonalize)
    return run_family(form, request, *as_array(x), kernel_keywords(twiddles, working_type(x)))


def _weighted(x: Tensor, name: str, dims: Sequence[int], weight: float) -> Tensor:
    """With the places of the halved columns of `name` multiplied by `weight`."""
    for dim in dims if name in _HALVED_COLUMNS else ():
        places = torch.arange(x.shape[dim], device=x.device)
        halved = sum(places == place % x.shape[dim] for place in _HALVED_COLUMNS[name])
        x = x * (1 + (weight - 1) * torch.as_tensor(halved, dtype=real_type(x.dtype))).view(-1, *[1] * (-1 - dim))
    return x


def _adjoint(gradient: Tensor, shape: Sequence[int], *arguments: Any) -> Tensor:
    name, dims, lengths, norm, orthogonalize, twiddles = arguments
    transpose = _TRANSPOSE.get(name, name)
    if not orthogonalize:
        gradient = _weighted(gradient, transpose, dims, 2)
    result = _transform(gradient, transpose, dims, lengths, norm, orthogonalize, twiddles)
    if not orthogonalize:
        result = _weighted(result, name, dims, 0.5)
    return resized(result, dims, shape)


_transform = define_linear(
    "trigonometric(Tensor x, str name, int[] dims, SymInt[] lengths, str norm, bool orthogonalize, str? twiddles)"
    " -> Tensor",
    _kernel,
    empty_result,
    _adjoint,
)


def trigonometric(
    x: Tensor, form: str, s: Shape | None, dim: Shape | None, norm: Norm, orthogonalize: bool | None, twiddles: Twiddles
) -> Tensor:
    """`form` and `norm` are from `forward_form`."""
    norm_number(norm)  # which checks it
    orthogonalize = norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    return _transform(x, form, *dims_and_lengths(x, s, dim), norm or "backward", orthogonalize, path_of(twiddles))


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
        form, norm = forward_form(family, operator.index(type), norm)
        return trigonometric(storable(input, "input"), form, listed(s), listed(dim), norm, orthogonalize, twiddles)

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
        return many(input, type, one_length(n), (dim,), norm, orthogonalize=orthogonalize, twiddles=twiddles)

    return public(one, family, _DOC), public(many, family + "n", _DOC)


dct, dctn = _forms("dct")
idct, idctn = _forms("idct")
dst, dstn = _forms("dst")
idst, idstn = _forms("idst")
