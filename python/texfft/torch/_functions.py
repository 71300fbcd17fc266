"""The transforms of torch.fft. They differ only in family and default axes."""

import os

from torch import Tensor

from .._arguments import Twiddles
from .._transform import Norm, axes_and_lengths
from ._calls import Function, Sizes, integer, listed, public
from ._transform import transform
from ._types import check_norm, complex_type, storable, working_type

_DOC = """torch.fft.{name}. Half precision is computed and returned in single.

twiddles: a twiddle source by name, or the path of a .cuh file.
"""


def _run(family: str, x: Tensor, s: Sizes, dim: Sizes, norm: Norm, twiddles: Twiddles) -> Tensor:
    x, given, dims = storable(x, "input"), listed(s), listed(dim)
    if family in ("fft", "ifft") and not dims and not given and (dims == () or given == () or x.ndim == 0):
        check_norm(norm)
        return x.to(complex_type(working_type(x)), copy=True)
    axes, lengths = axes_and_lengths(dims, given, x.shape)
    lengths = lengths or [x.shape[axis] for axis in axes]
    if family in ("irfft", "hfft") and (not given or given[-1] == -1):
        lengths[-1] = 2 * (lengths[-1] - 1)
    return transform(x, family, axes, lengths, norm, None if twiddles is None else os.fspath(twiddles))


def _forms(family: str) -> tuple[Function, ...]:
    def one(
        input: Tensor, n: int | None = None, dim: int = -1, norm: Norm = None, *, twiddles: Twiddles = None
    ) -> Tensor:
        if n is not None and integer(n) < 1:
            raise ValueError(f"invalid number of data points ({n}) specified")
        return _run(family, input, n, (dim,), norm, twiddles)

    def two(
        input: Tensor, s: Sizes = None, dim: Sizes = (-2, -1), norm: Norm = None, *, twiddles: Twiddles = None
    ) -> Tensor:
        return _run(family, input, s, dim, norm, twiddles)

    def many(
        input: Tensor, s: Sizes = None, dim: Sizes = None, norm: Norm = None, *, twiddles: Twiddles = None
    ) -> Tensor:
        return _run(family, input, s, dim, norm, twiddles)

    return public(one, family, _DOC), public(two, family + "2", _DOC), public(many, family + "n", _DOC)


fft, fft2, fftn = _forms("fft")
ifft, ifft2, ifftn = _forms("ifft")
rfft, rfft2, rfftn = _forms("rfft")
irfft, irfft2, irfftn = _forms("irfft")
hfft, hfft2, hfftn = _forms("hfft")
ihfft, ihfft2, ihfftn = _forms("ihfft")
