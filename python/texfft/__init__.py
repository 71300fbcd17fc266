"""FFTs and convolutions for NumPy, CuPy and PyTorch arrays, with SciPy's arguments."""

# Under conda, NumPy loads the environment's libstdc++. _core would load the system's, which may be too old for PyTorch.
import numpy as _numpy  # noqa: F401

from . import _nvidia  # noqa: F401 (it loads NVRTC, which _core needs)

# isort: split
from . import _core
from ._benchmarks import bench, load_results
from ._cache import CacheInfo, cache_info, clear_cache, set_cache_limit
from ._convolution import Convolver, correlate, fftconvolve
from ._functions import (
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    next_fast_len,
    rfft,
    rfft2,
    rfftn,
)
from ._operator import spectral_operator
from ._plan import Plan
from ._scipy import scipy_backend
from ._stft import istft, stft
from ._streaming import StreamingConvolver
from ._trigonometric import dct, dctn, dst, dstn, idct, idctn, idst, idstn
from ._welch import welch

__version__: str = _core.version
gpu_count = _core.gpu_count

__all__ = [
    "CacheInfo",
    "Convolver",
    "Plan",
    "StreamingConvolver",
    "bench",
    "cache_info",
    "clear_cache",
    "correlate",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftconvolve",
    "fftn",
    "gpu_count",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "istft",
    "load_results",
    "next_fast_len",
    "rfft",
    "rfft2",
    "rfftn",
    "scipy_backend",
    "set_cache_limit",
    "spectral_operator",
    "stft",
    "welch",
]
