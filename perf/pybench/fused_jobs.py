"""The jobs of suite "fused": texfft's call for each, and what a user of PyTorch or CuPy would write."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal

import cupy
import cupyx.scipy.fft
import cupyx.scipy.signal
import texfft
import torch
from torch import Tensor

from .cufft_callbacks import CallbackPlan, pointer
from .measure import ERROR_LIMIT, Call, Case, Label, case_of, noise

CLIPS, SAMPLES = 64, 480000
SEGMENT, SCIPY_SEGMENT = 4096, 256
GIB_OF_FLOATS = 1 << 28
# Rounding once to half precision leaves about 2e-4. cuFFT also computes in it.
HALF_LIMIT, CUFFT_HALF_LIMIT = 3e-4, 4e-3
CALLBACKS = ("cufft", "cuFFT with callbacks")


@dataclass(frozen=True)
class Job:
    """`case` is of the transforms within the job, and `reference` computes in double."""

    case: Case
    own: Call
    reference: Call
    rivals: dict[Label, Call]
    limit: float = ERROR_LIMIT
    rivals_limit: float = ERROR_LIMIT


def compiled(function: Callable[..., Tensor], *arguments: object) -> dict[Label, Call]:
    call = partial(torch.compile(function, dynamic=False, fullgraph=True), *arguments)
    return {("cufft", "PyTorch under torch.compile"): call}


@cache
def floats() -> Tensor:
    return noise(GIB_OF_FLOATS)


@cache
def halves() -> Tensor:
    return noise(GIB_OF_FLOATS, 2).half()


def squared(spectrum: Tensor) -> Tensor:
    """By its parts, since torch.compile generates no code for complex numbers."""
    parts = torch.view_as_real(spectrum)
    return parts[..., 0].square() + parts[..., 1].square()


def half(length: int) -> Job:
    pairs = halves().view(-1, length, 2)
    x = torch.view_as_complex(pairs)
    return Job(
        case_of("c2c", (length,), len(x)),
        lambda: texfft.fft(x, dtype=x.dtype),
        lambda: torch.fft.fft(torch.view_as_complex(pairs.double())),
        {("cufft", "torch.fft.fft"): lambda: torch.fft.fft(x)},
        HALF_LIMIT,
        CUFFT_HALF_LIMIT,
    )


def clips() -> Tensor:
    return floats()[: CLIPS * SAMPLES].view(CLIPS, SAMPLES)


def hann(length: int) -> Tensor:
    return torch.hann_window(length, device="cuda", dtype=torch.float64).float()


def torch_stft(x: Tensor, window: Tensor, hop: int, power: int | None) -> Tensor:
    spectra = torch.stft(x, len(window), hop, window=window, return_complex=True)
    return spectra if power is None else spectra.abs() ** power


def unfolded_stft(x: Tensor, window: Tensor, hop: int, power: int | None) -> Tensor:
    n = len(window)
    spectra = torch.fft.rfft(torch.nn.functional.pad(x, (n // 2, n // 2), "reflect").unfold(-1, n, hop) * window)
    return (spectra if power is None else squared(spectra)).mT


def callback_stft(x: Tensor, window: Tensor, hop: int, power: int | None) -> Call:
    """One callback pads, frames and windows, and for a power of 2 another squares."""
    n, frames = len(window), 1 + SAMPLES // hop
    load = f"""
        const unsigned frame = i / {n}, place = i % {n};
        const int at = abs(int(frame % {frames} * {hop} + place) - {n // 2}), sample = min(at, {2 * SAMPLES - 2} - at);
        const float* clip = {pointer(x, "float")} + frame / {frames} * {SAMPLES};
        return __ldg(clip + sample) * __ldg({pointer(window, "float")} + place);"""
    plan = CallbackPlan(n, CLIPS * frames, True, load)
    if power is None:
        return lambda: plan().view(CLIPS, frames, -1).mT
    powers = x.new_empty(CLIPS, frames, n // 2 + 1)
    plan.store = f"{pointer(powers, 'float')}[i] = z.x * z.x + z.y * z.y;"
    return lambda: (plan(), powers.mT)[1]


def stft(length: int, hop: int, power: int | None = None) -> Job:
    x, window = clips(), hann(length)
    return Job(
        case_of("r2c", (length,), CLIPS * (1 + SAMPLES // hop)),
        lambda: texfft.stft(x, length, hop, window=window, power=power),
        lambda: torch_stft(x.double(), window.double(), hop, power),
        {
            ("cufft", "torch.stft"): lambda: torch_stft(x, window, hop, power),
            CALLBACKS: callback_stft(x, window, hop, power),
        }
        | compiled(unfolded_stft, x, window, hop, power),
    )


def folded_istft(spectra: Tensor, window: Tensor, hop: int) -> Tensor:
    """`hop` divides the window's length. The inverse transform is unscaled, which spares PyTorch a pass."""
    n, count = len(window), spectra.shape[-1]

    def added(frames: Tensor) -> Tensor:
        pieces = frames.split(hop, -1)
        rows = sum(torch.nn.functional.pad(each, (0, 0, i, len(pieces) - 1 - i)) for i, each in enumerate(pieces))
        return torch.flatten(rows, -2)[..., n // 2 : -(n // 2)]

    frames = torch.fft.irfft(spectra.mT, n, norm="forward")
    return added(frames * (window / n)) / added(window.square().expand(count, n))


def istft(length: int, hop: int) -> Job:
    window = hann(length)
    spectra = torch_stft(clips(), window, hop, None)
    return Job(
        case_of("c2r", (length,), CLIPS * spectra.shape[-1]),
        lambda: texfft.istft(spectra, length, hop, window=window),
        lambda: torch.istft(spectra.to(torch.complex128), length, hop, window=window.double()),
        {("cufft", "torch.istft"): lambda: torch.istft(spectra, length, hop, window=window)}
        | compiled(folded_istft, spectra, window, hop),
    )


def torch_welch(pairs: Tensor, window: Tensor) -> Tensor:
    segments = pairs.unfold(0, SEGMENT, SEGMENT // 2).mT * window[:, None]
    return squared(torch.fft.fft(torch.view_as_complex(segments.contiguous()))).mean(0) / window.square().sum()


def callback_welch(pairs: Tensor, window: Tensor) -> Call:
    """One callback converts, frames and windows, another squares, and PyTorch sums."""
    count = 2 * len(pairs) // SEGMENT - 1
    powers, pair = window.new_empty(count, SEGMENT), "float2" if pairs.is_floating_point() else "short2"
    load = f"""
        const {pair} sample = __ldg({pointer(pairs, pair)} + i / {SEGMENT} * {SEGMENT // 2} + i % {SEGMENT});
        const float weight = __ldg({pointer(window, "float")} + i % {SEGMENT});
        return make_float2(sample.x * weight, sample.y * weight);"""
    scale = 1 / (count * float(window.double().square().sum()))
    store = f"{pointer(powers, 'float')}[i] = (z.x * z.x + z.y * z.y) * {scale:.9e}f;"
    plan = CallbackPlan(SEGMENT, count, False, load, store)
    return lambda: (plan(), powers.sum(0))[1]


def welch(samples: int, integers: bool) -> Job:
    pairs = floats()[: 2 * samples].view(samples, 2)
    pairs = (pairs * 4096).short() if integers else pairs
    x, window = pairs if integers else torch.view_as_complex(pairs), hann(SEGMENT)
    array = cupy.from_dlpack(pairs)
    arguments: dict[str, Any] = {"nperseg": SEGMENT, "detrend": False, "return_onesided": False}

    def with_cupy() -> Any:
        return cupyx.scipy.signal.welch(array.astype("float32", copy=False).view("complex64")[:, 0], **arguments)[1]

    return Job(
        case_of("c2c", (SEGMENT,), 2 * samples // SEGMENT - 1),
        lambda: texfft.welch(x, iq=integers, **arguments)[1],
        lambda: torch_welch(pairs.double(), torch.hann_window(SEGMENT, device="cuda", dtype=torch.float64)),
        {("cufft", "CuPy welch"): with_cupy, CALLBACKS: callback_welch(pairs, window)}
        | compiled(torch_welch, pairs, window),
    )


def torch_default_welch(x: Tensor, window: Tensor) -> Tensor:
    """Each segment loses its mean. Every bin but the first and the last also stands for its negative frequency."""
    n = len(window)
    segments = x.unfold(-1, n, n // 2)
    powers = squared(torch.fft.rfft((segments - segments.mean(-1, keepdim=True)) * window)).mean(-2)
    inner = torch.arange(n // 2 + 1, device=x.device) % (n // 2) != 0
    return torch.where(inner, 2 * powers, powers) / window.square().sum()


def default_welch(signals: int, samples: int) -> Job:
    x, n = floats()[: signals * samples].view(signals, samples), SCIPY_SEGMENT
    array = cupy.from_dlpack(x)
    return Job(
        case_of("r2c", (n,), signals * (2 * samples // n - 1)),
        lambda: texfft.welch(x)[1],
        lambda: torch_default_welch(x.double(), torch.hann_window(n, device="cuda", dtype=torch.float64)),
        {("cufft", "CuPy welch"): lambda: cupyx.scipy.signal.welch(array)[1]}
        | compiled(torch_default_welch, x, hann(n)),
    )


def operator(x: Tensor, multiplier: Tensor) -> Job:
    """Over as many of the last axes as the multiplier has. A rival's multiplier has the norm folded in."""
    axes, shape = tuple(range(x.ndim - multiplier.ndim, x.ndim)), x.shape[-multiplier.ndim :]
    scaled = multiplier / math.prod(shape)
    array, factors = cupy.from_dlpack(x), cupy.from_dlpack(scaled)
    op, names = ("c2c", ("fftn", "ifftn")) if x.is_complex() else ("r2c", ("rfftn", "irfftn"))
    forward, inverse = (partial(getattr(torch.fft, name), dim=axes) for name in names)
    cupy_forward, cupy_inverse = (partial(getattr(cupyx.scipy.fft, name), axes=axes) for name in names)

    def with_cupy() -> Any:
        spectrum = cupy_forward(array)
        spectrum *= factors
        return cupy_inverse(spectrum, norm="forward", overwrite_x=True)

    return Job(
        case_of(op, shape, x.numel() // math.prod(shape)),
        lambda: texfft.spectral_operator(x, multiplier, axes=axes),
        lambda: inverse(forward(x.to(torch.promote_types(x.dtype, torch.float64))) * multiplier),
        {
            ("cufft", "torch.fft"): lambda: inverse(forward(x).mul_(scaled), norm="forward"),
            ("cufft", "cupyx.scipy.fft"): with_cupy,
        },
    )


def poisson(side: int) -> Job:
    """The multiplier is random, so that an error in any bin counts."""
    multiplier = noise(side, side, side // 2 + 1)
    for plane in (multiplier[..., 0], multiplier[..., -1]):  # even, so that the product is the spectrum of reals
        plane += plane.flip(0, 1).roll((1, 1), (0, 1))
    return operator(floats()[: side**3].view(side, side, side), multiplier)


def planes(side: int) -> Job:
    x, multiplier = floats().view(-1, side, side, 2), noise(side, side, 2)
    return operator(torch.view_as_complex(x), torch.view_as_complex(multiplier))


def turns(length: int, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    angles = torch.arange(length, device="cuda", dtype=torch.float64) * (math.pi / (2 * length))
    return (2 * angles.cos()).to(dtype), (2 * angles.sin()).to(dtype)


def torch_dct(x: Tensor, tables: list[tuple[Tensor, Tensor]]) -> Tensor:
    """Makhoul's algorithm along each axis but the first: even samples, then odd ones backwards, a real FFT, a turn."""
    for cosines, sines in reversed(tables):
        k = torch.arange(n := x.shape[-1], device=x.device)
        bins = torch.view_as_real(torch.fft.rfft(x[..., torch.where(2 * k < n, 2 * k, 2 * (n - k) - 1)]))
        folded = torch.minimum(k, n - k)
        x = bins[..., 0][..., folded] * cosines + bins[..., 1][..., folded] * torch.where(2 * k <= n, sines, -sines)
        x = x.movedim(-1, 1)
    return x


def gibibyte_of(*shape: int) -> Tensor:
    """As many whole arrays as fit."""
    return floats()[: GIB_OF_FLOATS - GIB_OF_FLOATS % math.prod(shape)].view(-1, *shape)


def dct_by_matrices(x: Tensor, kind: int) -> Tensor:
    """Types III and IV from their definition, in double, along each axis but the first."""
    x = x.double()
    for _ in range(1, x.ndim):
        places = torch.arange(n := x.shape[-1], device=x.device, dtype=x.dtype)
        matrix = 2 * torch.cos(torch.outer(places + 0.5 if kind == 4 else places, places + 0.5) * (math.pi / n))
        if kind == 3:
            matrix[0] = 1
        x = (x @ matrix).movedim(-1, 1)
    return x


def dct(*shape: int, kind: int = 2) -> Job:
    """CuPy has no type IV."""
    x, axes = gibibyte_of(*shape), tuple(range(1, 1 + len(shape)))
    array = cupy.from_dlpack(x)
    case, own = case_of("r2c", shape, len(x)), partial(texfft.dctn, x, kind, axes=axes)
    rivals: dict[Label, Call] = {("cufft", "CuPy dctn"): lambda: cupyx.scipy.fft.dctn(array, kind, axes=axes)}
    if kind != 2:
        return Job(case, own, partial(dct_by_matrices, x, kind), rivals if kind == 3 else dct4_rivals(x))
    single, double = ([turns(length, dtype) for length in shape] for dtype in (torch.float32, torch.float64))
    if (points := math.prod(shape)) <= 64:
        units = torch.eye(points, device="cuda", dtype=torch.float64).view(points, *shape)
        matrix = torch_dct(units, double).reshape(points, points).float()
        rivals["direct", "PyTorch, one matrix product"] = lambda: (x.view(-1, points) @ matrix).view(x.shape)
    else:
        rivals |= compiled(torch_dct, x, single)
    return Job(case, own, lambda: torch_dct(x.double(), double), rivals)


def torch_dct4(x: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
    """Even samples and odd ones backwards make complex points; a turn, an FFT of half the length, the same turn."""

    def turned(re: Tensor, im: Tensor) -> tuple[Tensor, Tensor]:
        return re * cosines + im * sines, im * cosines - re * sines

    points = torch.view_as_complex(torch.stack(turned(x[..., ::2], x.flip(-1)[..., ::2]), -1))
    bins = torch.view_as_real(torch.fft.fft(points))
    re, im = turned(bins[..., 0], bins[..., 1])
    return torch.stack((2 * re, -2 * im.flip(-1)), -1).flatten(-2)


def dct4_rivals(x: Tensor) -> dict[Label, Call]:
    angles = (torch.arange(x.shape[-1] // 2, device=x.device, dtype=torch.float64) + 1 / 8) * (math.pi / x.shape[-1])
    return compiled(torch_dct4, x, angles.cos().float(), angles.sin().float())


def convolver(x: Tensor, taps: Tensor, mode: Literal["circular", "same"]) -> Job:
    """The rival has the filter's spectrum ready, at the least power of two that leaves the kept outputs unaliased."""
    axes, shape = tuple(range(-taps.ndim, 0)), x.shape[-taps.ndim :]
    first = 0 if mode == "circular" else len(taps) // 2
    lengths = [1 << (extent + first - 1).bit_length() for extent in shape]
    kept = (..., *(slice(first, first + extent) for extent in shape))
    names = ("fftn", "ifftn") if x.is_complex() else ("rfftn", "irfftn")
    forward, inverse = (partial(getattr(torch.fft, name), s=lengths, dim=axes) for name in names)
    wide = torch.promote_types(x.dtype, torch.float64)
    spectrum = forward(taps.to(wide), norm="forward")
    rounded = spectrum.to(torch.complex64)
    made = cache(partial(texfft.Convolver, x, taps, mode))
    op = "conv-complex" if x.is_complex() else "conv-real"
    return Job(
        case_of(op, shape, len(x)) | {"filter": list(taps.shape)},
        lambda: made()(x),
        lambda: inverse(forward(x.to(wide)).mul_(spectrum), norm="forward")[kept],
        {("cufft", "torch.fft"): lambda: inverse(forward(x).mul_(rounded), norm="forward")[kept]},
    )


def circular_rows(length: int) -> Job:
    x, taps = gibibyte_of(length, 2), noise(length, 2)
    return convolver(torch.view_as_complex(x), torch.view_as_complex(taps), "circular")


JOBS: dict[str, Callable[[], Job]] = {
    "half-2^12": partial(half, 1 << 12),
    "half-2^16": partial(half, 1 << 16),
    "half-2^20": partial(half, 1 << 20),
    "stft-400": partial(stft, 400, 160),
    "stft-1024": partial(stft, 1024, 256),
    "power-1024": partial(stft, 1024, 256, 2),
    "istft-1024": partial(istft, 1024, 256),
    "welch-4096": partial(welch, 1 << 26, False),
    "welch-int16": partial(welch, 1 << 25, True),
    "poisson-256": partial(poisson, 256),
    "poisson-192": partial(poisson, 192),
    "dct-1024": partial(dct, 1024),
    "dct-65536": partial(dct, 65536),
    "dct-8x8": partial(dct, 8, 8),
    "dct-512x512": partial(dct, 512, 512),
    "dct-256x256x256": partial(dct, 256, 256, 256),
    "dct2-1000": partial(dct, 1000),
    "dct2-1009": partial(dct, 1009),
    "dct2-127x127": partial(dct, 127, 127),
    "dct3-1024": partial(dct, 1024, kind=3),
    "dct3-512x512": partial(dct, 512, 512, kind=3),
    "dct4-1024": partial(dct, 1024, kind=4),
    **{f"operator-{side}x{side}": partial(planes, side) for side in (128, 256, 512)},
    "welch-defaults": partial(default_welch, 64, 1 << 21),
    "circular-4096": partial(circular_rows, 4096),
    "circular-1024x1024": lambda: convolver(gibibyte_of(1024, 1024), noise(1024, 1024), "circular"),
    "same-128x128x128": lambda: convolver(gibibyte_of(128, 128, 128)[:16], noise(255, 255, 255), "same"),
}
