"""The derivatives and the batching of operators that are linear in each of their tensors."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._calls.cache import CACHE, with_shortcuts
from .._core import repeat
from ._operators import Operator, define


class Texfft(torch.autograd.Function):
    """A repeated call of an operator of one tensor. `there` and `back` hold its other arguments, so that neither
    autograd nor the keys of their shortcuts go through those again."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, there: Operator, back: Operator) -> Any:
        ctx.set_materialize_grads(False)
        ctx.back = back
        with torch._C._AutoDispatchBelowADInplaceOrView():  # so what the kernel returns is no view
            return repeat(CACHE, there, (x,), {})

    @staticmethod
    def backward(ctx: Any, gradient: Tensor | None) -> Any:
        if gradient is not None and torch.compiler.is_dynamo_compiling():
            return ctx.back(gradient), None, None
        return gradient if gradient is None else repeat(CACHE, ctx.back, (gradient,), {}), None, None


def define_linear(schema: str, kernel: Operator, empty_result: Operator, *adjoints: Operator) -> Operator:
    """As `define`, for an operator of one result.

    The operator takes one tensor for each adjoint, and then its other arguments. Its tensors have one rank, and it
    counts axes from the last. An adjoint takes the result's gradient, the shape of its own tensor, the other tensors
    and the other arguments, and gives its tensor's gradient before that is summed over broadcast axes.
    """
    count = len(adjoints)

    def remember(ctx: Any, inputs: Sequence[Any]) -> Sequence[Tensor]:
        tensors, ctx.arguments = inputs[:count], inputs[count:]
        ctx.shapes = [tensor.shape for tensor in tensors]
        return tensors if count > 1 else ()

    def summed(i: int, gradient: Tensor, shape: Sequence[int], *others: Any) -> Tensor:
        return adjoints[i](gradient, shape, *others).sum_to_size(shape)

    summed_with_shortcuts, kernel = with_shortcuts(summed), with_shortcuts(kernel)

    def adjoint(*arguments: Any) -> Tensor:
        return (summed if torch.compiler.is_dynamo_compiling() else summed_with_shortcuts)(*arguments)

    def gradients(ctx: Any, tensors: Sequence[Tensor], gradient: Tensor | None) -> Sequence[Tensor | None]:
        results: list[Tensor | None] = [None] * (count + len(ctx.arguments))
        for i, shape in enumerate(ctx.shapes):
            if gradient is not None and ctx.needs_input_grad[i]:
                results[i] = adjoint(i, gradient, shape, *tensors[:i], *tensors[i + 1 :], *ctx.arguments)
        return results

    def tangent(ctx: Any, tensors: Sequence[Tensor], tangents: Sequence[Tensor | None]) -> Tensor:
        first, *rest = (
            operator(*tensors[:i], direction, *tensors[i + 1 :], *ctx.arguments)
            for i, direction in enumerate(tangents[:count])
            if direction is not None
        )
        return sum(rest, first)

    def batched(run: Operator, info: object, batch_dims: Sequence[int | None], *inputs: Any) -> tuple[Tensor, int]:
        pairs = zip(inputs[:count], batch_dims, strict=False)
        return run(*(x[None] if dim is None else x.movedim(dim, 0) for x, dim in pairs), *inputs[count:]), 0

    def again(first: Tensor, *arguments: Any) -> Operator:
        shape, apply = first.shape, super(torch.autograd.Function, Texfft).apply
        rules = (lambda x: kernel(x, *arguments)), (lambda gradient: adjoint(0, gradient, shape, *arguments))
        return lambda x: apply(x, *rules)

    rules = remember, gradients, tangent, batched
    operator = define(schema, kernel, empty_result, *rules, again if count == 1 else None)
    return operator
