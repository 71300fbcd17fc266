"""The arguments of torch.stft and torch.istft, and their checks."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

import numpy as np

from .._arguments import choice
from .._arrays.elements import working_type
from .._arrays.inputs import library_of
from .._arrays.libraries import Array
from .._arrays.operands import view_as
from .._core import download_later

PadMode = Literal["reflect", "constant", "replicate", "circular"]
PAD_MODES = get_args(PadMode)  # the C++ enumeration Centring, after `none`

_LEAST_OVERLAP = 1e-11  # torch.istft's


@dataclass(frozen=True)
class Framing:
    """Not a named tuple, whose properties torch.compile cannot trace."""

    n_fft: int
    hop: int
    win_length: int
    center: bool

    @property
    def start(self) -> int:
        """Where the signal starts in the first frame."""
        return self.n_fft // 2 if self.center else 0

    @property
    def margins(self) -> tuple[int, int]:
        """The zeros before and after the window in a frame."""
        before = (self.n_fft - self.win_length) // 2
        return before, self.n_fft - self.win_length - before

    def count(self, samples: int) -> int:
        """Of the frames in a signal."""
        return 1 + (samples + 2 * self.start - self.n_fft) // self.hop

    def span(self, count: int) -> int:
        """The samples that so many frames cover."""
        return self.n_fft + self.hop * (count - 1)


def framing_of(n_fft: int, hop_length: int | None, win_length: int | None, center: bool) -> Framing:
    hop, width = n_fft // 4 if hop_length is None else hop_length, n_fft if win_length is None else win_length
    if n_fft < 1 or hop < 1:
        raise ValueError(f"n_fft and hop_length must be 1 or more, but are {n_fft} and {hop}")
    if not 1 <= width <= n_fft:
        raise ValueError(f"win_length is {width}, but must be from 1 to n_fft, which is {n_fft}")
    return Framing(n_fft, hop, width, bool(center))


def check_window(shape: tuple[int, ...], is_complex: bool, framing: Framing) -> None:
    if tuple(shape) != (framing.win_length,):
        raise ValueError(f"the window has shape {tuple(shape)}, but win_length is {framing.win_length}")
    if is_complex:
        raise NotImplementedError("the window must be real")


def check_stft(
    framing: Framing, pad_mode: PadMode, return_complex: bool | None, align_to_window: bool | None, power: float | None
) -> None:
    if framing.center:
        choice(pad_mode, PAD_MODES, "pad_mode")
    if return_complex is not None and not return_complex:
        raise NotImplementedError("stft gives complex numbers, so return_complex cannot be False")
    if align_to_window is not None and framing.center:
        raise ValueError("align_to_window can be given only with center=False")
    if align_to_window and framing.win_length < framing.n_fft:
        raise NotImplementedError("align_to_window is not supported: pad the signal by (n_fft - win_length) // 2")
    if power is not None and not 0 < power < math.inf:
        raise ValueError(f"power is {power}, but must be above 0, or None for a complex result")


def check_signal(shape: tuple[int, ...], framing: Framing, pad_mode: PadMode) -> None:
    if len(shape) == 0 or shape[-1] == 0:
        raise ValueError(f"the input must be (..., samples) with a sample or more, but has shape {tuple(shape)}")
    if shape[-1] + 2 * framing.start < framing.n_fft:
        raise ValueError(f"n_fft is {framing.n_fft}, but the signal has only {shape[-1]} samples")
    if pad_mode in ("reflect", "circular") and framing.start + (1 if pad_mode == "reflect" else 0) > shape[-1]:
        raise ValueError(f"a signal of {shape[-1]} samples is too short for {framing.start} of {pad_mode} padding")


def is_one_sided(onesided: bool | None, is_complex: bool) -> bool:
    if onesided and is_complex:
        raise ValueError("onesided is True, but the signal is complex")
    return not is_complex if onesided is None else bool(onesided)


def istft_samples(
    framing: Framing, shape: tuple[int, ...], onesided: bool | None, length: int | None, return_complex: bool
) -> int:
    """Checks the arguments for spectra of `shape`, and gives the length of a signal."""
    if len(shape) < 2 or shape[-1] == 0:
        raise ValueError(f"the input must be (..., bins, frames) with a frame or more, but has shape {tuple(shape)}")
    if framing.hop > framing.win_length:
        raise ValueError(f"hop_length is {framing.hop}, but must not exceed win_length, which is {framing.win_length}")
    one_sided = shape[-2] != framing.n_fft if onesided is None else onesided
    if shape[-2] != (bins := framing.n_fft // 2 + 1 if one_sided else framing.n_fft):
        raise ValueError(
            f"the input has {shape[-2]} bins, but n_fft={framing.n_fft} and onesided={one_sided} give {bins}"
        )
    if one_sided and return_complex:
        raise ValueError("return_complex needs all n_fft bins, but the input is one-sided")
    samples = framing.span(shape[-1]) - 2 * framing.start if length is None else length
    if samples < 1:
        raise ValueError(f"the signal would have {samples} samples")
    return samples


@lru_cache(maxsize=8)  # each entry keeps a window
def _least_overlap(window: bytes, name: str, framing: Framing, count: int, samples: int) -> float:
    """The least sum of squared windows at a sample. Between its ends that sum repeats, so few frames stand for all."""
    squares = np.pad(np.frombuffer(window, name).astype(float) ** 2, framing.margins)
    kept = min(count, 2 * -(-framing.n_fft // framing.hop) + 1)
    sums = np.zeros(framing.span(kept))
    for frame in range(kept):
        sums[frame * framing.hop :][: framing.n_fft] += squares
    end = framing.start + samples
    end = max(end - (count - kept) * framing.hop, min(end, kept * framing.hop))
    return float(sums[framing.start : end].min(initial=math.inf))


def require_overlap(least: float) -> None:
    if least < _LEAST_OVERLAP:
        raise RuntimeError(
            f"the window overlap add min is {least:.3g}, so the windows leave a sample out: "
            "use a shorter hop_length, center=True, or a window with no zeros"
        )


def overlap_check(window: Array | None, framing: Framing, count: int, samples: int) -> Callable[[], None]:
    """The check, to be called once the kernels are enqueued. It waits for a window on a GPU, so a capture has none."""
    window = np.ones(framing.win_length) if window is None else window
    library, name = library_of(window), working_type(window.dtype)
    if library.capturing(window):
        return lambda: None
    if (gpu := library.gpu(window)) < 0:
        values = library.download(library.cast(window, name)).tobytes
    else:
        values = download_later(view_as(library, window, name), library.stream(gpu))
    return lambda: require_overlap(_least_overlap(values(), name, framing, count, samples))
