"""A log-mel spectrogram of PyTorch tensors. One kernel pads, windows, transforms and squares."""

import math

import texfft
import torch
from torch import Tensor

RATE, N_FFT, HOP, BANDS = 16000, 400, 160, 80


def mel_filters() -> Tensor:
    """(bands, bins): triangles whose corners are evenly spaced on the mel scale."""
    corners = 700 * torch.linspace(0, math.log1p(RATE / 2 / 700), BANDS + 2).expm1()[:, None]
    hertz = torch.linspace(0, RATE / 2, N_FFT // 2 + 1)
    low, peak, high = corners[:-2], corners[1:-1], corners[2:]
    return torch.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak)).clamp(min=0)


def log_mel(clips: Tensor) -> Tensor:
    """From (..., samples) of int16, as a sound card gives them, to (..., bands, frames)."""
    window = torch.hann_window(N_FFT, device=clips.device)
    power = texfft.stft(clips, N_FFT, HOP, window=window, power=2, scale=1 / 32768)
    return (mel_filters().to(clips.device) @ power).clamp(min=1e-10).log10()


if __name__ == "__main__":
    seconds = torch.arange(RATE, device="cuda" if torch.cuda.is_available() else "cpu") / RATE
    rising = (20000 * torch.sin(2 * math.pi * 2000 * seconds**2)).short()
    print("the loudest band of every tenth frame:", log_mel(rising).argmax(0)[::10].tolist())
