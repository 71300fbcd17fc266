"""The operators behind `stft` and `istft`, and their adjoints.

An operator has reverse mode for its first tensor. A window's derivative, forward mode and torch.func go step by step.
"""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from .. import _stft as plain
from .._arguments import Twiddles
from .._framing import Framing, PadMode, check_signal, check_stft, check_window, framing_of, is_one_sided, istft_samples
from ._borders import folded, padded
from ._frames import BOUNDARIES, checked_overlap, divided, overlap_of, signal_of, spectra_of
from ._transform import counts_of_bins
from ._types import checked, complex_type, real_type, storable, working_type


def _framing(window: Tensor, hop: int, center: bool) -> Framing:
    return Framing(window.shape[-1], hop, window.shape[-1], center)


def _stft_type(x: Tensor, power: float | None) -> torch.dtype:
    return (complex_type if power is None else real_type)(working_type(x))


@torch.library.custom_op("texfft::stft", mutates_args=())
def _stft(
    x: Tensor,
    window: Tensor,
    hop: int,
    center: bool,
    pad_mode: str,
    one_sided: bool,
    scale: float,
    power: float | None,
    twiddles: str | None,
) -> Tensor:
    """Its result is (..., frames, bins)."""
    n_fft, dtype = window.shape[-1], _stft_type(x, power)
    keywords: dict[str, Any] = {"pad_mode": pad_mode, "onesided": one_sided, "power": power, "twiddles": twiddles}
    return plain.stft(x.detach(), n_fft, hop, n_fft, window.detach(), center, dtype=dtype, scale=scale, **keywords).mT


@_stft.register_fake
def _stft_result(
    x: Tensor,
    window: Tensor,
    hop: int,
    center: bool,
    pad_mode: str,
    one_sided: bool,
    scale: float,
    power: float | None,
    *_: object,
) -> Tensor:
    framing = _framing(window, hop, center)
    bins = framing.n_fft // 2 + 1 if one_sided else framing.n_fft
    return x.new_empty((*x.shape[:-1], framing.count(x.shape[-1]), bins), dtype=_stft_type(x, power))


@torch.library.custom_op("texfft::istft", mutates_args=())
def _istft(
    spectra: Tensor,
    window: Tensor,
    hop: int,
    center: bool,
    samples: int,
    is_complex: bool,
    scale: float,
    twiddles: str | None,
) -> Tensor:
    """`spectra` is (..., frames, bins), with the bins that are read."""
    n_fft = window.shape[-1]
    keywords: dict[str, Any] = {"length": samples, "return_complex": is_complex, "scale": scale, "twiddles": twiddles}
    return plain.istft(spectra.detach().mT, n_fft, hop, n_fft, window.detach(), center, **keywords)


@_istft.register_fake
def _istft_result(
    spectra: Tensor, window: Tensor, hop: int, center: bool, samples: int, is_complex: bool, *_: object
) -> Tensor:
    dtype = working_type(spectra)
    return spectra.new_empty((*spectra.shape[:-2], samples), dtype=dtype if is_complex else real_type(dtype))


