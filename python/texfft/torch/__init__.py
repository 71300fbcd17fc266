"""Transforms and convolutions as PyTorch operators, for autograd, torch.func and torch.compile."""

import torch as _torch

if _torch.__version__ < (2, 6):
    raise ImportError(f"texfft.torch needs PyTorch 2.6 or later, but this is {_torch.__version__}")

from torch.fft import fftfreq, fftshift, ifftshift, rfftfreq  # which compute no transform

from ._causal import causal_conv
from ._convolution import fftconvolve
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
    rfft,
    rfft2,
    rfftn,
)
from ._stft import istft, stft
from ._trigonometric import dct, dctn, dst, dstn, idct, idctn, idst, idstn

__all__ = [
    "causal_conv",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftshift",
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
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "istft",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "stft",
]
