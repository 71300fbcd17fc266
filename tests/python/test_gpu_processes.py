"""Forks, exits, and machines whose GPU texfft cannot use."""

from importlib.util import find_spec

import pytest
import texfft
from gpu_libraries import EMULATED
from programs import exit_during, run_program

pytestmark = pytest.mark.skipif(texfft.gpu_count() == 0, reason="needs a GPU")

IN_CHILD = """
    import os, sys
    def in_child(check):
        if (child := os.fork()) == 0:
            check()
            sys.exit()
        assert os.waitpid(child, 0)[1] == 0
"""


def test_a_forked_child_computes_on_the_cpu():
    run_program(f"""{IN_CHILD}
    x, signal = np.ones((6, 256), "complex64"), np.ones(3000, "float32")
    through_gpu = {{"twiddles": "texture1d"}}
    plan = texfft.Plan(x, axes=1, **through_gpu)
    convolver = texfft.Convolver(signal, signal[:33], "same", **through_gpu)
    assert "GPU 0" in str(plan) and "GPU 0" in str(convolver)
    def check():
        assert np.allclose(texfft.fft(x, **through_gpu)[:, 0], 256) and np.allclose(plan.forward(x)[:, 0], 256)
        assert np.allclose(convolver(signal)[100], 33)
    def check_child():
        check()
        assert np.allclose(texfft.fft(np.ones(1 << 20))[0], 1 << 20)
        try:
            texfft.fft(x, devices=[0])
        except ValueError as error:
            assert "after a fork" in str(error)
        else:
            sys.exit(1)
    check()
    in_child(check_child)
    check()
    """)


@pytest.mark.skipif(EMULATED, reason="needs a second CUDA runtime")
def test_a_child_of_a_parent_that_used_only_cupy():
    pytest.importorskip("cupy")
    run_program(f"""{IN_CHILD}
    import cupy
    cupy.zeros(1)
    def check():
        os._exit(0 if np.allclose(texfft.fft(np.ones(1 << 20))[0], 1 << 20) else 1)
    in_child(check)
    """)


@pytest.mark.skipif(EMULATED or not find_spec("numba_cuda"), reason="needs numba-cuda")
def test_calls_outlive_a_context_that_numba_closes():
    run_program("""
        import numba.cuda, scipy.fft, scipy.signal
        from closeness import assert_close
        x = np.random.default_rng(1).uniform(-0.5, 0.5, (256, 4096)).astype("complex64")
        plan, convolver = texfft.Plan(x, axes=1), texfft.Convolver(x, x[:1, :9])
        numba.cuda.current_context()  # Numba closes only the contexts that it has used, and cannot open one again
        for closes in (True, False):
            assert_close(texfft.fft(x), scipy.fft.fft(x))
            assert_close(plan.forward(x), scipy.fft.fft(x))
            assert_close(convolver(x), scipy.signal.fftconvolve(x, x[:1, :9]))
            if closes:
                numba.cuda.close()
    """)


@pytest.mark.skipif(not EMULATED, reason="needs the runtime that the emulated module exports")
def test_calls_plans_and_convolvers_outlive_a_reset():
    run_program("""
        import ctypes
        x, signal = np.ones((6, 256), "complex64"), np.ones(3000, "float32")
        plan = texfft.Plan(x, axes=1, devices=[0])
        convolver = texfft.Convolver(signal, signal[:33], "same", devices=[0])
        for _ in range(2):
            assert ctypes.CDLL(texfft._core.__file__).cudaDeviceReset() == 0
            for result in (texfft.fft(x, devices=[0]), plan.forward(x)):
                assert np.allclose(result[:, :2], [256, 0], atol=1e-3)
            assert np.allclose(convolver(signal)[16:-16], 33)
    """)


def test_small_arrays_leave_the_gpu_to_a_child():
    run_program(f"""{IN_CHILD}
    texfft.fft(np.ones(8))
    in_child(lambda: sys.exit(texfft.gpu_count() == 0))
    """)


def test_the_program_ends_while_daemon_threads_use_the_gpu():
    setup = "x = np.ones((6, 256), 'complex64'); texfft.set_cache_limit(0)"
    assert exit_during("texfft.fft(x, devices=[0])", setup) == ""


@pytest.mark.skipif(not EMULATED, reason="needs an emulated machine")
@pytest.mark.parametrize(
    ("machine", "words"),
    [
        ({"TEXFFT_EMULATED_DRIVER": "11040"}, "the NVIDIA driver supports CUDA 11.4, but texfft was built with CUDA 1"),
        ({"TEXFFT_EMULATED_ARCHITECTURE": "70"}, "has compute capability 7.0, but texfft needs 7.5"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_explained(machine, words):
    program = """
        assert texfft.fft(np.ones(1 << 19))[0] == 1 << 19
        try:
            texfft.fft(np.ones(8), devices=[0])
        except (ValueError, NotImplementedError) as error:
            print(error)
    """
    refusal, warning = run_program(program, **machine)
    assert words in refusal
    assert words in warning
    assert warning.startswith("<string>:3: RuntimeWarning: texfft computes on the CPU")
