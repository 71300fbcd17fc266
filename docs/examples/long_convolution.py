"""Trains a gated long convolution to find two echoes, with texfft and with torch.fft, and prints the losses."""

from collections.abc import Callable

import texfft.torch
import torch
from torch import Tensor

BATCH, CHANNELS, LENGTH, STEPS = 16, 4, 256, 100
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def with_texfft(u: Tensor, k: Tensor, gate: Tensor, skip: Tensor) -> Tensor:
    return texfft.torch.causal_conv(u, k, post_gate=gate, skip=skip)


def with_torch_fft(u: Tensor, k: Tensor, gate: Tensor, skip: Tensor) -> Tensor:
    spectrum = torch.fft.rfft(u, 2 * LENGTH) * torch.fft.rfft(k, 2 * LENGTH)
    return gate * (torch.fft.irfft(spectrum)[..., :LENGTH] + skip[:, None] * u)


def delayed(u: Tensor, samples: int) -> Tensor:
    return torch.nn.functional.pad(u, (samples, -samples))


def train(convolve: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]) -> list[float]:
    torch.manual_seed(1)
    k = torch.nn.Parameter(torch.randn(CHANNELS, LENGTH, device=DEVICE) / LENGTH)
    skip = torch.nn.Parameter(torch.ones(CHANNELS, device=DEVICE))
    gating = torch.nn.Conv1d(CHANNELS, CHANNELS, 1, device=DEVICE)
    optimizer = torch.optim.Adam([k, skip, *gating.parameters()], lr=0.03)
    losses = []
    for _ in range(STEPS):
        u = torch.randn(BATCH, CHANNELS, LENGTH, device=DEVICE)
        echoes = delayed(u, 3) - delayed(u, 150) / 2
        loss = torch.nn.functional.mse_loss(convolve(u, k, gating(u).sigmoid(), skip), echoes)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


if __name__ == "__main__":
    ours, theirs = train(with_texfft), train(with_torch_fft)
    print("step  texfft    torch.fft")
    for step in range(0, STEPS, 10):
        print(f"{step:4}  {ours[step]:.6f}  {theirs[step]:.6f}")
