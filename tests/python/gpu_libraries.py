"""CuPy and PyTorch behind one interface, for the tests that need a GPU."""

import gc
import os
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
import texfft
from closeness import assert_close

EMULATED = "TEXFFT_EMULATED_GPUS" in os.environ
if EMULATED:
    import fake_cupy

    sys.modules["cupy"] = fake_cupy

DELAY_CYCLES = 100_000_000
BYSTANDER = 7.0


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.kind, self.put, self.device = self.cupy.ndarray, self.cupy.asarray, self.cupy.cuda.Device
        source = f'extern "C" __global__ void spin() {{ for (auto t = clock64(); clock64() - t < {DELAY_CYCLES};); }}'
        self.spin = self.cupy.RawKernel(source, "spin")

    def get(self, array):
        return array.get()

    def stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def delay(self):
        self.spin((1,), (1,), ())

    @contextmanager
    def capture(self):
        """Captures the current stream. What it yields has `replay` once the block has ended."""
        self.cupy.get_default_memory_pool().free_all_blocks()
        stream, graph = self.cupy.cuda.get_current_stream(), SimpleNamespace()
        stream.begin_capture()
        try:
            yield graph
        finally:
            graph.replay = stream.end_capture().launch

    def bystanders(self):
        """New arrays that take all the memory that the allocator would hand out again."""
        pool, arrays = self.cupy.get_default_memory_pool(), []
        for size in (1 << 20, 1 << 14, 1 << 9):
            free = None
            while free is None or pool.free_bytes() < free:
                free = pool.free_bytes()
                arrays.append(self.put(np.full(size // 4, BYSTANDER, "float32")))
        return arrays


class PyTorch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        if not self.torch.cuda.is_available():
            pytest.skip("PyTorch finds no GPU")
        self.kind, self.device = self.torch.Tensor, self.torch.cuda.device

    def put(self, values):
        return self.torch.from_numpy(values).cuda()

    def get(self, array):
        return array.cpu().numpy()

    def stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    def delay(self):
        self.torch.cuda._sleep(DELAY_CYCLES)

    @contextmanager
    def capture(self):
        """In PyTorch's default mode, which forbids every thread to allocate, free or wait."""
        captured = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(captured):
            yield SimpleNamespace(replay=captured.replay)

    def bystanders(self):
        return [self.put(np.full(1 << bits, BYSTANDER, "float32")) for bits in range(7, 19) for _ in range(3)]


def late(gpu, values):
    """An array whose values arrive on the current stream, long after this returns."""
    ready, array = gpu.put(values), gpu.put(np.zeros_like(values))
    gpu.delay()
    array[...] = ready
    return array


def check(gpu, result, expected):
    assert type(result) is gpu.kind
    assert_close(gpu.get(result), expected)


def replay_among_bystanders(gpu, graph):
    """Drops every plan that has no other holder, and gives all freed memory to arrays that the replay must leave."""
    texfft.clear_cache()
    gc.collect()
    bystanders = gpu.bystanders()
    graph.replay()
    assert all((gpu.get(array) == BYSTANDER).all() for array in bystanders)
