import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
import texfft
from closeness import assert_close
from programs import run_program


def calls():
    return texfft.cache_info().hits + texfft.cache_info().misses


@pytest.mark.parametrize("name", ["rfft2", "hfft", "ihfft", "hfft2", "ihfft2", "hfftn", "ihfftn", "dct", "idstn"])
def test_it_serves_what_texfft_has(noise, name):
    function, x = getattr(scipy.fft, name), noise((4, 6))
    expected, before = function(x, norm="ortho"), calls()
    with scipy.fft.set_backend(texfft.scipy_backend, only=True):
        assert_close(function(x=x, norm="ortho"), expected)
    assert calls() == before + 1


@pytest.mark.parametrize(("name", "dtype"), [("dct", np.longdouble), ("hfft", np.clongdouble), ("fft", np.longdouble)])
def test_it_declines_the_rest(noise, name, dtype):
    function, x = getattr(scipy.fft, name), noise(6, dtype)
    expected = function(x)
    with scipy.fft.set_backend(texfft.scipy_backend):
        assert np.array_equal(function(x), expected)
    with scipy.fft.set_backend(texfft.scipy_backend, only=True), pytest.raises(NotImplementedError):
        function(x)


def test_it_leaves_other_functions_to_scipy():
    with scipy.fft.set_backend(texfft.scipy_backend, only=True), pytest.raises(NotImplementedError):
        scipy.fft.fht(np.ones(4), 1, 0)


def test_the_manuals_global_back_end_keeps_scipy_behind_it():
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    lines = next(block for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "global_backend" in block)
    checks = "assert scipy.fft.fft(np.longdouble([2])) == scipy.fft.fft([2.0]) and texfft.cache_info().misses == 1"
    run_program(f"import scipy.fft\n{lines}\n{checks}")


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_it_has_as_many_threads_as_scipy_is_set_to():
    output, _ = run_program("""
        import os, scipy.fft
        x = np.ones((64, 4096), complex)
        before = len(os.listdir("/proc/self/task"))
        with scipy.fft.set_backend(texfft.scipy_backend, only=True):
            for workers in (1, 2):
                with scipy.fft.set_workers(workers):
                    scipy.fft.fft(x)
                    scipy.fft.fftn(x, None, None, None, False, None)
                print(len(os.listdir("/proc/self/task")) - before)
    """)
    assert output.split() == ["0", "1"]


def test_scipys_own_tests_pass_under_it(tmp_path):
    """Those left out demand the same bits of other threads, which set_backend does not reach."""
    modules = [
        f"scipy.fft.tests.{name}"
        for name in ("test_basic", "test_helper", "test_multithreading", "test_real_transforms")
    ]
    options = ["-q", "-p", "under_texfft", "-k", "not ThreadSafe and not multiprocess and not processes"]
    path = os.pathsep.join([str(Path(__file__).parent), str(Path(texfft.__file__).parents[1])])
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *options, "--pyargs", *modules],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout
    assert int(re.search(r"texfft served (\d+) calls", run.stdout)[1]) > 1000
