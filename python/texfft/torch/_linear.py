"""The derivatives and the batching of operators that are linear in each of their tensors."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

Operator = Callable[..., Any]


def register(
    operator: Any,
    remember: Operator,
    gradients: Operator,
    tangent: Operator,
    batched: Operator,
    gives_list: bool = False,
) -> Operator:
    """Returns the function through which to call `operator`.

    The rules are `remember(ctx, inputs, output)`, `gradients(ctx, gradient)`, `tangent(ctx, tangents)` and
    `batched(run, info, batch_dims, *inputs)`. Where the operator gives a list, `gradient` has an entry for each result.

    `torch.library` gives an operator reverse mode alone, so an `autograd.Function` goes around it. Compiling leaves
    the bare operator, which would drop a tangent, so in forward mode the call stays out of the graph.
    """

    class Function(torch.autograd.Function):
        @staticmethod
        def forward(*inputs: Any) -> Any:
            return tuple(operator(*inputs)) if gives_list else operator(*inputs)

        @staticmethod
        def setup_context(ctx: Any, inputs: Sequence[Any], output: Any) -> None:
            ctx.set_materialize_grads(False)
            remember(ctx, inputs, output)

        @staticmethod
        def backward(ctx: Any, *of_results: Tensor | None) -> Any:
            return gradients(ctx, of_results if gives_list else of_results[0])

        @staticmethod
        def jvp(ctx: Any, *tangents: Tensor | None) -> Any:
            return tangent(ctx, tangents)

        @staticmethod
        def vmap(*arguments: Any) -> Any:
            return batched(call, *arguments)

    def apply(*inputs: Any) -> Any:
        return Function.apply(*inputs)

    traced, untraced = torch.compiler.allow_in_graph(apply), torch.compiler.disable(Function.apply)

    def call(*inputs: Any) -> Any:
        return traced(*inputs) if forward_ad._current_level < 0 else untraced(*inputs)

    operator.register_autograd(gradients, setup_context=remember)
    operator.register_vmap(partial(batched, operator))
    return call


def register_linear(operator: Any, *adjoints: Operator) -> Operator:
    """As `register`, for an operator of one result.

    The operator takes one tensor for each adjoint, and then its other arguments. Its tensors have one rank, and it
    counts axes from the last. An adjoint takes the result's gradient, the shape of its own tensor, the other tensors
    and the other arguments, and gives its tensor's gradient before that is summed over broadcast axes.
    """
    count = len(adjoints)

    def remember(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        tensors, ctx.arguments = inputs[:count], inputs[count:]
        ctx.shapes = [tensor.shape for tensor in tensors]
        if count > 1:
            ctx.save_for_backward(*tensors)
            ctx.save_for_forward(*tensors)

    def gradients(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        results: list[Tensor | None] = [None] * (count + len(ctx.arguments))
        tensors = ctx.saved_tensors
        for i, shape in enumerate(ctx.shapes):
            if gradient is not None and ctx.needs_input_grad[i]:
                others = (*tensors[:i], *tensors[i + 1 :])
                results[i] = adjoints[i](gradient, shape, *others, *ctx.arguments).sum_to_size(shape)
        return tuple(results)

    def tangent(ctx: Any, tangents: Sequence[Tensor | None]) -> Tensor:
        tensors = ctx.saved_tensors
        first, *rest = (
            call(*tensors[:i], direction, *tensors[i + 1 :], *ctx.arguments)
            for i, direction in enumerate(tangents[:count])
            if direction is not None
        )
        return sum(rest, first)

    def batched(run: Operator, info: object, batch_dims: Sequence[int | None], *inputs: Any) -> tuple[Tensor, int]:
        pairs = zip(inputs[:count], batch_dims, strict=False)
        return run(*(x[None] if dim is None else x.movedim(dim, 0) for x, dim in pairs), *inputs[count:]), 0

    call = register(operator, remember, gradients, tangent, batched)
    return call
