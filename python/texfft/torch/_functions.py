"""The transforms of torch.fft. They differ only in family and default axes."""

from torch import Tensor

from .._arguments import Twiddles
from .._requests.transform import Norm, names_no_axes, norm_number
from ._public import FAMILY_DOC, Function, Sizes, listed, one_length, public
from ._transform import transform
from ._types import complex_type, storable, working_type

__all__ = ["fft", "fft2", "fftn", "ifft", "ifft2", "ifftn", "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftn"]
__all__ += ["hfft", "hfft2", "hfftn", "ihfft", "ihfft2", "ihfftn"]

_DOC = "torch.fft.{name}. " + FAMILY_DOC


def _run(family: str, x: Tensor, s: Sizes, dim: Sizes, norm: Norm, twiddles: Twiddles) -> Tensor:
    x, lengths, dims = storable(x, "input"), listed(s), listed(dim)
    if family in ("fft", "ifft") and names_no_axes(dims, lengths, x.ndim):
        norm_number(norm)  # which checks it
        return x.to(complex_type(working_type(x)), copy=True)
    return transform(x, family, lengths, dims, norm, twiddles)


def _fourier(family: str) -> tuple[Function, ...]:
    def one(
        input: Tensor, n: int | None = None, dim: int = -1, norm: Norm = None, *, twiddles: Twiddles = None
    ) -> Tensor:
        return _run(family, input, one_length(n), (dim,), norm, twiddles)

    def two(
        input: Tensor, s: Sizes = None, dim: Sizes = (-2, -1), norm: Norm = None, *, twiddles: Twiddles = None
    ) -> Tensor:
        return _run(family, input, s, dim, norm, twiddles)

    def many(
        input: Tensor, s: Sizes = None, dim: Sizes = None, norm: Norm = None, *, twiddles: Twiddles = None
    ) -> Tensor:
        return _run(family, input, s, dim, norm, twiddles)

    return public(one, family, _DOC), public(two, family + "2", _DOC), public(many, family + "n", _DOC)


fft, fft2, fftn = _fourier("fft")
ifft, ifft2, ifftn = _fourier("ifft")
rfft, rfft2, rfftn = _fourier("rfft")
irfft, irfft2, irfftn = _fourier("irfft")
hfft, hfft2, hfftn = _fourier("hfft")
ihfft, ihfft2, ihfftn = _fourier("ihfft")
