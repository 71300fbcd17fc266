"""The long convolution of sequence models."""

from torch import Tensor

from .._arguments import Twiddles
from .._geometry import Convolution
from ._borders import padded
from ._convolution import convolve
from ._types import checked, result_type, working_type


def _shaped(x: Tensor, name: str, shape: tuple[int, ...]) -> Tensor:
    x = checked(x, name)
    if x.shape != shape:
        raise ValueError(f"{name} has shape {tuple(x.shape)}, but must have {tuple(shape)}")
    return x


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
    terms = {"pre_gate": (pre_gate, u.shape), "post_gate": (post_gate, u.shape), "skip": (skip, k.shape[:1])}
    tensors = [u, k, *(_shaped(x, name, shape) for name, (x, shape) in terms.items() if x is not None)]
    working = working_type(*tensors)

    k = k[:, : u.shape[2]]
    if skip is not None:  # as part of the first tap, it costs no trip through memory
        k = k.to(working) + padded(skip[:, None], -1, 0, k.shape[1] - 1)
    if pre_gate is not None:
        u = u.to(working) * pre_gate
    result = convolve(Convolution("same", (2,), "zero", (0,), False, twiddles), u, k[None])
    return (result if post_gate is None else result * post_gate).to(result_type(*tensors))
