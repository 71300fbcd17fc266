"""The short-time Fourier transform and its inverse, with torch.stft's arguments."""

import operator
from typing import Any

from .._arrays.libraries import Array
from .._calls.cache import with_shortcuts
from .._calls.keywords import OF_FRAMES, keywords_of
from .._programs import own_rules
from .._programs.traced import Traced
from .._requests.frames import run_istft, run_stft
from .._requests.framing import PadMode, check_stft, framing_of
from .tracking import is_tracked, tracking

__all__ = ["istft", "stft"]


def _indices(*values: int | None) -> list[Any]:
    return [None if value is None else operator.index(value) for value in values]


@with_shortcuts
def stft(
    input: Array,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Array | None = None,
    center: bool = True,
    pad_mode: PadMode = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
    *,
    power: float | None = None,
    **keywords: Any,
) -> Array:
    """torch.stft for a NumPy, CuPy or PyTorch array of shape (..., samples). The result is (..., bins, frames).

    - power: gives reals, the magnitude of each bin to this power.
    - twiddles, devices, dtype, iq, iq_out, scale: as in `fft`.
    """
    n_fft, hop_length, win_length = _indices(n_fft, hop_length, win_length)
    framing, given = framing_of(n_fft, hop_length, win_length, center), keywords_of(keywords, OF_FRAMES)
    check_stft(framing, pad_mode, return_complex, align_to_window, power)
    if isinstance(input, Traced):
        return own_rules.stft(input, window, framing, pad_mode, normalized, onesided, power, keywords)
    if is_tracked(input, window):
        return tracking().frames("stft", input, window, framing, given, pad_mode, normalized, onesided, power=power)
    return run_stft(input, window, framing, pad_mode, normalized, onesided, power, given)


def istft(
    input: Array,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Array | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
    **keywords: Any,
) -> Array:
    """torch.istft for a NumPy, CuPy or PyTorch array of shape (..., bins, frames). The keywords are `fft`'s.

    It raises RuntimeError if the windows leave a sample out. To tell, it waits for a window that is on a GPU. A call
    that is captured in a CUDA graph cannot, and gives 0 at such a sample.
    """
    n_fft, hop_length, win_length, length = _indices(n_fft, hop_length, win_length, length)
    framing, given = framing_of(n_fft, hop_length, win_length, center), keywords_of(keywords, OF_FRAMES)
    if isinstance(input, Traced):
        return own_rules.istft(input, window, framing, normalized, onesided, length, return_complex, keywords)
    if is_tracked(input, window):
        return tracking().frames("istft", input, window, framing, given, normalized, onesided, length, return_complex)
    return run_istft(input, window, framing, normalized, onesided, length, return_complex, given)
