import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import texfft
from closeness import assert_close

MIB = 1 << 20


@pytest.fixture(autouse=True)
def _fresh_cache():
    limit = texfft.cache_info().limit
    texfft.clear_cache()
    yield
    texfft.set_cache_limit(limit)


def misses_for(*lengths):
    before = texfft.cache_info().misses
    for length in lengths:
        assert texfft.fft(np.ones(length), devices="cpu")[0] == pytest.approx(length)
    return texfft.cache_info().misses - before


def test_the_plan_used_longest_ago_leaves():
    texfft.set_cache_limit(2 * MIB)
    assert misses_for(2, 4, 2, 8) == 3
    assert texfft.cache_info()[:3] == (2, 2 * MIB, 2 * MIB)
    assert misses_for(2, 8) == 0
    assert misses_for(4) == 1
    texfft.clear_cache()
    assert texfft.cache_info()[:2] == (0, 0)


def test_a_plan_over_the_limit_runs_and_displaces_nothing():
    texfft.set_cache_limit(2 * MIB)
    assert misses_for(2, 100_003, 100_003, 2) == 3
    with pytest.raises(ValueError, match="-1 bytes"):
        texfft.set_cache_limit(-1)


def test_a_cached_convolver_keeps_no_spectrum():
    taps = np.ones(MIB // 8)
    texfft.fftconvolve(taps, taps, devices="cpu")
    assert texfft.cache_info().bytes == MIB


def test_welchs_window_is_counted_and_kept_once():
    x, window = np.ones(1 << 18, "float32"), np.hanning(1 << 18)
    texfft.set_cache_limit(6 * MIB)
    tracemalloc.start()
    for number in range(3):
        texfft.welch(x, window=window + number)
    held_by_python, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    weights_of_bins = x.itemsize * (len(x) // 2 + 1)
    assert texfft.cache_info()[:2] == (2, 2 * (MIB + x.nbytes + weights_of_bins))
    assert held_by_python < MIB


@pytest.mark.parametrize(
    "call",
    [
        lambda x: texfft.stft(x, x.size, center=False),
        lambda x: texfft.istft(x[:, None], x.size, center=False, return_complex=True),
        lambda x: texfft.welch(x, nperseg=x.size),
        lambda x: texfft.spectral_operator(x, 2),
    ],
)
def test_every_kind_of_plan_counts_its_chirp(call):
    x = np.ones(10_007, complex)
    call(x)
    assert texfft.cache_info().bytes > MIB + 3 * x.nbytes


def test_threads_with_different_filters_share_a_convolver(noise):
    x, filters = noise(20_000), noise((40, 9))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda taps: texfft.fftconvolve(x, taps, devices="cpu"), filters))
    for result, taps in zip(results, filters, strict=True):
        assert_close(result, np.convolve(x, taps))
    assert texfft.cache_info().plans == 1


def test_the_gil_is_released():
    """With no forced switches, the worker gives way only inside a call that lets go of the GIL."""
    x, out = np.ones((2, 1 << 16), complex)
    plan = texfft.Plan(x, devices="cpu")
    plan.forward(x, out=out)
    calls, stop = [], threading.Event()

    def work():
        while len(calls) < 1000 and not stop.is_set():
            calls.append(plan.forward(x, out=out))

    worker, interval = threading.Thread(target=work), sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        stop.set()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert len(calls) < 1000
