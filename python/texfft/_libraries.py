"""What texfft needs of NumPy, CuPy and PyTorch."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from math import gcd
from typing import Any

import numpy as np

from . import _core
from ._core import View, current_gpu
from ._elements import COMPLEX, name_of

Array = Any

_DTYPES = {name: np.dtype(name) for name in COMPLEX}
TRACKED = "the tensor requires a gradient, has a tangent or is under torch.func"
_UNTRACKED_CALL = (
    f"{TRACKED}, which this call cannot follow: use the functions of texfft.torch, or pass tensor.detach()"
)


class Library:
    """NumPy, and the model for the others.

    A CUDA graph replays addresses, and CuPy hands what a captured call frees to the next array. So every array that a
    captured call reads or writes is given to the graph: by `compute` and `assign` here, and by `Launch.run`.
    """

    def adopt(self, x: Array) -> Array:
        """`x` if DLPack can describe it and its elements are aligned, or else a copy."""
        whole = x.flags.c_contiguous or not any(stride % x.itemsize for stride in x.strides)
        return x if whole and x.flags.aligned and x.dtype.isnative else x.astype(x.dtype.newbyteorder("="))

    def tracks(self, x: Array) -> bool:
        """Whether a result that is computed from `x` must carry a derivative, or the batch of a `torch.vmap`."""
        return False

    def gpu(self, x: Array) -> int:
        """-1 for host memory."""
        return -1

    def stream(self, gpu: int) -> int:
        """The caller's current stream on that GPU."""
        return 0

    def on(self, x: Array) -> AbstractContextManager[object]:
        """Lets the library compute with `x`."""
        return nullcontext()

    def keep(self, x: Array, *others: Array) -> None:
        """If the current stream is being captured, makes the arrays live as long as its graph."""
        if (gpu := self.gpu(x)) >= 0:
            _core.keep_for_graph(gpu, self.stream(gpu), (x, others))

    def refuse_capture(self, x: Array, reason: str) -> None:
        """Raises before CUDA does, which leaves the capture valid."""
        gpu = self.gpu(x)
        if _core.capturing(gpu, self.stream(gpu)):
            raise RuntimeError(f"this call cannot be captured in a CUDA graph: {reason}")

    def compute(self, operation: Callable[..., Array], *arrays: Array) -> Array:
        """`operation(*arrays)`, which must make no other array than its result."""
        with self.on(arrays[0]):
            result = operation(*arrays)
        self.keep(result, *arrays)
        return result

    def assign(self, out: Array, values: Any) -> None:
        with self.on(out):
            out[...] = values
        self.keep(out, values)

    def upload(self, x: Array, like: Array) -> Array:
        """A NumPy array, where `like` is."""
        return x

    def download(self, x: Array) -> Array:
        return x

    def cast(self, x: Array, name: str) -> Array:
        return x if name_of(x.dtype) == name else self.compute(lambda x: x.astype(name), x)

    def dense(self, x: Array) -> Array:
        return self.compute(lambda x: x.copy(order="C"), x)

    def flip(self, x: Array, axes: tuple[int, ...]) -> Array:
        return x[tuple(slice(None, None, -1 if axis in axes else 1) for axis in range(x.ndim))]

    def conjugate(self, x: Array, out: Array) -> Array:
        """Returns `out`, which may be `x`."""
        return np.conjugate(x, out=out)

    def empty(self, like: Array, shape: tuple[int, ...], name: str) -> Array:
        return np.empty(shape, name)

    def view(self, x: Array) -> View:
        return View(x)

    def address(self, x: Array) -> int:
        """Of an array from `empty`, which needs no view to describe it."""
        return View(x).address

    def claim(self, out: Array) -> None:
        """Called before texfft writes into an array of the caller's."""
        if not out.flags.writeable:
            raise ValueError("out is read-only")


