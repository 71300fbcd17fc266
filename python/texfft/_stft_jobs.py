"""The jobs of the short-time transform and its inverse. The arguments are those of `stft` and `istft`."""

from . import _core
from ._arguments import Twiddles, twiddle_source
from ._arrays import as_array
from ._cache import CACHE
from ._core import View
from ._devices import Devices, require_one_device
from ._elements import PART, working_type
from ._framing import (
    PAD_MODES,
    Framing,
    PadMode,
    check_overlap,
    check_signal,
    check_window,
    is_one_sided,
    istft_samples,
)
from ._fusion import Fusion, shape_with_pairs, shape_without_pairs
from ._jobs import Launch
from ._libraries import Array, Library
from ._operands import beside, second_operand
from ._signals import batch_view, signal_types
from ._warnings import warn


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


def run_stft(
    input: Array,
    window: Array | None,
    framing: Framing,
    pad_mode: PadMode,
    normalized: bool,
    onesided: bool | None,
    power: float | None,
    fusion: Fusion,
    twiddles: Twiddles,
    devices: Devices = None,
) -> Array:
    library, x = as_array(input)
    require_one_device(devices, library.gpu(x), "stft")
    shape = shape_without_pairs(x.shape, fusion.iq)
    check_signal(shape, framing, pad_mode)
    types = signal_types(library, x, fusion, power is None)
    source = batch_view(library, x, 1, types, fusion.iq)

    engine = twiddle_source(twiddles), library.threads(source.gpu)
    centring = 1 + PAD_MODES.index(pad_mode) if framing.center else 0
    one_sided = is_one_sided(onesided, types.working in PART)
    factor = fusion.scale * (framing.n_fft**-0.5 if normalized else 1)
    options = centring, one_sided, factor, float(power or 0), *engine

    key = ("stft", source.layout, shape, framing, options, fusion, types.real)
    job = CACHE.find(key)
    if job is None:
        job = _core.stft(source, types.element, framing.n_fft, framing.hop, *options)
        job.output_shape = shape_with_pairs(shape[:-1] + job.output_shape[1:], fusion.iq_out)
        CACHE.add(key, job)
    taper = _window_view(library, x, _checked_window(window, framing), framing, types.real)
    frames = Launch(job, library, x, source, types.result, None, None).run(False, taper)
    return frames.swapaxes(len(shape) - 1, len(shape))


def run_istft(
    input: Array,
    window: Array | None,
    framing: Framing,
    normalized: bool,
    onesided: bool | None,
    length: int | None,
    return_complex: bool,
    fusion: Fusion,
    twiddles: Twiddles,
    devices: Devices = None,
) -> Array:
    library, x = as_array(input)
    require_one_device(devices, library.gpu(x), "istft")
    if not fusion.iq and working_type(x.dtype) not in PART:
        raise TypeError(f"the input must be complex, or pairs with iq=True, but holds {x.dtype}")
    shape = shape_without_pairs(x.shape, fusion.iq)
    samples = istft_samples(framing, shape, onesided, length, return_complex)
    if framing.start + samples > framing.span(shape[-1]):
        warn(f"the frames end before length={length}, so the signal is padded with zeros", UserWarning)
    types = signal_types(library, x, fusion, bool(return_complex))
    source = batch_view(library, x, 2, types, fusion.iq)

    engine = twiddle_source(twiddles), library.threads(source.gpu)
    key = ("istft", source.layout, shape, framing, normalized, samples, fusion, engine, types.result)
    job = CACHE.find(key)
    if job is None:
        factor = fusion.scale * (framing.n_fft**0.5 if normalized else 1)
        options = samples, framing.center, factor, *engine
        job = _core.istft(source, types.element, framing.n_fft, framing.hop, *options)
        job.output_shape = shape_with_pairs((*shape[:-2], samples), fusion.iq_out)
        CACHE.add(key, job)
    window = _checked_window(window, framing)
    taper = _window_view(library, x, window, framing, types.real)
    signals = Launch(job, library, x, source, types.result, None, None).run(False, taper)
    check_overlap(window, framing, shape[-1], samples)  # last, so that the GPU does not idle while it waits
    return signals
