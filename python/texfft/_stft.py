"""The short-time Fourier transform and its inverse, with torch.stft's arguments."""

import math
import operator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from . import _core
from ._arguments import Twiddles, choice, twiddle_source
from ._arrays import as_array, library_of
from ._cache import CACHE
from ._core import View
from ._devices import Devices, require_one_device
from ._elements import PART, working_type
from ._frames import batch_view, signal_types
from ._fusion import fusion_of, shape_with_pairs, shape_without_pairs
from ._jobs import Launch
from ._libraries import Array, Library
from ._operands import beside, second_operand
from ._warnings import warn

PadMode = Literal["reflect", "constant", "replicate", "circular"]
_PAD_MODES = ["reflect", "constant", "replicate", "circular"]  # the C++ enumeration Centring, after `none`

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
        choice(pad_mode, _PAD_MODES, "pad_mode")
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
    if pad_mode in ("reflect", "circular") and framing.start + (pad_mode == "reflect") > shape[-1]:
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


@lru_cache(maxsize=64)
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


def _check_overlap(window: Array | None, framing: Framing, count: int, samples: int) -> None:
    """Waits for a window that is on a GPU, and so is left out of a capture."""
    if window is None:
        values = np.ones(framing.win_length)
    else:
        library = library_of(window)
        if library.capturing(window):
            return
        values = library.download(library.cast(window, working_type(window.dtype)))
    require_overlap(_least_overlap(values.tobytes(), values.dtype.name, framing, count, samples))


def _checked_window(window: Array | None, framing: Framing) -> Array | None:
    if window is not None:
        _, window = as_array(window)
        check_window(window.shape, working_type(window.dtype) in PART, framing)
    return window


def _window_view(library: Library, x: Array, window: Array | None, framing: Framing, name: str) -> View:
    """Of `n_fft` reals where `x` is."""
    if window is not None and framing.win_length == framing.n_fft:
        return second_operand(library, x, window, name, "window")
    values = 1 if window is None else beside(library, x, window, name, "window")
    whole = library.empty(x, (framing.n_fft,), name)
    if framing.win_length < framing.n_fft:
        library.assign(whole, 0)
    library.assign(whole[framing.margins[0] :][: framing.win_length], values)
    return library.view(whole)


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
    library, x = as_array(input)
    require_one_device(devices, library.gpu(x), "stft")
    shape = shape_without_pairs(x.shape, iq)
    check_signal(shape, framing, pad_mode)
    types = signal_types(library, x, fusion, power is None)
    source = batch_view(library, x, 1, types, fusion.iq)

    key = ("stft", source.layout, shape, framing, pad_mode, normalized, onesided, power, fusion, twiddles, types.real)
    job = CACHE.find(key)
    if job is None:
        centring = 1 + _PAD_MODES.index(pad_mode) if center else 0
        one_sided = is_one_sided(onesided, types.working in PART)
        factor = fusion.scale * (n_fft**-0.5 if normalized else 1)
        options = centring, one_sided, factor, float(power or 0), twiddle_source(twiddles)
        job = _core.stft(source, types.element, n_fft, framing.hop, *options)
        job.output_shape = shape_with_pairs(shape[:-1] + job.output_shape[1:], iq_out)
        CACHE.add(key, job)
    taper = _window_view(library, x, _checked_window(window, framing), framing, types.real)
    frames = Launch(job, library, x, source, types.result, None, None).run(False, taper)
    return frames.swapaxes(len(shape) - 1, len(shape))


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
    library, x = as_array(input)
    require_one_device(devices, library.gpu(x), "istft")
    if not iq and working_type(x.dtype) not in PART:
        raise TypeError(f"the input must be complex, or pairs with iq=True, but holds {x.dtype}")
    shape = shape_without_pairs(x.shape, iq)
    samples = istft_samples(framing, shape, onesided, length, return_complex)
    if framing.start + samples > framing.span(shape[-1]):
        warn(f"the frames end before length={length}, so the signal is padded with zeros", UserWarning)
    types = signal_types(library, x, fusion, bool(return_complex))
    source = batch_view(library, x, 2, types, fusion.iq)

    key = ("istft", source.layout, shape, framing, normalized, samples, fusion, twiddles, types.result)
    job = CACHE.find(key)
    if job is None:
        factor = fusion.scale * (n_fft**0.5 if normalized else 1)
        options = samples, framing.center, factor, twiddle_source(twiddles)
        job = _core.istft(source, types.element, n_fft, framing.hop, *options)
        job.output_shape = shape_with_pairs((*shape[:-2], samples), iq_out)
        CACHE.add(key, job)
    window = _checked_window(window, framing)
    taper = _window_view(library, x, window, framing, types.real)
    _check_overlap(window, framing, shape[-1], samples)
    return Launch(job, library, x, source, types.result, None, None).run(False, taper)
