"""The short-time transform and its inverse, and what they share with Welch's estimate."""

import math
from dataclasses import dataclass
from typing import Any

from .. import _core
from .._arguments import Shape
from .._arrays.elements import PART, spectrum_type, working_type
from .._arrays.inputs import as_array
from .._arrays.libraries import Array, Library
from .._arrays.operands import beside, shape_without_pairs
from .._calls.keywords import Keywords, Options
from .._calls.request import Request, Site
from .._calls.road import Call, Operand, run
from .._calls.types import Types, types_of
from .._warnings import warn
from .framing import PAD_MODES, Framing, PadMode, check_signal, check_window, is_one_sided, istft_samples, overlap_check


def signal_types(library: Library, x: Array, options: Options, writes_complex: bool) -> Types:
    reads_complex = options.iq or working_type(x.dtype) in PART
    return types_of(library, x.dtype, options, reads_complex, writes_complex, spectrum_type(x.dtype))


@dataclass(slots=True, unsafe_hash=True)
class Framed(Request):
    """A job on a batch of signals, which the function `title` of `_core` makes."""

    title: str
    leading: Shape  # the axes that the batch stands for
    arguments: tuple[Any, ...]  # those between the result's type and `where`

    def make(self, site: Site) -> _core.Job:
        job: _core.Job = getattr(_core, self.title)(site.source, site.types.element, *self.arguments, site.where())
        job.output_shape = self.leading + job.output_shape
        return job

    def run(self, library: Library, x: Array, types: Types, keywords: Keywords, window: Operand | None) -> Array:
        """Several leading axes become one, which may take a copy."""
        if len(self.leading) > 1:
            shape = (math.prod(self.leading), *x.shape[len(self.leading) :])
            x = library.compute(lambda x: x.reshape(shape), x)
        return run(Call(self, library, x, types, keywords, window))


def _checked_window(window: Array | None, framing: Framing) -> Array | None:
    if window is not None:
        _, window = as_array(window)
        check_window(window.shape, working_type(window.dtype) in PART, framing)
    return window


def _whole_window(library: Library, x: Array, window: Array | None, framing: Framing, name: str) -> Operand:
    """Of `n_fft` reals."""
    if window is not None and framing.win_length == framing.n_fft:
        return Operand("the window", window, name)
    values = 1 if window is None else beside(library, x, window, name, "the window")
    whole = library.empty(x, (framing.n_fft,), name)
    if framing.win_length < framing.n_fft:
        library.assign(whole, 0)
    library.assign(whole[framing.margins[0] :][: framing.win_length], values)
    return Operand("the window", whole, name)


def run_stft(
    input: Array,
    window: Array | None,
    framing: Framing,
    pad_mode: PadMode,
    normalized: bool,
    onesided: bool | None,
    power: float | None,
    keywords: Keywords,
) -> Array:
    library, x = as_array(input)
    shape = shape_without_pairs(x.shape, keywords.options.iq)
    check_signal(shape, framing, pad_mode)
    types = signal_types(library, x, keywords.options, power is None)
    centring = 1 + PAD_MODES.index(pad_mode) if framing.center else 0
    one_sided = is_one_sided(onesided, types.working in PART)
    scale = keywords.options.scale * (framing.n_fft**-0.5 if normalized else 1)
    request = Framed("stft", shape[:-1], (framing.n_fft, framing.hop, centring, one_sided, scale, float(power or 0)))
    taper = _whole_window(library, x, _checked_window(window, framing), framing, types.real)
    return request.run(library, x, types, keywords, taper).swapaxes(len(shape) - 1, len(shape))


def run_istft(
    input: Array,
    window: Array | None,
    framing: Framing,
    normalized: bool,
    onesided: bool | None,
    length: int | None,
    return_complex: bool,
    keywords: Keywords,
) -> Array:
    library, x = as_array(input)
    if not keywords.options.iq and working_type(x.dtype) not in PART:
        raise TypeError(f"the input must be complex, or pairs with iq=True, but holds {x.dtype}")
    shape = shape_without_pairs(x.shape, keywords.options.iq)
    samples = istft_samples(framing, shape, onesided, length, return_complex)
    if framing.start + samples > framing.span(shape[-1]):
        warn(f"the frames end before length={length}, so the signal is padded with zeros", UserWarning)
    types = signal_types(library, x, keywords.options, bool(return_complex))
    scale = keywords.options.scale * (framing.n_fft**0.5 if normalized else 1)
    request = Framed("istft", shape[:-2], (framing.n_fft, framing.hop, samples, framing.center, scale))
    window = _checked_window(window, framing)
    check_overlap = overlap_check(window, framing, shape[-1], samples)
    signals = request.run(library, x, types, keywords, _whole_window(library, x, window, framing, types.real))
    check_overlap()  # last, so that the GPU does not idle while it waits
    return signals
