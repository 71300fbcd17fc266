"""The short-time transform and its inverse, step by step, for the derivatives that their operators lack.

Spectra have the axes (..., frames, bins), and a window has `n_fft` values.
"""

import torch
from torch import Tensor

from .._arrays.inputs import library_of
from .._requests.framing import Framing, require_overlap
from .._requests.geometry import Boundary
from ._borders import cut, extended, padded
from ._transform import transform

# By torch.stft's `pad_mode`.
BOUNDARIES: dict[str, Boundary] = {"reflect": "mirror", "constant": "zero", "replicate": "nearest", "circular": "wrap"}


def spectra_of(
    x: Tensor, window: Tensor, framing: Framing, pad_mode: str, one_sided: bool, twiddles: str | None
) -> Tensor:
    if framing.center:
        x = extended(x, -1, framing.start, framing.start, BOUNDARIES[pad_mode])
    frames = x.unfold(-1, framing.n_fft, framing.hop) * window
    return transform(frames, "rfft" if one_sided else "fft", (framing.n_fft,), (-1,), None, twiddles)


def overlap_added(frames: Tensor, framing: Framing) -> Tensor:
    """Frame t starts at sample t hop. This is the adjoint of `unfold`.

    Each frame is cut into k pieces of one hop. Laid out as k rows of frames + k pieces, and read back in rows that are
    one piece shorter, row i has moved i pieces to the right.
    """
    count, hop = frames.shape[-2], framing.hop
    k = -(-framing.n_fft // hop)
    rows = padded(cut(padded(frames, -1, 0, k * hop - framing.n_fft), -1, hop).transpose(-3, -2), -2, 0, k)
    shifted = rows.reshape(*rows.shape[:-3], k * (count + k) * hop).narrow(-1, 0, k * (count + k - 1) * hop)
    return cut(shifted, -1, (count + k - 1) * hop).sum(-2).narrow(-1, 0, framing.span(count))


def signal_of(spectra: Tensor, window: Tensor, framing: Framing, is_complex: bool, twiddles: str | None) -> Tensor:
    """The sum of the windowed frames, over all that they cover."""
    frames = transform(spectra, "ifft" if is_complex else "irfft", (framing.n_fft,), (-1,), None, twiddles)
    return overlap_added(frames * window, framing)


def overlap_of(window: Tensor, framing: Framing, count: int, samples: int) -> Tensor:
    """The sum of the squared windows, at each sample of the signal that the frames cover."""
    return overlap_added(window.square().expand(count, -1), framing)[framing.start :][:samples]


@torch.library.custom_op("texfft::require_overlap", mutates_args=())
def _zero_once_checked(overlap: Tensor) -> Tensor:
    """An operator, so that a compiled graph keeps the check."""
    if not library_of(overlap).capturing(overlap):
        require_overlap(float(overlap.abs().min()))
    return overlap.new_zeros(())


_zero_once_checked.register_fake(lambda overlap: overlap.new_empty(()))
_zero_once_checked.register_vmap(lambda _, __, overlap: (_zero_once_checked(overlap), None))


def checked_overlap(overlap: Tensor) -> Tensor:
    return overlap + _zero_once_checked(overlap.detach())


def divided(x: Tensor, overlap: Tensor) -> Tensor:
    """0 where the overlap is."""
    return x / torch.where(overlap != 0, overlap, torch.inf)
