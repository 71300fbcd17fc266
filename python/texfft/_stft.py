"""The short-time Fourier transform and its inverse, with torch.stft's arguments."""

import operator
from typing import Any

from ._arguments import Twiddles
from ._arrays import library_of
from ._devices import Devices
from ._framing import (
    PadMode,
    check_stft,
    framing_of,
)
from ._fusion import fusion_of
from ._libraries import Array
from ._stft_jobs import run_istft, run_stft


def _indices(*values: int | None) -> list[Any]:
    return [None if value is None else operator.index(value) for value in values]


def _tracks(x: Array, window: Array | None) -> bool:
    return library_of(x).tracks(x) or library_of(window).tracks(window)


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
    dtype: Any = None,
    iq: bool = False,
    iq_out: bool = False,
    scale: float = 1.0,
    twiddles: Twiddles = None,
    devices: Devices = None,
) -> Array:
    """torch.stft for a NumPy, CuPy or PyTorch array of shape (..., samples). The result is (..., bins, frames).

    power: gives reals, the magnitude of each bin to this power.

    The other keywords are `fft`'s.
    """
    n_fft, hop_length, win_length = _indices(n_fft, hop_length, win_length)
    framing, fusion = framing_of(n_fft, hop_length, win_length, center), fusion_of(dtype, iq, iq_out, scale)
    check_stft(framing, pad_mode, return_complex, align_to_window, power)
    if _tracks(input, window):
        from .torch._plain import tracked_frames

        arguments = center, pad_mode, normalized, onesided
        return tracked_frames(
            "stft", input, framing, window, arguments, fusion, devices, power=power, twiddles=twiddles
        )
    return run_stft(input, window, framing, pad_mode, bool(normalized), onesided, power, fusion, twiddles, devices)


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
    *,
    dtype: Any = None,
    iq: bool = False,
    iq_out: bool = False,
    scale: float = 1.0,
    twiddles: Twiddles = None,
    devices: Devices = None,
) -> Array:
    """torch.istft for a NumPy, CuPy or PyTorch array of shape (..., bins, frames). The keywords are `fft`'s.

    It raises RuntimeError if the windows leave a sample out. To tell, it waits for a window that is on a GPU. A call
    that is captured in a CUDA graph cannot, and gives 0 at such a sample.
    """
    n_fft, hop_length, win_length, length = _indices(n_fft, hop_length, win_length, length)
    framing, fusion = framing_of(n_fft, hop_length, win_length, center), fusion_of(dtype, iq, iq_out, scale)
    if _tracks(input, window):
        from .torch._plain import tracked_frames

        arguments = center, normalized, onesided, length, return_complex
        return tracked_frames("istft", input, framing, window, arguments, fusion, devices, twiddles=twiddles)
    return run_istft(
        input, window, framing, bool(normalized), onesided, length, return_complex, fusion, twiddles, devices
    )