def _remember(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    x, window, *ctx.arguments = inputs
    ctx.shape, ctx.was_complex = x.shape, x.is_complex()
    ctx.save_for_backward(window)


def _constant_window(ctx: Any) -> Tensor:
    if ctx.needs_input_grad[1]:
        raise NotImplementedError("this operator has no gradient for its window: call texfft.torch.stft or istft")
    return ctx.saved_tensors[0]


def _stft_adjoint(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    hop, center, pad_mode, one_sided, scale, power, twiddles = ctx.arguments
    if power is not None:
        raise NotImplementedError("this operator has no gradient with a power: call texfft.torch.stft")
    window = _constant_window(ctx)
    framing = _framing(window, hop, center)
    if one_sided:
        gradient = gradient / counts_of_bins(gradient, -1, framing.n_fft)
    result = signal_of(gradient, window * (scale * framing.n_fft), framing, not one_sided, twiddles)
    result = padded(result, -1, 0, ctx.shape[-1] + 2 * framing.start - result.shape[-1])
    if center:
        result = folded(result, -1, framing.start, framing.start, BOUNDARIES[pad_mode])
    return result if ctx.was_complex else torch.real(result), *[None] * 8


def _istft_adjoint(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    hop, center, samples, is_complex, scale, twiddles = ctx.arguments
    window, count = _constant_window(ctx), ctx.shape[-2]
    framing = _framing(window, hop, center)
    overlap = overlap_of(window, framing, count, samples)
    covered = divided(gradient[..., : overlap.shape[0]], overlap)
    covered = padded(covered, -1, framing.start, framing.span(count) - framing.start - overlap.shape[0])
    uncentred = _framing(window, hop, False)
    result = _spectra(covered, window, uncentred, "constant", not is_complex, scale / framing.n_fft, twiddles)
    return result if is_complex else result * counts_of_bins(result, -1, framing.n_fft), *[None] * 7


def _batched(operator: Any, info: object, dims: Sequence[int | None], x: Tensor, *rest: Any) -> tuple[Tensor, int]:
    if dims[1] is not None:
        raise NotImplementedError("this operator takes one window: call texfft.torch.stft or istft")
    return operator(x.movedim(dims[0], 0), *rest), 0


for _operator, _adjoint in ((_stft, _stft_adjoint), (_istft, _istft_adjoint)):
    _operator.register_autograd(_adjoint, setup_context=_remember)
    _operator.register_vmap(partial(_batched, _operator))


def _differentiated(x: Tensor) -> bool:
    """Or may be, where the tensor cannot tell."""
    transformed = forward_ad._current_level >= 0 or torch._C._are_functorch_transforms_active()
    return bool(transformed or (x.requires_grad and torch.is_grad_enabled()))


def _spectra(
    x: Tensor, window: Tensor, framing: Framing, pad_mode: str, one_sided: bool, scale: float, twiddles: str | None
) -> Tensor:
    if _differentiated(window):
        return spectra_of(x, window * scale, framing, pad_mode, one_sided, twiddles)
    return _stft(x, window, framing.hop, framing.center, pad_mode, one_sided, scale, None, twiddles)


def _whole_window(x: Tensor, window: Tensor | None, framing: Framing) -> Tensor:
    dtype = real_type(working_type(x))
    if window is None:
        window = torch.ones(framing.win_length, dtype=dtype, device=x.device)
    check_window(checked(window, "window").shape, window.is_complex(), framing)
    if window.device != x.device:
        raise ValueError(
            f"the input is on {x.device} and the window on {window.device}, but they must be on one device"
        )
    return padded(window.to(dtype), -1, *framing.margins)


def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: PadMode = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
    *,
    power: float | None = None,
    twiddles: Twiddles = None,
) -> Tensor:
    """torch.stft, for any leading axes and always complex. Half precision is computed and returned in single.

    power: gives reals, the magnitude of each bin to this power.
    """
    x, framing = storable(input, "input"), framing_of(n_fft, hop_length, win_length, center)
    check_stft(framing, pad_mode, return_complex, align_to_window, power)
    check_signal(x.shape, framing, pad_mode)
    window, one_sided = _whole_window(x, window, framing), is_one_sided(onesided, x.is_complex())
    scale, source = n_fft**-0.5 if normalized else 1.0, None if twiddles is None else os.fspath(twiddles)
    if power is not None and not _differentiated(x) and not _differentiated(window):
        return _stft(x, window, framing.hop, framing.center, pad_mode, one_sided, scale, float(power), source).mT
    spectra = _spectra(x, window, framing, pad_mode, one_sided, scale, source).mT
    if power is None:
        return spectra
    return spectra.real.square() + spectra.imag.square() if power == 2 else spectra.abs() ** power


def istft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
    *,
    twiddles: Twiddles = None,
) -> Tensor:
    """torch.istft, for any leading axes. Half precision is computed and returned in single."""
    x, framing = checked(input, "input"), framing_of(n_fft, hop_length, win_length, center)
    if not x.is_complex():
        raise TypeError(f"the input must be complex, but holds {input.dtype}")
    samples = istft_samples(framing, x.shape, onesided, length, return_complex)
    window, is_complex = _whole_window(x, window, framing), bool(return_complex)
    spectra = (x if is_complex else x[..., : n_fft // 2 + 1, :]).mT
    scale, source = n_fft**0.5 if normalized else 1.0, None if twiddles is None else os.fspath(twiddles)
    if not _differentiated(window):
        return _istft(spectra, window, framing.hop, framing.center, samples, is_complex, scale, source)
    overlap = checked_overlap(overlap_of(window, framing, x.shape[-1], samples))
    sums = signal_of(spectra, window * scale, framing, is_complex, source)[..., framing.start :][..., :samples]
    return padded(divided(sums, overlap), -1, 0, samples - overlap.shape[0])
