"""The operator behind `causal_conv`, which is also each of its own derivatives.

Take the sum of dy * causal_conv(u, k, pre_gate, post_gate, skip) over all elements. It is linear in each of its
factors, where `k` and `skip` count as one. Its gradient for dy is the convolution, and its other gradients are the
backward pass. The operator gives any of the six. Their derivatives are gradients of the same sum, with one factor
replaced by a tangent or a cotangent.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from ._causal_job import Arrays, compute
from ._operators import LIBRARY, Operator, define

DY, U, K, PRE_GATE, POST_GATE, SKIP = PLACES = range(6)

Factors = Sequence[Tensor | None]


def _empty_results(*inputs: Any) -> list[Tensor]:
    *factors, wanted, dtype, _ = inputs
    u = factors[U]
    return [u.new_empty(u.shape, dtype=dtype) if i == DY else factors[i].new_empty(factors[i].shape) for i in wanted]


def _kernel(*inputs: Any) -> list[Tensor]:
    """The gradients for the factors at the places `wanted`. `dtype` is that of dy, which may be left out if its own
    gradient is all that is wanted. The tensors are real, and `k` is no longer than `u`."""
    dy, u, k, pre_gate, post_gate, skip, wanted, _dtype, twiddles = inputs
    results = _empty_results(*inputs)
    if u.numel() == 0:
        return [result.zero_() for result in results]
    at = dict(zip(wanted, results, strict=True))
    for place, gate in ((DY, post_gate), (POST_GATE, dy)):
        if place in at:
            compute(Arrays(u, k, pre_gate, gate, skip, at.pop(place)), twiddles)
    if at:
        compute(Arrays(u, k, pre_gate, post_gate, skip, None, dy, *map(at.get, (U, K, PRE_GATE, SKIP))), twiddles)
    return results


def _remember(ctx: Any, inputs: Sequence[Any]) -> Factors:
    *factors, ctx.wanted, ctx.dtype, ctx.twiddles = inputs
    return factors


def _along(
    ctx: Any, saved: Sequence[Any], directions: dict[int, Tensor | None], wanted: Iterable[int]
) -> dict[int, Tensor]:
    """The derivatives of the gradients at the places `wanted`, as the factors move in these directions."""
    wanted = list(wanted)
    sums: dict[int, Tensor] = {}
    for places in ((DY,), (U,), (K, SKIP), (PRE_GATE,), (POST_GATE,)):
        others = [place for place in wanted if place not in places]
        if not others or all(directions.get(place) is None for place in places):
            continue
        factors = [directions.get(place) if place in places else saved[place] for place in PLACES]
        if factors[K] is None:
            factors[K] = torch.zeros_like(saved[K][:, :1])
        for place, term in zip(others, _gradients(factors, others, ctx.dtype, ctx.twiddles), strict=True):
            sums[place] = sums[place] + term if place in sums else term
    return sums


def _backward(ctx: Any, saved: Factors, *cotangents: Tensor | None) -> tuple[Tensor | None, ...]:
    needed = (place for place in PLACES if ctx.needs_input_grad[place])
    sums = _along(ctx, saved, dict(zip(ctx.wanted, cotangents, strict=True)), needed)
    return *map(sums.get, PLACES), None, None, None


def _tangents(ctx: Any, saved: Factors, tangents: Factors) -> tuple[Tensor, ...]:
    sums = _along(ctx, saved, dict(zip(PLACES, tangents, strict=False)), ctx.wanted)
    return tuple(sums[place] if place in sums else torch.zeros_like(saved[place]) for place in ctx.wanted)


def _batched(run: Operator, info: Any, batch_dims: Sequence[int | None], *inputs: Any) -> tuple[Any, Any]:
    """The mapped axis joins the channels."""

    def channel_axis(place: int) -> int:
        return 0 if place in (K, SKIP) else 1

    def joined(x: Tensor, dim: int | None, axis: int) -> Tensor:
        x = x.expand(info.batch_size, *x.shape) if dim is None else x.movedim(dim, 0)
        return x.movedim(0, axis).flatten(axis, axis + 1)

    *factors, wanted, dtype, twiddles = inputs
    channels = factors[K].shape[1 if batch_dims[K] == 0 else 0]
    factors = [x if x is None else joined(x, batch_dims[place], channel_axis(place)) for place, x in enumerate(factors)]
    results, axes = run(*factors, wanted, dtype, twiddles), [channel_axis(place) for place in wanted]
    parted = (x.unflatten(axis, (info.batch_size, channels)) for x, axis in zip(results, axes, strict=True))
    return list(parted), axes


_FACTORS = "Tensor? dy, Tensor u, Tensor k, Tensor? pre_gate, Tensor? post_gate, Tensor? skip"
_ARGUMENTS = f"({_FACTORS}, int[] wanted, ScalarType dtype, str? twiddles)"
gradients = define(
    f"causal_conv{_ARGUMENTS} -> Tensor[]", _kernel, _empty_results, _remember, _backward, _tangents, _batched
)
LIBRARY.define(f"causal_gradient{_ARGUMENTS} -> Tensor")
LIBRARY.impl("causal_gradient", lambda *inputs: gradients(*inputs)[0], "CompositeImplicitAutograd")


def _gradients(factors: Factors, wanted: Sequence[int], *rest: Any) -> Sequence[Tensor]:
    """The batching behind `jacobian(vectorize=True)` takes no operator that gives a list."""
    if any(x is not None and torch._C._functorch.is_legacy_batchedtensor(x) for x in factors):
        return [torch.ops.texfft.causal_gradient(*factors, [place], *rest) for place in wanted]
    return list(gradients(*factors, wanted, *rest))
