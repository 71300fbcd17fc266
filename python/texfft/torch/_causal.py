"""The long convolution of sequence models."""

from torch import Tensor

from .._arguments import Twiddles, path_of
from .._requests.geometry import Convolution
from ._borders import padded
from ._causal_operator import DY, gradients
from ._convolution import convolve
from ._public import public
from ._types import check_device, checked, result_type, working_type


def _term(u: Tensor, x: Tensor | None, name: str, shape: tuple[int, ...]) -> Tensor | None:
    if x is None:
        return None
    x = checked(x, name)
    if x.shape != shape:
        raise ValueError(f"{name} has shape {tuple(x.shape)}, but must have {tuple(shape)}")
    check_device("u", u, name, x)
    return x


def _of_complex(
    u: Tensor, k: Tensor, pre_gate: Tensor | None, post_gate: Tensor | None, skip: Tensor | None, twiddles: Twiddles
) -> Tensor:
    """`u` is of the working type. The fused kernels take real tensors alone."""
    if skip is not None:
        k = k.to(u.dtype) + padded(skip[:, None], -1, 0, k.shape[1] - 1)
    if pre_gate is not None:
        u = u * pre_gate
    result = convolve(Convolution("same", (2,), "zero", (0,)), u, k[None], twiddles)
    return result if post_gate is None else result * post_gate


@public
def causal_conv(
    u: Tensor,
    k: Tensor,
    *,
    pre_gate: Tensor | None = None,
    post_gate: Tensor | None = None,
    skip: Tensor | None = None,
    twiddles: Twiddles = None,
) -> Tensor:
    """Convolves each channel with its own filter, so that no output depends on a later input:

        v = pre_gate * u
        out[b, c, t] = post_gate[b, c, t] * (skip[c] * v[b, c, t] + sum over j <= t of k[c, j] * v[b, c, t - j])

    `u` and the gates are (batch, channels, length), `k` is (channels, taps) and `skip` is (channels,).
    Half precision is computed in single, and the result rounded once.
    """
    u, k = checked(u, "u"), checked(k, "k")
    if u.ndim != 3 or k.ndim != 2 or k.shape[0] != u.shape[1]:
        raise ValueError(
            f"u must be (batch, channels, length) and k (channels, taps), not {tuple(u.shape)} and {tuple(k.shape)}"
        )
    if u.shape[2] == 0 or k.shape[1] == 0:
        raise ValueError(f"an empty axis cannot be convolved: u is {tuple(u.shape)} and k {tuple(k.shape)}")
    if k.shape[1] > u.shape[2]:
        k = k[:, : u.shape[2]]
    check_device("u", u, "k", k)
    gates = _term(u, pre_gate, "pre_gate", u.shape), _term(u, post_gate, "post_gate", u.shape)
    terms = *gates, _term(u, skip, "skip", k.shape[:1])
    tensors = [x for x in (u, k, *terms) if x is not None]
    dtype = result_type(*tensors)
    if dtype.is_complex:
        return _of_complex(u.to(working_type(*tensors)), k, *terms, twiddles).to(dtype)
    return gradients(None, u, k, *terms, [DY], dtype, path_of(twiddles))[0]
