"""Signals that arrive in pieces, and filters that change, on a GPU."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
import texfft
from closeness import assert_close
from gpu_libraries import check, late

pytestmark = pytest.mark.skipif(texfft.gpu_count() == 0, reason="needs a GPU")

SIGNAL = 3000
TAPS = 33
PIECE = 500


def same(x, taps):
    return scipy.signal.fftconvolve(x, taps, "same")


@pytest.mark.parametrize(("boundary", "mode"), [("zero", "constant"), ("reflect", "reflect")])
def test_pieces_on_different_streams_keep_their_order(gpu, noise, boundary, mode):
    x, taps = noise((2, SIGNAL), "float32"), noise(TAPS, "float32")
    convolver = texfft.StreamingConvolver(gpu.put(x[:, :PIECE].copy()), late(gpu, taps), "same", boundary=boundary)
    pieces = [piece.copy() for piece in np.split(x, [5, 5, 400, 1900, 2500], axis=1)]
    streams, results = [gpu.stream() for _ in pieces], []
    for stream, piece in zip(streams, pieces, strict=True):
        with stream:
            results.append(convolver.push(late(gpu, piece)))
    tail = convolver.finish()
    assert type(tail) is gpu.kind
    outputs = [gpu.get(tail)]
    for stream, result in reversed(list(zip(streams, results, strict=True))):
        with stream:
            outputs.insert(0, gpu.get(result))
    assert_close(np.hstack(outputs), scipy.ndimage.convolve1d(x, taps, mode=mode))


def test_a_result_outlives_its_convolver_and_its_piece(gpu, noise):
    x, taps = noise((PIECE, 2), "float16"), noise(TAPS, "float32")
    piece = gpu.put(x).T
    result = texfft.StreamingConvolver(piece, taps, "valid").push(piece)
    del piece
    gpu.bystanders()
    check(gpu, result, scipy.signal.fftconvolve(np.float32(x.T), taps[None], "valid"))


def test_threads_share_a_streaming_convolver(gpu, noise):
    piece, taps = noise((2, PIECE), "float32"), noise((1, TAPS), "float32")
    convolver = texfft.StreamingConvolver(gpu.put(piece), taps[0], "valid")

    def push(_):
        with gpu.stream():
            return gpu.get(convolver.push(gpu.put(piece)))

    with ThreadPoolExecutor(4) as pool:
        results = sorted(pool.map(push, range(8)), key=np.size)
    assert_close(np.hstack(results), scipy.signal.fftconvolve(np.tile(piece, 8), taps, "valid"))
    with pytest.raises(ValueError, match="the piece is in host memory, but must be on GPU 0"):
        convolver.push(piece)


@pytest.mark.parametrize("taps", [1, TAPS])
@pytest.mark.parametrize("place", ["GPU", "host"])
def test_set_filter_takes_its_place_in_the_stream(gpu, noise, taps, place):
    x, (old, new) = noise(SIGNAL, "float32"), noise((2, taps), "float32")
    signal = gpu.put(x)
    convolver = texfft.Convolver(signal, old, "same")
    given = late(gpu, new) if place == "GPU" else new.copy()
    before = convolver(signal)
    convolver.set_filter(given)
    after = convolver(signal)
    given[...] = 0
    check(gpu, before, same(x, old))
    check(gpu, after, same(x, new))
    clone = pickle.loads(pickle.dumps(convolver))
    check(gpu, clone(signal), same(x, new))
    clone.set_filter(old)
    check(gpu, clone(signal), same(x, old))
    check(gpu, convolver(signal), same(x, new))


def test_set_filter_reaches_a_pipeline(gpu, noise):
    x, (old, new) = noise(SIGNAL, "float32"), noise((2, TAPS), "float32")
    on_gpu, on_host = (texfft.Convolver(like, old, "same", devices=[0]) for like in (gpu.put(x), x))
    for convolver in (on_gpu, on_host):
        convolver.set_filter(late(gpu, new))
    check(gpu, on_gpu(gpu.put(x)), same(x, new))
    assert_close(on_host(x), same(x, new))


@pytest.mark.parametrize("taps", [1, TAPS])
def test_a_graph_replays_with_the_latest_filter(gpu, noise, taps):
    x, filters = noise(SIGNAL, "float32"), noise((3, taps), "float32")
    signal = gpu.put(x)
    convolver = texfft.Convolver(signal, filters[0], "same")
    with gpu.capture() as graph:
        result = convolver(signal)
    for new in filters[1:]:
        convolver.set_filter(late(gpu, new))
        graph.replay()
        check(gpu, result, same(x, new))


def test_a_capture_refuses_both_and_survives(gpu, noise):
    x, taps = noise(SIGNAL, "float32"), noise(TAPS, "float32")
    signal, other = gpu.put(x), gpu.put(-taps)
    convolver, stream = texfft.Convolver(signal, taps, "same"), texfft.StreamingConvolver(signal, taps, "same")
    refused = [
        ("between replays", lambda: convolver.set_filter(other)),
        ("between replays", lambda: convolver.set_filter(-taps)),
        ("would not advance", lambda: stream.push(signal)),
        ("would not advance", stream.finish),
    ]
    with gpu.capture() as graph:
        for reason, call in refused:
            with pytest.raises(RuntimeError, match=f"cannot be captured in a CUDA graph: .*{reason}"):
                call()
        result = convolver(signal)
    graph.replay()
    check(gpu, result, same(x, taps))
    assert_close(np.hstack([gpu.get(stream.push(signal)), gpu.get(stream.finish())]), same(x, taps))


def test_a_capture_survives_the_release_of_a_streaming_convolver(gpu, noise):
    x, taps = noise(SIGNAL, "float32"), noise(TAPS, "float32")
    signal, convolver = gpu.put(x), texfft.Convolver(gpu.put(x), taps, "same")
    doomed = [texfft.StreamingConvolver(signal, taps, "same")]
    doomed[0].push(signal)
    with ThreadPoolExecutor(1) as pool, gpu.capture() as graph:
        result = convolver(signal)
        pool.submit(doomed.clear).result()
    graph.replay()
    check(gpu, result, same(x, taps))
