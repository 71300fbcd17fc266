"""Calls start on generic kernels, and move to tuned ones that are compiled in the background.

Each program has a cache of its own, which starts with what the emulator must compile and a GPU has prebuilt.
"""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import texfft
from gpu_libraries import EMULATED
from programs import run_program
from texfft._calls.cache import CACHE

pytestmark = pytest.mark.skipif(texfft.gpu_count() == 0, reason="needs a GPU")

SETUP = """
    import hashlib, os, signal, sys, time
    from concurrent.futures import ThreadPoolExecutor
    from gpu_libraries import CuPy
    from texfft._calls.cache import CACHE
    from texfft._core import await_compilations
    gpu = CuPy()
    x = gpu.put(np.random.default_rng(1).uniform(-1, 1, (3, 60)).astype("complex64"))
    def bits():
        return hashlib.sha256(gpu.get(texfft.fft(x))).hexdigest()
    def is_generic():
        return "kernels: generic" in CACHE.latest().describe()
    def in_threads(work):
        with ThreadPoolExecutor(3) as pool:
            for outcome in [pool.submit(work) for _ in range(3)]:
                outcome.result()
"""


def entries(folder):
    return {path.name for path in folder.iterdir() if path.name[0] != "t"}


@pytest.fixture(scope="module")
def generic(tmp_path_factory):
    """The cache that a call on the generic kernels leaves, and that call's bits."""
    folder = tmp_path_factory.mktemp("cache")
    bits, _ = run_program(f"{SETUP}\n    print(bits())", TEXFFT_CACHE_DIR=str(folder), TEXFFT_KERNELS="generic")
    return folder, bits.strip()


@pytest.fixture
def run(generic, tmp_path):
    """Runs a program, in which `same()` is a call that must give the generic kernels' bits."""
    shutil.copytree(generic[0], tmp_path, dirs_exist_ok=True)

    def program(text, **environment):
        same = f"    def same():\n        assert bits() == {generic[1]!r}\n"
        lines = "".join(f"{line[4:]}\n" for line in text.splitlines())
        return run_program(SETUP + same + lines, **{"TEXFFT_CACHE_DIR": str(tmp_path)} | environment)

    program.compiled = lambda: len(entries(tmp_path) - entries(generic[0]))
    return program


def test_a_short_program_ends_up_on_tuned_kernels(run):
    program = """
        same()
        print(is_generic())
        await_compilations()
    """
    assert [(run(program)[0], run.compiled()) for _ in range(3)] == [("True\n", 0), ("True\n", 1), ("False\n", 1)]


def test_a_plan_switches_while_threads_call_it(run):
    run("""
        def work():
            while is_generic():
                same()
            same()
        same()
        in_threads(work)
    """)


def test_a_plan_switches_while_streams_hold_its_calls(run):
    run("""
        x = gpu.put(np.random.default_rng(1).uniform(-1, 1, (2, 24, 20)).astype("complex64"))
        first = gpu.get(texfft.fft2(x)).tobytes()
        def same_thrice():
            results = [texfft.fft2(x) for _ in range(3)]
            assert {gpu.get(result).tobytes() for result in results} == {first}
        def work():
            with gpu.stream():
                while is_generic():
                    same_thrice()
                same_thrice()
        in_threads(work)
    """)


@pytest.mark.skipif(not EMULATED, reason="needs the runtime that the emulated module exports")
def test_a_context_dies_during_a_compilation(run):
    run("""
        import ctypes
        on_host = gpu.get(x)
        del x
        results = set()
        for wait in (lambda: None, lambda: time.sleep(0.1), await_compilations, lambda: None):
            results |= {texfft.fft(on_host, devices=[0]).tobytes() for _ in range(2)}
            wait()
            assert ctypes.CDLL(texfft._core.__file__).cudaDeviceReset() == 0
        assert len(results) == 1
    """)
    assert run.compiled() >= 1


def test_a_capture_waits_for_the_tuned_kernels(run):
    run("""
        with gpu.stream():
            same()
            with gpu.capture():
                texfft.fft(x)
            assert not is_generic()
            same()
    """)


def test_an_exit_a_fork_and_ctrl_c_meet_a_compilation(run):
    _, errors = run(
        """
        same(), same()
        time.sleep(0.1)
        if (child := os.fork()) == 0:
            sys.exit(int(texfft.fft(np.ones(4))[0] != 4))
        assert os.waitpid(child, 0)[1] == 0
        try:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(60)
            sys.exit("there was no interrupt")
        except KeyboardInterrupt:
            same()
    """,
        PYTHONWARNINGS="ignore",
    )
    assert (errors, run.compiled()) == ("", 1)


def test_processes_that_share_a_cache_compile_a_kernel_once(run):
    """A process that stores an entry gives it a new inode."""
    program = """
        same(), same()
        await_compilations()
        print(sorted(entry.inode() for entry in os.scandir(os.environ["TEXFFT_CACHE_DIR"]) if "." not in entry.name))
    """
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(run, [program] * 3))) == 1


def test_a_cache_that_cannot_be_written_only_warns(run):
    _, errors = run("""
        texfft.fft(x, kernels="generic")
        os.environ["TEXFFT_CACHE_DIR"] = "/dev/null/cache"
        same(), same()
        await_compilations()
        same()
        assert not is_generic()
    """)
    assert errors.count("cannot write its kernel cache") == 1


def test_the_variable_chooses_unless_the_keyword_does(run):
    run(
        """
        same()
        assert not is_generic()
        assert "kernels: generic" in str(texfft.Plan(x, kernels="generic"))
    """,
        TEXFFT_KERNELS="tuned",
    )


def test_a_plan_waits_and_has_a_function_s_bits(gpu, noise):
    x = gpu.put(noise((5, 74), "complex64"))
    texfft.clear_cache()
    texfft.fft(x, kernels="generic")
    assert "kernels: generic" in CACHE.latest().describe()
    plan = texfft.Plan(x, axes=-1)
    assert "kernels: generic" not in str(plan)
    assert np.array_equal(gpu.get(plan.forward(x)), gpu.get(texfft.fft(x, kernels="generic")))


def test_an_unknown_choice_is_refused(gpu, monkeypatch):
    x = gpu.put(np.ones(11, "complex64"))
    with pytest.raises(ValueError, match="kernels is 'fast', but must be one of tuned, background, generic"):
        texfft.fft(x, kernels="fast")
    monkeypatch.setenv("TEXFFT_KERNELS", "1")
    texfft.clear_cache()
    with pytest.raises(ValueError, match="TEXFFT_KERNELS is '1'"):
        texfft.fft(x)
