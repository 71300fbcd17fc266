"""When texfft.fuse repeats a program without tracing its function again."""

import math
import pickle
import weakref

import numpy as np
import pytest
import texfft
from texfft._programs import expressions


@pytest.fixture
def traced_transforms(monkeypatch):
    seen, transform = [], expressions.transform
    monkeypatch.setattr(expressions, "transform", lambda *given: seen.append(1) or transform(*given))
    return seen


GAIN = 2


def filtered(x, response, *, shift=0):
    return np.fft.ifft(np.roll(np.fft.fft(x), shift) * response * GAIN)


def test_a_pure_function_is_traced_once_for_like_calls(noise, traced_transforms):
    def step(fields, response):
        mean = sum(filtered(x, response) for x in fields["all"]) / len(fields["all"])
        return {"mean": mean, "both": (mean, abs(mean).astype(np.float32))}

    fused, results = texfft.fuse(step), []
    for _ in range(3):
        arguments = {"all": [noise((3, 8)), noise((3, 8))]}, noise(8)
        results.append((fused(*arguments), step(*arguments)))
    assert len(traced_transforms) == 4
    for got, expected in results:
        assert got["both"][0] is got["mean"]
        np.testing.assert_allclose(got["mean"], expected["mean"], strict=True)
        np.testing.assert_allclose(got["both"][1], expected["both"][1], rtol=1e-6, strict=True)


def test_whatever_a_pure_function_depends_on_is_noticed(noise, monkeypatch):
    x, y, power = noise((8, 8)), noise((8, 8)), 1

    def step(a, b, zero=0.0, *, shift=0):
        return filtered(a, b, shift=shift) ** power, np.copysign(a, zero)

    def expect_same(*arguments, **keywords):
        for _ in range(2):
            for got, expected in zip(fused(*arguments, **keywords), step(*arguments, **keywords), strict=True):
                np.testing.assert_allclose(got, expected, atol=1e-4, strict=True)

    for change in ("arrays", "global", "closure", "default", "helper"):
        fused = texfft.fuse(step)
        expect_same(x, y)
        if change == "arrays":
            for arguments in ((x, x), (x.T, y), (x[:4], y[0]), (x.astype("float32"), y), (x, y, -0.0), (x, 1), (x, 1j)):
                expect_same(x, y)
                expect_same(*arguments)
            expect_same(x, y, shift=1)
        elif change == "global":
            monkeypatch.setitem(globals(), "GAIN", 3)
        elif change == "closure":
            power = 2
        elif change == "default":
            step.__defaults__ = (-1.0,)
        else:
            monkeypatch.setitem(globals(), "filtered", lambda a, b, shift: a - b + shift)
        expect_same(x, y)


IMPURE = [
    "print(end='')",
    "import os",
    "x = x * (np.random.random() < 2)",
    "global calls; calls = 0",
    "table[0] = 0",
    "x = x * phase",
    "x = x * np.arange(4)",
    "x += 1",
    "return np.fft.fft(x), 1",
    "return np.fft.fft(x), x",
]


@pytest.mark.parametrize("statement", IMPURE)
def test_any_other_function_is_traced_in_every_call(statement, traced_transforms):
    names = {"np": np, "table": [0], "phase": np.ones(4)}
    exec(f"def step(x):\n  {statement}\n  return np.fft.fft(x)", names)
    fused = texfft.fuse(names["step"])
    for _ in range(3):
        fused(np.ones(4))
    assert len(traced_transforms) == 3


def test_numbers_that_print_alike_and_the_error_state_count():
    fused, x = texfft.fuse(lambda x, s: x * math.copysign(1, s) * np.isnan(np.log(s))), np.ones(2)
    assert [fused(x, s)[0] for s in (math.nan, -math.nan)] == [1, -1]
    fused = texfft.fuse(lambda x, s: x * np.log(s))
    with np.errstate(all="ignore"):
        fused(x, 0.0)
    with np.errstate(all="raise"), pytest.raises(FloatingPointError):
        fused(x, 0.0)


def test_a_number_that_changes_during_a_trace_leaves_no_program(monkeypatch):
    fused, x, transform = texfft.fuse(lambda x: np.fft.fft(x) * GAIN), np.ones(1), expressions.transform
    with monkeypatch.context() as patch:
        patch.setattr(expressions, "transform", lambda *given: patch.setitem(globals(), "GAIN", 3) or transform(*given))
        assert fused(x) == 3
    assert fused(x) == 2


def test_a_function_that_is_replaced_in_its_module_is_noticed(monkeypatch):
    fused, x = texfft.fuse(lambda x: np.fft.fft(x)), np.ones(4)
    assert fused(x)[0] == 4
    with monkeypatch.context() as patch:
        patch.setattr(np.fft, "fft", np.fft.ifft)
        assert fused(x)[0] == 1
    assert fused(x)[0] == 4


def test_only_none_may_be_told_by_its_identity(traced_transforms):
    usual, x = 1.5, np.ones(1)
    fused = texfft.fuse(lambda x, s: x * 2 if s is usual else x * 3)
    assert [fused(x, s)[0] for s in (usual, float("1.5"))] == [2, 3]
    fused = texfft.fuse(lambda x, s: np.fft.fft(x) * (1 + (s is None)))
    assert [fused(x, None)[0] for _ in range(2)] == [2, 2]
    assert len(traced_transforms) == 1


def test_functions_imported_by_name_are_pure(traced_transforms):
    fft, sqrt = texfft.fft, math.sqrt
    fused = texfft.fuse(lambda x: fft(x) / sqrt(len(x)))
    assert [fused(np.ones(4))[0] for _ in range(3)] == [2] * 3
    assert len(traced_transforms) == 1


def test_what_a_fused_function_holds_can_be_pickled():
    """As cloudpickle does for joblib and Dask."""
    fused = texfft.fuse(np.fft.fft)
    assert fused(np.ones(4))[0] == 4
    assert all(pickle.dumps(cell.cell_contents) for cell in fused.__closure__)


def test_a_repeated_program_keeps_no_array_alive():
    fused, x = texfft.fuse(lambda x: x * 2), np.ones(4)
    arrays = [weakref.ref(array) for array in (x, fused(x), fused(x))]
    del x
    assert not any(array() is not None for array in arrays)
