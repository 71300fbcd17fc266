"""cuDNN's causal convolutions of bfloat16 tensors, as rivals for perf/causal.py.

They are in libcudnn_ext.so.9 of cuDNN 9.26 or later, which loads without the rest of cuDNN.
"""

import ctypes
from collections.abc import Callable, Iterator

import torch
from torch import Tensor

FLOAT, BFLOAT16 = 0, 9  # of cudnnDataType_t
IDENTITY = 0  # of cudnnCausalConv1dActivation_t

# Takes u, k, and the output's gradient if the backward pass is to follow. Gives the output, and then the gradients.
Convolve = Callable[[Tensor, Tensor, Tensor | None], list[Tensor]]


def variants(length: int, taps: int) -> Iterator[str]:
    """The methods of `Cudnn` that take these powers of two."""
    if taps <= 256:
        yield "direct"
    if 128 <= taps <= 16384:
        yield "fft"
    if taps == length >= 4096:
        yield "long_fft"


class Cudnn:
    """Raises OSError if the library cannot be loaded, or has no FFT convolutions."""

    def __init__(self, path: str) -> None:
        self._library = ctypes.CDLL(path)
        if not hasattr(self._library, "cudnnFFTCausalConv1dForward"):
            raise OSError(f"{path} is older than cuDNN 9.26")

    def _call(self, name: str, *arguments: object) -> None:
        status = getattr(self._library, name)(
            *(ctypes.c_void_p(x.data_ptr()) if isinstance(x, Tensor) else x for x in arguments)
        )
        if status != 0:
            raise RuntimeError(f"{name} gave status {status}")

    def _enqueue(self, name: str, *arguments: object) -> None:
        self._call(name, ctypes.c_void_p(torch.cuda.current_stream().cuda_stream), *arguments)

    def direct(self, u: Tensor, k: Tensor, dy: Tensor | None) -> list[Tensor]:
        """Its filter, and that filter's gradient, have their taps reversed."""
        sizes = (*u.shape, k.shape[1], BFLOAT16)
        y, bias = torch.empty_like(u), k.new_zeros(len(k))
        self._enqueue("cudnnCausalConv1dForward", u, k, bias, y, *sizes, IDENTITY)
        if dy is None:
            return [y]
        du = torch.empty_like(u)
        dk, dbias = torch.zeros_like(k, dtype=torch.float), torch.zeros_like(bias, dtype=torch.float)
        self._enqueue("cudnnCausalConv1dBackward", u, k, bias, dy, du, dk, dbias, *sizes, FLOAT, IDENTITY)
        return [y, du, dk]

    def fft(self, u: Tensor, k: Tensor, dy: Tensor | None) -> list[Tensor]:
        sizes = (*u.shape, k.shape[1], BFLOAT16)
        y = torch.empty_like(u)
        self._enqueue("cudnnFFTCausalConv1dForward", u, k, y, *sizes)
        if dy is None:
            return [y]
        du, dk = torch.empty_like(u), torch.empty_like(k)
        self._enqueue("cudnnFFTCausalConv1dBackward", u, k, dy, du, dk, *sizes)
        return [y, du, dk]

    def long_fft(self, u: Tensor, k: Tensor, dy: Tensor | None) -> list[Tensor]:
        sizes = (*u.shape, k.shape[1], BFLOAT16)
        workspace, reserve = ctypes.c_size_t(), ctypes.c_size_t()
        self._call("cudnnLongFFTCausalConv1dGetBufferSizes", *sizes, ctypes.byref(workspace), ctypes.byref(reserve))
        buffers = [part for size in (workspace, reserve) for part in (u.new_empty(size.value, dtype=torch.uint8), size)]
        y = torch.empty_like(u)
        self._enqueue("cudnnLongFFTCausalConv1dForward", u, k, y, *sizes, *buffers)
        if dy is None:
            return [y]
        du, dk = torch.empty_like(u), torch.empty_like(k)
        self._enqueue("cudnnLongFFTCausalConv1dBackward", dy, du, dk, *sizes, *buffers)
        return [y, du, dk]


def loads(path: str) -> bool:
    """Says why, if it does not."""
    try:
        Cudnn(path)
    except OSError as error:
        print(f"cuDNN is left out: {error}", flush=True)
        return False
    return True
