"""Copies, interrupts and exits."""

import copy
import itertools
import pickle
import sys

import numpy as np
import pytest
import scipy.fft
import texfft
from closeness import assert_close
from programs import exit_during

MIB = 1 << 20


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_plans_and_convolvers_can_be_copied(noise, clone):
    x, taps = noise((3, 40), "float32"), noise(7, "float32")
    plan = texfft.Plan(x, "real_to_complex", s=64, axes=-1, norm="ortho")
    assert_close(clone(plan).forward(x), scipy.fft.rfft(x, 64, norm="ortho"))
    assert str(clone(plan)) == str(plan)
    convolvers = [texfft.Convolver(x, kept, "same", boundary="wrap", correlate=True) for kept in (taps, taps[:1])]
    taps[:] = 0
    for convolver in convolvers:
        assert convolver(x).any()
        assert np.array_equal(clone(convolver)(x), convolver(x))
        assert str(clone(convolver)) == str(convolver)


def interrupt_at(step):
    """A trace function that raises KeyboardInterrupt before the package's `step`-th bytecode."""
    steps = itertools.count()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 reports bytecodes only if a frame asked before settrace

    def trace(frame, event, _):
        if not frame.f_globals["__name__"].startswith("texfft"):
            return None
        frame.f_trace_opcodes = True
        if event == "opcode" and next(steps) == step:
            raise KeyboardInterrupt
        return trace

    return trace


def test_the_cache_is_sound_wherever_ctrl_c_lands():
    limit, previous = texfft.cache_info().limit, sys.gettrace()
    texfft.set_cache_limit(2 * MIB)
    try:
        for step in itertools.count():
            for length in (2, 4):
                texfft.fft(np.ones(length))
            sys.settrace(interrupt_at(step))
            try:
                texfft.fft(np.ones(8))
                finished = True
            except KeyboardInterrupt:
                finished = False
            sys.settrace(previous)
            assert texfft.cache_info()[:2] == (2, 2 * MIB)
            texfft.clear_cache()
            assert texfft.cache_info()[:2] == (0, 0)
            if finished:
                break
        assert step > 100
    finally:
        sys.settrace(previous)
        texfft.set_cache_limit(limit)


@pytest.mark.parametrize(
    "call",
    [
        "texfft.fft(x)",
        "texfft.fft(x[: 1000 + i])",
        "texfft.fftconvolve(x, x[:99])",
        "texfft.Plan(x[1:]).forward(x[1:])",
    ],
)
def test_the_program_ends_while_daemon_threads_are_in_calls(call):
    assert exit_during(call, "x = np.ones(1 << 17, complex)") == ""
