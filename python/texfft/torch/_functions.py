"""The transforms of torch.fft. They differ only in family and default axes."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from torch import Tensor

from .._arguments import Twiddles
from .._transform import Norm, axes_and_lengths
from ._transform import transform
from ._types import storable

Sizes = int | Sequence[int] | None
Function = TypeVar("Function", bound=Callable[..., Tensor])

_DOC = """torch.fft.{name}, without `out`. Half precision is computed and returned in single.

twiddles: a twiddle source by name, or the path of a .cuh file.
"""


def listed(values: Sizes) -> tuple[int, ...] | None:
    """Leaves the integers as they are, since reading a symbolic one would fix it in a compiled graph."""
    if values is None:
        return None
    return tuple(values) if isinstance(values, Sequence) else (values,)


def _run(family: str, x: Tensor, s: Sizes, dim: Sizes, norm: Norm, twiddles: Twiddles) -> Tensor:
    x, given = storable(x, "input"), listed(s)
    axes, lengths = axes_and_lengths(listed(dim), given, x.shape)
    lengths = lengths or [x.shape[axis] for axis in axes]
    if family in ("irfft", "hfft") and (not given or given[-1] == -1):
        lengths[-1] = 2 * (lengths[-1] - 1)
    return transform(x, family, axes, lengths, norm, None if twiddles is None else os.fspath(twiddles))


def named(function: Function, name: str, doc: str = _DOC) -> Function:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc.format(name=name)
    return function


def _forms(family: str) -> tuple[Callable[..., Tensor], ...]:
    def one(
        input: Tensor, n: int | None = None, dim: int = -1, norm: Norm = None, *, twiddles: Twiddles = None
    ) -> Tensor:
        if n is not None and n < 1:
            raise ValueError(f"invalid number of data points ({n}) specified")
        return _run(family, input, n, dim, norm, twiddles)

    def two(
        input: Tensor, s: Sizes = None, dim: Sizes = (-2, -1), norm: Norm = None, *, twiddles: Twiddles = None
    ) -> Tensor:
        return _run(family, input, s, dim, norm, twiddles)

    def many(
        input: Tensor, s: Sizes = None, dim: Sizes = None, norm: Norm = None, *, twiddles: Twiddles = None
    ) -> Tensor:
        return _run(family, input, s, dim, norm, twiddles)

    return named(one, family), named(two, family + "2"), named(many, family + "n")


fft, fft2, fftn = _forms("fft")
ifft, ifft2, ifftn = _forms("ifft")
rfft, rfft2, rfftn = _forms("rfft")
irfft, irfft2, irfftn = _forms("irfft")
hfft, hfft2, hfftn = _forms("hfft")
ihfft, ihfft2, ihfftn = _forms("ihfft")
