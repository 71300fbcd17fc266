"""Signals that arrive in pieces, and filters that change, on the CPU engine."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
import texfft
from closeness import assert_close

CUTS = [0, 1, 1, 4, 90, 91, 250]  # pieces of no samples, of one, and of several times the usual length


def streamed(convolver, x):
    return np.concatenate([*map(convolver.push, np.split(x, CUTS, axis=-1)), convolver.finish()], axis=-1)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("taps", [1, 8])
def test_pieces_give_the_whole(noise, mode, dtype, taps):
    kernel = noise(taps, dtype)
    convolver = texfft.StreamingConvolver(np.empty(32, dtype), kernel, mode)
    for x in (noise(300, dtype), noise(5, dtype)):  # the second starts anew, and is shorter than the filter
        assert_close(streamed(convolver, x), scipy.signal.convolve(x, kernel, mode, "direct"))


@pytest.mark.parametrize("boundary", ["nearest", "reflect", "mirror"])
def test_boundaries_and_anchors(noise, boundary):
    x, taps = noise(300), noise(9)
    convolver = texfft.StreamingConvolver(x[:32], taps, "same", boundary=boundary, anchor=6)
    assert_close(streamed(convolver, x), scipy.ndimage.convolve1d(x, taps, mode=boundary, origin=2))


def test_rows_broadcast_and_pieces_are_converted(noise):
    x, bank = noise((300, 2), "int16").T, noise((3, 1, 7), "complex128")
    convolver = texfft.StreamingConvolver(x[:, :32], bank, correlate=True)
    expected = [[np.correlate(row, taps[0], "full") for row in x] for taps in bank]
    assert_close(streamed(convolver, x), np.array(expected))


def test_outputs_leave_as_soon_as_they_are_known():
    convolver = texfft.StreamingConvolver([0.0] * 4, [1, 10])
    assert convolver.finish().shape == (0,)
    results = convolver.push([1, 2]), convolver.push([3]), convolver.finish()
    assert [result.round().tolist() for result in results] == [[1, 12], [23], [30]]


def test_threads_take_turns(noise):
    """The pieces are equal, so their order does not matter. The first gets fewer outputs than the others."""
    piece, taps = noise(5000), noise(99)
    convolver = texfft.StreamingConvolver(piece, taps, "valid")
    with ThreadPoolExecutor(4) as pool:
        results = sorted(pool.map(convolver.push, [piece] * 40), key=len)
    assert_close(np.concatenate(results), np.convolve(np.tile(piece, 40), taps, "valid"))


@pytest.mark.parametrize(
    ("like", "taps", "keywords", "error", "message"),
    [
        ((8,), (3,), {"mode": "circular"}, NotImplementedError, "cannot stream"),
        ((8,), (3,), {"boundary": "wrap"}, NotImplementedError, "cannot stream"),
        ((8,), (3,), {"mode": "same", "anchor": 3}, ValueError, "anchor 3 lies outside"),
        ((2, 8), (3, 3), {}, ValueError, "do not broadcast"),
        ((0,), (3,), {}, ValueError, "empty axis"),
        ((), (3,), {}, ValueError, "need an axis"),
        ((8,), (), {}, ValueError, "need an axis"),
    ],
)
def test_what_cannot_stream(like, taps, keywords, error, message):
    with pytest.raises(error, match=message):
        texfft.StreamingConvolver(np.ones(like), np.ones(taps), **keywords)


def test_a_refused_piece_leaves_the_signal_as_it_was(noise):
    x, taps = noise((2, 20), "float32"), noise((1, 5), "float32")
    convolver = texfft.StreamingConvolver(x, taps)
    first = convolver.push(x[:, :9])
    with pytest.raises(ValueError, match=r"shape \(20,\), but the convolver is for \(2, samples\)"):
        convolver.push(x[0])
    with pytest.raises(TypeError, match="holds float64, but the convolver computes in float32"):
        convolver.push(x.astype(float))
    for clone in (copy.copy, pickle.dumps):
        with pytest.raises(TypeError, match="cannot be copied or pickled"):
            clone(convolver)
    assert_close(np.hstack([first, convolver.push(x[:, 9:]), convolver.finish()]), scipy.signal.convolve(x, taps))


@pytest.mark.parametrize("taps", [1, 7])
def test_set_filter_changes_one_convolver(noise, taps):
    x, (old, new) = noise(50, "complex128"), noise((2, taps), "complex128")
    convolver = texfft.Convolver(x, old, correlate=True)
    before, given = copy.copy(convolver), new.copy()
    convolver.set_filter(given)
    given[:] = 0
    for changed in (convolver, pickle.loads(pickle.dumps(convolver))):
        assert_close(changed(x), np.correlate(x, new, "full"))
    assert_close(before(x), np.correlate(x, old, "full"))


def test_a_refused_filter_leaves_the_old_one():
    convolver = texfft.Convolver([1.0, 2], [1, 10])
    with pytest.raises(ValueError, match=r"the filter has shape \(3,\), but the convolver is for \(2,\)"):
        convolver.set_filter([1, 2, 3])
    with pytest.raises(TypeError, match="the filter holds complex128, but the convolver computes in float64"):
        convolver.set_filter([1j, 2])
    assert convolver([1, 2]).round().tolist() == [1, 12, 20]


def test_a_call_beside_set_filter_has_one_whole_filter(noise):
    x, taps = noise(20_000), noise(500)
    convolver, expected = texfft.Convolver(x, taps), np.convolve(x, taps)

    def change_and_call(sign):
        convolver.set_filter(sign * taps)
        result = convolver(x)
        assert_close(result * np.sign(result @ expected), expected)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(change_and_call, [1, -1] * 20))
