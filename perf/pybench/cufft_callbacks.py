"""A forward cuFFT plan in single precision, with callbacks that NVRTC compiles and cuFFT links in. It needs CUDA 13."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

# cuFFT's constants.
R2C, C2C, FORWARD = 0x2A, 0x29, -1
LOAD_COMPLEX, LOAD_REAL, STORE_COMPLEX = 0, 2, 4


def pointer(tensor: Tensor, element: str) -> str:
    """A tensor's address, as a constant in source text."""
    return f"(({element}*){tensor.data_ptr()}ull)"


def _call(library: str, function: str, *arguments: object) -> None:
    if status := getattr(ctypes.CDLL(library), function)(*arguments):
        raise RuntimeError(f"{function} returned {status}")


def link_time_code(source: str) -> bytes:
    nvrtc, program, size = "libnvrtc.so.13", c_void_p(), c_size_t()
    major, minor = torch.cuda.get_device_capability()
    flags = [b"--relocatable-device-code=true", b"-dlto", f"--gpu-architecture=compute_{major}{minor}".encode()]
    _call(nvrtc, "nvrtcCreateProgram", byref(program), source.encode(), b"callback.cu", 0, None, None)
    _call(nvrtc, "nvrtcCompileProgram", program, len(flags), (c_char_p * len(flags))(*flags))
    _call(nvrtc, "nvrtcGetLTOIRSize", program, byref(size))
    code = ctypes.create_string_buffer(size.value)
    _call(nvrtc, "nvrtcGetLTOIR", program, code)
    _call(nvrtc, "nvrtcDestroyProgram", byref(program))
    return code.raw


def _cufft(function: str, *arguments: object) -> None:
    _call("libcufft.so.12", function, *arguments)


@dataclass
class CallbackPlan:
    """`load` and `store` are the bodies of the callbacks, which see the element's number `i` and the bin `z`.

    The plan is made at the first call, runs on the default stream, and lasts as long as the process.
    """

    length: int
    batch: int
    real: bool
    load: str
    store: str = ""

    def callbacks(self) -> list[tuple[bytes, int, str]]:
        """The name, cuFFT's type and the source of each. A name is a constant, since cuFFT keeps only its address."""
        head, tail = "void*, unsigned long long offset", "void*, void*) { const unsigned i = offset; "
        load = f"__device__ {'float' if self.real else 'float2'} load_point({head}, {tail}{self.load} }}"
        store = f"__device__ void store_bin({head}, float2 z, {tail}{self.store} }}"
        both = [(b"load_point", LOAD_REAL if self.real else LOAD_COMPLEX, load), (b"store_bin", STORE_COMPLEX, store)]
        return both if self.store else both[:1]

    @cached_property
    def _codes(self) -> list[bytes]:
        return [link_time_code(source) for _, _, source in self.callbacks()]

    @cached_property
    def _handle(self) -> c_int:
        handle, lengths = c_int(), (c_int * 1)(self.length)
        _cufft("cufftCreate", byref(handle))
        for (name, kind, _), code in zip(self.callbacks(), self._codes, strict=True):
            _cufft("cufftXtSetJITCallback", handle, name, code, c_size_t(len(code)), kind, self._no_data)
        dense, kind = (None, 1, 1), R2C if self.real else C2C
        _cufft("cufftMakePlanMany", handle, 1, lengths, *dense, *dense, kind, self.batch, byref(c_size_t()))
        return handle

    @cached_property
    def _no_data(self) -> object:
        return ctypes.pointer(c_void_p())

    @cached_property
    def spectra(self) -> Tensor:
        """The plan's output. With a store callback, a transform of several kernels may keep its own data here."""
        bins = self.length // 2 + 1 if self.real else self.length
        return torch.empty((self.batch, bins), dtype=torch.complex64, device="cuda")

    @cached_property
    def _unread(self) -> Tensor:
        return torch.empty(self.batch * self.length * (1 if self.real else 2), device="cuda")

    def __call__(self) -> Tensor:
        """Returns `spectra`."""
        _cufft(
            "cufftXtExec", self._handle, c_void_p(self._unread.data_ptr()), c_void_p(self.spectra.data_ptr()), FORWARD
        )
        return self.spectra