class CuPy(Library):
    """`view` can give an array an address or strides that are not whole elements. DLPack rounds such strides down and
    CuPy's own kernels fault on them, so these arrays are copied byte by byte."""

    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]

    def adopt(self, x: Array) -> Array:
        if gcd(x.data.ptr, *x.strides) % x.itemsize == 0:
            return x
        return self.dense(x[..., None].view("uint8")).view(x.dtype)[..., 0]

    def gpu(self, x: Array) -> int:
        return int(x.data.device_id)

    def stream(self, gpu: int) -> int:
        return int(self.cupy.cuda.get_current_stream(gpu).ptr)

    def on(self, x: Array) -> AbstractContextManager[object]:
        device: AbstractContextManager[object] = x.device
        return device

    def assign(self, out: Array, values: Any) -> None:
        if gcd(out.data.ptr, *out.strides) % out.itemsize:
            out, values = (array[..., None].view("uint8") for array in (out, self.cast(values, name_of(out.dtype))))
        super().assign(out, values)

    def upload(self, x: Array, like: Array) -> Array:
        with like.device:
            return self.cupy.asarray(x)

    def download(self, x: Array) -> Array:
        return x.get()

    def conjugate(self, x: Array, out: Array) -> Array:
        return self.compute(lambda x: self.cupy.conjugate(x, out=out), x)

    def empty(self, like: Array, shape: tuple[int, ...], name: str) -> Array:
        if like.data.device_id == current_gpu():  # entering a device costs as much as the allocation
            return self.cupy.ndarray(shape, _DTYPES[name])
        with like.device:
            return self.cupy.ndarray(shape, _DTYPES[name])

    def view(self, x: Array) -> View:
        # texfft runs on CuPy's own stream, so there is nothing to order, which is what -1 says.
        return View(x.__dlpack__(stream=-1))

    def address(self, x: Array) -> int:
        return int(x.data.ptr)

    def claim(self, out: Array) -> None:
        pass


class PyTorch(Library):
    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        self.forward_ad = self.torch.autograd.forward_ad
        self.under_torch_func = self.torch._C._functorch.is_functorch_wrapped_tensor

    def tracks(self, x: Array) -> bool:
        if (x.requires_grad and self.torch.is_grad_enabled()) or self.under_torch_func(x):
            return True
        # `unpack_dual` looks at the level too, and then builds a tuple that every call would pay for.
        return self.forward_ad._current_level >= 0 and self.forward_ad.unpack_dual(x).tangent is not None

    def adopt(self, x: Array) -> Array:
        if self.tracks(x):
            raise ValueError(_UNTRACKED_CALL)
        if x.requires_grad:
            x = x.detach()
        if x.is_conj():
            x = self.compute(self.torch.resolve_conj, x)
        return self.compute(self.torch.resolve_neg, x) if x.is_neg() else x

    def gpu(self, x: Array) -> int:
        return int(x.get_device()) if x.is_cuda else -1

    def stream(self, gpu: int) -> int:
        # torch.cuda.current_stream(gpu).cuda_stream, without the microseconds that its object takes to build.
        return int(self.torch._C._cuda_getCurrentRawStream(gpu)) if gpu >= 0 else 0

    def upload(self, x: Array, like: Array) -> Array:
        return self.torch.from_numpy(x.copy()).to(like.device)

    def download(self, x: Array) -> Array:
        return x.cpu().numpy()

    def cast(self, x: Array, name: str) -> Array:
        dtype = getattr(self.torch, name)
        return x if x.dtype is dtype else self.compute(lambda x: x.to(dtype), x)

    def dense(self, x: Array) -> Array:
        return self.compute(self.torch.Tensor.contiguous, x)

    def flip(self, x: Array, axes: tuple[int, ...]) -> Array:
        return self.compute(lambda x: x.flip(axes), x)

    def conjugate(self, x: Array, out: Array) -> Array:
        return self.compute(lambda x: self.torch.conj_physical(x, out=out), x)

    def empty(self, like: Array, shape: tuple[int, ...], name: str) -> Array:
        return like.new_empty(shape, dtype=getattr(self.torch, name))

    def view(self, x: Array) -> View:
        # Tensor.__dlpack__ is slower, and refuses a tensor that is not on the current GPU.
        try:
            capsule = self.torch.utils.dlpack.to_dlpack(x)
        except (BufferError, RuntimeError) as error:
            raise TypeError(f"texfft needs a dense tensor in memory, not a {x.layout} one on {x.device}") from error
        return View(capsule)

    def address(self, x: Array) -> int:
        return int(x.data_ptr())

    def claim(self, out: Array) -> None:
        if self.tracks(out):
            raise ValueError(_UNTRACKED_CALL)
        self.torch.autograd.graph.increment_version(out)


NUMPY = Library()
