"""The derivatives and the batching of an operator that is linear in each of its tensors."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

Operator = Callable[..., Tensor]


def register_linear(operator: Any, *adjoints: Operator) -> Operator:
    """Returns the function through which to call `operator`.

    The operator takes one tensor for each adjoint, and then its other arguments. Its tensors have one rank, and it
    counts axes from the last. An adjoint takes the result's gradient, the shape of its own tensor, the other tensors
    and the other arguments, and gives its tensor's gradient before that is summed over broadcast axes.

    `torch.library` gives an operator reverse mode alone, so an `autograd.Function` goes around it. Compiling leaves
    the bare operator, which would drop a tangent, so in forward mode the call stays out of the graph.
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

    def batched(run: Operator, info: object, batch_dims: Sequence[int | None], *inputs: Any) -> tuple[Tensor, int]:
        pairs = zip(inputs[:count], batch_dims, strict=False)
        return run(*(x[None] if dim is None else x.movedim(dim, 0) for x, dim in pairs), *inputs[count:]), 0

    class Function(torch.autograd.Function):
        backward = staticmethod(gradients)

        @staticmethod
        def forward(*inputs: Any) -> Tensor:
            return operator(*inputs)

        @staticmethod
        def setup_context(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
            ctx.set_materialize_grads(False)
            remember(ctx, inputs, output)

        @staticmethod
        def jvp(ctx: Any, *tangents: Tensor | None) -> Tensor:
            tensors = ctx.saved_tensors
            first, *rest = (
                call(*tensors[:i], tangent, *tensors[i + 1 :], *ctx.arguments)
                for i, tangent in enumerate(tangents[:count])
                if tangent is not None
            )
            return sum(rest, first)

        @staticmethod
        def vmap(*arguments: Any) -> tuple[Tensor, int]:
            return batched(call, *arguments)

    def apply(*inputs: Any) -> Tensor:
        return Function.apply(*inputs)

    traced, untraced = torch.compiler.allow_in_graph(apply), torch.compiler.disable(Function.apply)

    def call(*inputs: Any) -> Tensor:
        return traced(*inputs) if forward_ad._current_level < 0 else untraced(*inputs)

    operator.register_autograd(gradients, setup_context=remember)
    operator.register_vmap(partial(batched, operator))
    return call
