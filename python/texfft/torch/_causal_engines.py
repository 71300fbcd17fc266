"""What computes a causal convolution and its gradients: fused kernels on a GPU, and convolutions on the CPU."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .. import _core
from .._arguments import twiddle_source
from .._arrays.elements import FORMATS, name_of
from .._arrays.inputs import library_of
from .._calls.cache import CACHE
from .._calls.road import workspace_for
from .._requests.geometry import Convolution
from ._borders import padded
from ._convolution import convolve
from ._types import working_type


class Arrays(NamedTuple):
    """In the order of CausalArray in conv/device/causal_arguments.cuh. Results are dense, and are overwritten."""

    signal: Tensor
    filter: Tensor
    pre_gate: Tensor | None
    post_gate: Tensor | None
    skip: Tensor | None
    output: Tensor | None = None
    output_gradient: Tensor | None = None
    signal_gradient: Tensor | None = None
    filter_gradient: Tensor | None = None
    pre_gate_gradient: Tensor | None = None
    skip_gradient: Tensor | None = None


_RESULTS = [i for i, name in enumerate(Arrays._fields) if i >= 5 and name != "output_gradient"]


def compute(arrays: Arrays, twiddles: str | None) -> None:
    """Fills the results that `arrays` has: the output, or any of the gradients."""
    working = working_type(*(x for x in arrays if x is not None))
    as_they_are = (working, torch.float16, torch.bfloat16) if arrays.signal.is_cuda else (working,)
    used = Arrays(*(x if x is None else _as_rows(x, x.dtype if x.dtype in as_they_are else working) for x in arrays))
    if arrays.signal.is_cuda:
        _on_gpu(used, working == torch.float64, twiddles)
    else:
        _on_cpu(used, twiddles)
    for i in _RESULTS:
        if (result := arrays[i]) is not None and result is not used[i]:
            result.copy_(used[i])


def _as_rows(x: Tensor, dtype: torch.dtype) -> Tensor:
    """The kernels take any strides between rows, but none within them."""
    if x.dtype != dtype:
        x = x.to(dtype)
    return x if x.ndim == 1 or x.stride(-1) == 1 else x.contiguous()


def _place(x: Tensor) -> Sequence[int]:
    return (x.data_ptr(), *x.stride()[:2]) if x.ndim == 3 else (x.data_ptr(), 0, x.stride(0))


def _on_gpu(arrays: Arrays, is_double: bool, twiddles: str | None) -> None:
    shape, gpu = (*arrays.signal.shape, arrays.filter.shape[1]), arrays.signal.get_device()
    formats = tuple(None if x is None else FORMATS[name_of(x.dtype)] for x in arrays)
    arguments, library = (shape, is_double, formats, gpu, twiddle_source(twiddles)), library_of(arrays.signal)
    job = CACHE.find(arguments) or CACHE.add(arguments, _core.causal(*arguments))
    (_workspace, scratch), stream = workspace_for(job, library, arrays.signal), library.stream(gpu)
    _core.run_causal(job, [None if x is None else _place(x) for x in arrays], scratch, stream)
    _core.keep_for_graph(gpu, stream, job)


def _on_cpu(arrays: Arrays, twiddles: str | None) -> None:
    def valid(x: Tensor, taps: Tensor, before: int, after: int) -> Tensor:
        return convolve(Convolution("valid", (2,)), padded(x, -1, before, after), taps, twiddles)

    def gated(x: Tensor, gate: Tensor | None) -> Tensor:
        return x if gate is None else x * gate

    k, reach = arrays.filter[None], arrays.filter.shape[1] - 1
    if arrays.skip is not None:
        k = k + padded(arrays.skip[:, None], -1, 0, reach)
    if arrays.output is not None:
        arrays.output.copy_(gated(valid(gated(arrays.signal, arrays.pre_gate), k, reach, 0), arrays.post_gate))
        return
    gradient = gated(arrays.output_gradient, arrays.post_gate)
    if arrays.signal_gradient is not None or arrays.pre_gate_gradient is not None:
        of_product = valid(gradient, k.flip(2), 0, reach)
        for result, other in ((arrays.signal_gradient, arrays.pre_gate), (arrays.pre_gate_gradient, arrays.signal)):
            if result is not None:
                result.copy_(gated(of_product, other))
    if arrays.filter_gradient is not None or arrays.skip_gradient is not None:
        of_taps = valid(gradient, gated(arrays.signal, arrays.pre_gate).flip(2), 0, reach).sum(0)
        for result, values in ((arrays.filter_gradient, of_taps), (arrays.skip_gradient, of_taps[:, 0])):
            if result is not None:
                result.copy_(values)
