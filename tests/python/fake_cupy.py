"""The little of CuPy that texfft and its tests use, on the emulator.

As in CuPy, the memory of a dead array goes to the next one that is made on the same stream, whatever a graph still
does with it.
"""

import copy
import ctypes
import operator
import threading
from collections import defaultdict
from ctypes import byref, c_int, c_size_t, c_void_p
from types import SimpleNamespace

import numpy as np
from texfft import _core

_runtime = ctypes.CDLL(_core.__file__)
_COPY_DEFAULT = 4
_NON_BLOCKING = 1
_DLPACK_CUDA = 2
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_RELAXED = 2
_GRAIN = 512
_streams = {}  # by thread and GPU
_host_functions = []  # a graph may call them at any time


def _call(name, *arguments):
    assert getattr(_runtime, name)(*arguments) == 0, name


def _allocate(function, size):
    """Bytes at a new address. Those of device memory are read only by work on a stream."""
    address = c_void_p()
    _call(function, byref(address), c_size_t(max(size, 1)))
    return np.frombuffer((ctypes.c_byte * max(size, 1)).from_address(address.value), np.uint8)


def _enqueue_copy(target, source):
    addresses = c_void_p(target.ctypes.data), c_void_p(source.ctypes.data)
    _call("cudaMemcpyAsync", *addresses, c_size_t(target.size), _COPY_DEFAULT, c_void_p(get_current_stream().ptr))


