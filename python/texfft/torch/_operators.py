"""Defines operators as PyTorch defines its own: each rule is a kernel in the dispatcher, so a call needs no wrapper.

`torch.library.custom_op` gives reverse mode alone, and an `autograd.Function` around it is hidden from
`torch.jit.trace` and refused by `torch.func.functionalize`.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from .._arrays.libraries import PyTorch
from .._calls.keywords import Keywords, options_of

Operator = Callable[..., Any]

LIBRARY = torch.library.Library("texfft", "FRAGMENT")
_TENSORS = PyTorch()


@lru_cache
def kernel_keywords(twiddles: str | None, dtype: torch.dtype | None = None, scale: float = 1.0) -> Keywords:
    """With which an operator's kernel takes the road."""
    return Keywords(options_of(twiddles, dtype, scale=scale))


def define(
    schema: str,
    kernel: Operator,
    empty_result: Operator,
    remember: Operator,
    gradients: Operator,
    tangent: Operator,
    batched: Operator,
    again: Operator | None = None,
) -> Operator:
    """The rules are `remember(ctx, inputs)`, which returns the tensors to save, `gradients(ctx, saved, *of_results)`,
    `tangent(ctx, saved, tangents)` and `batched(operator, info, batch_dims, *inputs)`. An operator of one tensor may
    have `again(*inputs)`, which gives a function that does the same for another tensor like it."""
    name = LIBRARY.define(schema, tags=(torch.Tag.pt2_compliant_tag,))
    operator: Operator = getattr(torch.ops.texfft, name).default
    apply, differentiable = _differentiable(operator, remember, gradients, tangent)
    LIBRARY.impl(name, torch.compiler.disable(kernel), "CompositeExplicitAutograd")
    LIBRARY.impl(name, torch.compiler.disable(differentiable), "Autograd")
    torch.library.register_fake(operator, empty_result, lib=LIBRARY)
    torch.library.register_vmap(operator, partial(batched, operator), lib=LIBRARY)

    def call(*inputs: Any) -> Any:
        """The dispatcher has nothing to add for ordinary tensors."""
        if torch.compiler.is_dynamo_compiling():
            return operator(*inputs)
        views = [_TENSORS.borrow(x) for x in inputs if isinstance(x, Tensor)]
        if None in views:
            return operator(*inputs)
        if True in [view and view.needs_gradient for view in views]:
            result = apply(*inputs, kernel)
            if again is not None:
                result.grad_fn.again = again(*inputs)  # for a shortcut
            return result
        with torch._C._AutoDispatchBelowADInplaceOrView():  # so what the kernel returns is no view
            return kernel(*inputs)

    return call


def _differentiable(operator: Operator, remember: Operator, gradients: Operator, tangent: Operator) -> list[Operator]:
    """`apply(*inputs, compute)`, and the kernel for autograd, which torch.func calls for each level of differentiation.

    An `autograd.Function` turns differentiation off while it computes, which would hide the work from the outer levels.
    """

    class Texfft(torch.autograd.Function):
        @staticmethod
        def forward(ctx: Any, *arguments: Any) -> Any:
            *inputs, compute = arguments
            ctx.set_materialize_grads(False)
            if saved := remember(ctx, inputs):
                ctx.save_for_backward(*saved)
                ctx.save_for_forward(*saved)
            with torch._C._AutoDispatchBelowADInplaceOrView():  # so what the kernel returns is no view
                result = compute(*inputs)
            return result if isinstance(result, Tensor) else tuple(result)

        @staticmethod
        def backward(ctx: Any, *of_results: Tensor | None) -> Any:
            return *gradients(ctx, ctx.saved_tensors, *of_results), None

        @staticmethod
        def jvp(ctx: Any, *tangents: Tensor | None) -> Any:
            with forward_ad._set_fwd_grad_enabled(True):
                primals = [x if x is None else forward_ad.unpack_dual(x, level=0).primal for x in ctx.saved_tensors]
                return tangent(ctx, primals, tangents)

    apply_at_this_level = super(torch.autograd.Function, Texfft).apply

    def for_outer_levels(reverse: bool, forward: bool, *inputs: Any) -> Any:
        with torch.set_grad_enabled(reverse), forward_ad._set_fwd_grad_enabled(forward):
            return operator(*inputs)

    def kernel(*inputs: Any) -> Any:
        if not torch._C._are_functorch_transforms_active():
            return apply_at_this_level(*inputs, operator)
        compute = partial(for_outer_levels, torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled())
        with enable_single_level_autograd_function():
            return apply_at_this_level(*inputs, compute)

    return [apply_at_this_level, kernel]