class MemoryPool:
    def __init__(self):
        self._free = defaultdict(list)  # by GPU and stream
        self._used = 0
        self._lock = threading.RLock()

    def free_bytes(self):
        return sum(block.size for blocks in self._free.values() for block in blocks)

    def used_bytes(self):
        return self._used

    def free_all_blocks(self):
        self._free.clear()

    def take(self, size):
        size, place = -(-max(size, 1) // _GRAIN) * _GRAIN, (_core.current_gpu(), get_current_stream().ptr)
        with self._lock:
            self._used += size
            blocks = self._free[place]
            found = next((i for i, block in enumerate(blocks) if block.size >= size), None)
            block = _allocate("cudaMalloc", size) if found is None else blocks.pop(found)
            if block.size > size:
                blocks.append(block[size:])
        return _Lease(self, place, block[:size])

    def give_back(self, place, block):
        with self._lock:
            self._used -= block.size
            self._free[place].append(block)


class _Lease:
    def __init__(self, pool, place, block):
        self.pool, self.place, self.block = pool, place, block

    def __del__(self):
        self.pool.give_back(self.place, self.block)


_pool = MemoryPool()


def get_default_memory_pool():
    return _pool


class Graph:
    def __init__(self, graph):
        self._executable = c_void_p()
        _call("cudaGraphInstantiate", byref(self._executable), graph, c_size_t(0))
        _call("cudaGraphDestroy", graph)

    def launch(self):
        _call("cudaGraphLaunch", self._executable, c_void_p(get_current_stream().ptr))

    def __del__(self):
        _call("cudaGraphExecDestroy", self._executable)


class Device:
    def __init__(self, number):
        self.id = number

    def __enter__(self):
        self._previous = _core.current_gpu()
        _call("cudaSetDevice", self.id)

    def __exit__(self, *_):
        _call("cudaSetDevice", self._previous)


class Stream:
    def __init__(self, non_blocking):
        handle = c_void_p()
        _call("cudaStreamCreateWithFlags", byref(handle), _NON_BLOCKING if non_blocking else 0)
        self.ptr = handle.value
        self._gpu = _core.current_gpu()

    def __enter__(self):
        self._previous = get_current_stream(self._gpu)
        _streams[threading.get_ident(), self._gpu] = self

    def __exit__(self, *_):
        _streams[threading.get_ident(), self._gpu] = self._previous

    def begin_capture(self, mode=_RELAXED):
        _call("cudaStreamBeginCapture", c_void_p(self.ptr), mode)

    def end_capture(self):
        graph = c_void_p()
        _call("cudaStreamEndCapture", c_void_p(self.ptr), byref(graph))
        return Graph(graph)

    def synchronize(self):
        _call("cudaStreamSynchronize", c_void_p(self.ptr))


def get_current_stream(device_id=-1):
    gpu = _core.current_gpu() if device_id == -1 else device_id
    return _streams.get((threading.get_ident(), gpu), SimpleNamespace(ptr=0))


def _capturing():
    return _core.capturing(_core.current_gpu(), get_current_stream().ptr)


def _raw(values):
    """What a kernel would be given: an address, which keeps no array alive. Like CuPy's, it must be aligned."""
    if not isinstance(values, ndarray):
        return values
    assert not any(offset % values.itemsize for offset in (values.data.ptr, *values.strides)), "misaligned address"
    return values._view


def _capture_kernel(function, out, *operands):
    """Only a capture uses a host function, since one needs the GIL while the emulator is locked."""
    target, sources = _raw(out), [_raw(operand) for operand in operands]

    def kernel(_):
        target[...] = function(*sources)

    _host_functions.append(ctypes.CFUNCTYPE(None, c_void_p)(kernel))
    _call("cudaLaunchHostFunc", c_void_p(get_current_stream().ptr), _host_functions[-1], None)


def _kernel(function):
    """A method that computes a new array."""

    def method(*operands):
        arrays = [operand for operand in operands if isinstance(operand, ndarray)]
        assert all(_raw(array) is not None and array._gpu == _core.current_gpu() for array in arrays)
        if not _capturing():
            return asarray(np.asarray(function(*(x.get() if isinstance(x, ndarray) else x for x in operands))))
        model = function(*(np.zeros(x.shape, x.dtype) if isinstance(x, ndarray) else x for x in operands))
        result = ndarray(model.shape, model.dtype)
        _capture_kernel(function, result, *operands)
        return result

    return method


class ndarray:
    def __init__(self, shape, dtype):
        self._lease = _pool.take(int(np.prod(shape)) * np.dtype(dtype).itemsize)
        self._memory = self._lease.block
        self._view = np.ndarray(shape, dtype, self._memory)
        self._gpu = _core.current_gpu()

    shape = property(lambda self: self._view.shape)
    ndim = property(lambda self: self._view.ndim)
    dtype = property(lambda self: self._view.dtype)
    strides = property(lambda self: self._view.strides)
    itemsize = property(lambda self: self._view.itemsize)
    nbytes = property(lambda self: self._view.nbytes)
    flags = property(lambda self: self._view.flags)
    data = property(lambda self: SimpleNamespace(ptr=self._view.ctypes.data, device_id=self._gpu))

    def _seen_as(self, view):
        other = copy.copy(self)
        other._view = view
        return other

    @property
    def device(self):
        return Device(self._gpu)

    @property
    def T(self):
        return self._seen_as(self._view.T)

    def __getitem__(self, index):
        return self._seen_as(self._view[index])

    def view(self, dtype):
        return self._seen_as(self._view.view(dtype))

    def swapaxes(self, first, second):
        return self._seen_as(self._view.swapaxes(first, second))

    def reshape(self, shape):
        return self._seen_as(self._view.reshape(shape, copy=False))

    def _download(self):
        """The whole allocation in pinned memory, and this array's view of that."""
        host = _allocate("cudaMallocHost", self._memory.size)
        with self.device:
            _enqueue_copy(host, self._memory)
            _call("cudaStreamSynchronize", c_void_p(get_current_stream().ptr))
        offset = self._view.ctypes.data - self._memory.ctypes.data
        return host, np.ndarray(self.shape, self.dtype, host, offset, self._view.strides)

    def get(self):
        return self._download()[1].copy()

    def __setitem__(self, index, values):
        """The values arrive only when the emulator has to run the current stream."""
        assert _core.current_gpu() == self._gpu
        if _capturing():
            return _capture_kernel(lambda values: values, self[index], values)
        _raw(self)
        host, view = self._download()
        view[index] = values.get() if isinstance(values, ndarray) else values
        _enqueue_copy(self._memory, host)

    argmax, astype, conj, max, round = map(_kernel, (np.argmax, np.ndarray.astype, np.conj, np.max, np.round))
    __abs__, __add__, __mul__ = map(_kernel, (abs, operator.add, operator.mul))
    __and__, __lshift__, __rshift__ = map(_kernel, (operator.and_, operator.lshift, operator.rshift))

    def copy(self, order):
        return _kernel(np.ndarray.copy)(self, order)

    def __int__(self):
        return int(self.get())

    def __float__(self):
        return float(self.get())

    def __dlpack_device__(self):
        return _DLPACK_CUDA, self._gpu

    def __dlpack__(self, *, stream):
        assert stream == -1
        # CuPy rounds a stride down. The capsule keeps the array alive.
        strides = [stride // self.itemsize * self.itemsize for stride in self.strides]
        exported = np.lib.stride_tricks.as_strided(self._view, strides=strides).view(_Exported)
        exported.owner = self
        capsule = exported.__dlpack__()
        tensor = _capsule_pointer(capsule, b"dltensor")
        (c_int * 2).from_address(tensor + 8)[:] = _DLPACK_CUDA, self._gpu
        if strides := c_void_p.from_address(tensor + 32).value:
            # CuPy divides as unsigned numbers.
            unsigned = [stride % 2**64 // self.dtype.itemsize for stride in self._view.strides]
            (c_size_t * self.ndim).from_address(strides)[:] = unsigned
        return capsule


class _Exported(np.ndarray):
    pass


empty = ndarray


def asarray(values):
    array = empty(values.shape, values.dtype)
    array[...] = values
    return array


def conjugate(x, out):
    assert x._gpu == out._gpu == _core.current_gpu()
    _raw(x)
    if _capturing():
        _capture_kernel(np.conjugate, out, x)
    else:
        out[...] = np.conjugate(x.get())
    return out


def from_dlpack(other):
    """For the wrappers that tests make, which hold `array`."""
    return other.array


def RawKernel(*_):
    """Tests use one to hold a stream back, which the emulator does anyway."""
    return lambda *_: None


cuda = SimpleNamespace(Device=Device, Stream=Stream, get_current_stream=get_current_stream)
