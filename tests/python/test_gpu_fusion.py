"""Formats, hooks and the spectral jobs on CuPy and PyTorch arrays. The CPU engine has been held against SciPy."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import texfft
from closeness import assert_close, assert_rounded_once, complex_of, pairs_of
from gpu_libraries import EMULATED, CuPy, check, late, replay_among_bystanders

pytestmark = pytest.mark.skipif(texfft.gpu_count() == 0, reason="needs a GPU")
on_hardware = pytest.mark.skipif(EMULATED, reason="the emulator takes seconds to compile each kernel")

ROWS = (6, 256)
HANN = np.hanning(64).astype("float32")
RAMP = np.linspace(1, 2, 129, dtype="float32")


def case(name, shape, dtype, call, second=HANN, emulated=False):
    """`call` takes an array of that shape and type, and `second`."""
    return pytest.param(shape, dtype, call, second, id=name, marks=[] if emulated else [on_hardware])


CASES = [
    case("pairs", (*ROWS, 2), "int16", lambda x, _: texfft.fft(x, iq=True, dtype="complex64", scale=3), emulated=True),
    case("pairs apart", (2, 256), "int8", lambda x, _: texfft.ifft(x.T, iq=True)),
    case("half in 2D", (48, 40), "float16", lambda x, _: texfft.rfft2(x)),
    case("long real", 1 << 17, "float32", lambda x, _: texfft.fft(x)),
    case("prime of pairs", (1009, 2), "float16", lambda x, _: texfft.irfft(x, iq=True)),
    case("narrow signal", 3000, "int16", lambda x, taps: texfft.fftconvolve(x, taps, dtype="float32")),
    case("narrow filter", (3000, 2), "int8", lambda x, taps: texfft.correlate(x, taps, iq=True), HANN.astype("f2")),
    case("dct", ROWS, "float32", lambda x, _: texfft.dct(x)),
    case("complex dst", (12, 30), "complex64", lambda x, _: texfft.idstn(x, 4, norm="ortho")),
    case("dct in double", (3, 33), "float64", lambda x, _: texfft.dctn(x, 1, (5, 20))),
    case("operator", ROWS, "float32", lambda x, m: texfft.spectral_operator(x, m, axes=1), RAMP, emulated=True),
    case("operator in 3D", (8, 12, 129), "complex64", texfft.spectral_operator, RAMP.astype(float)),
    case("stft", (2, 1, 500), "float32", lambda x, window: texfft.stft(x, 64, window=window), emulated=True),
    case("short window", 500, "int16", lambda x, window: texfft.stft(x, 100, 40, 64, window, power=2)),
    case("no window", (500, 2), "float32", lambda x, _: texfft.stft(x.T, 64, 7, 50, center=False)),
    case("istft", (2, 33, 20), "complex64", lambda x, window: texfft.istft(x, 64, window=window), emulated=True),
    case("welch", (900, 2, 2), "int16", lambda x, _: texfft.welch(x, nperseg=64, axis=0, iq=True)[1], emulated=True),
    case("welch, padded", 9000, "float64", lambda x, _: texfft.welch(x, 8, HANN, nfft=100, detrend="linear")[1]),
]


@pytest.mark.parametrize(("shape", "dtype", "call", "second"), CASES)
def test_a_call_runs_on_the_current_stream_and_in_a_graph(gpu, noise, shape, dtype, call, second):
    values, operand = noise(shape, dtype), gpu.put(second)
    x = gpu.put(values)
    with gpu.capture() as graph:
        result = call(x, operand)
    check(gpu, call(late(gpu, values), late(gpu, second)), call(values, second))
    values = noise(shape, dtype)
    x[...] = gpu.put(values)
    replay_among_bystanders(gpu, graph)
    check(gpu, result, call(values, second))


@on_hardware
def test_a_narrow_result_in_place(gpu, noise):
    pairs = noise((*ROWS, 2), "float16")
    x = gpu.put(pairs)
    assert texfft.fft(x, out=x, iq=True, iq_out=True, dtype="float16") is x
    assert_rounded_once(gpu.get(x), pairs_of(scipy.fft.fft(complex_of(pairs))), "float16")


@on_hardware
@pytest.mark.parametrize("gpu", [CuPy], indirect=True)
def test_bfloat16_of_ml_dtypes(gpu, noise):
    x = noise(16).astype(pytest.importorskip("ml_dtypes").bfloat16)
    spectrum = texfft.rfft(gpu.put(x))
    check(gpu, spectrum, scipy.fft.rfft(x.astype("float32")))
    assert gpu.get(texfft.irfft(spectrum, dtype=x.dtype)).tolist() == x.tolist()


@on_hardware
def test_set_filter_reaches_signals_of_each_type(gpu, noise):
    x, (first, second) = noise(3000, "float16"), noise((2, 33), "float32")
    convolver = texfft.Convolver(gpu.put(x), first)
    for taps in (second, first):
        convolver.set_filter(gpu.put(taps))
        for signal in (x, x.astype("float32")):
            check(gpu, convolver(gpu.put(signal)), texfft.fftconvolve(signal, taps))


def test_welch_gives_the_same_bits_and_a_median(gpu, noise):
    values = noise((900, 2, 2), "int16")
    x, keywords = gpu.put(values), {"nperseg": 64, "axis": 0, "iq": True}
    assert len({gpu.get(texfft.welch(x, **keywords)[1]).tobytes() for _ in range(5)}) == 1
    if not EMULATED:
        check(gpu, *(texfft.welch(each, average="median", **keywords)[1] for each in (x, values)))


@pytest.mark.parametrize(("dtype", "size"), [("float32", 1e22), pytest.param("float64", 1e170, marks=on_hardware)])
@pytest.mark.parametrize("power", [1, pytest.param(0.5, marks=on_hardware)])
def test_a_magnitude_is_right_where_its_square_is_out_of_range(gpu, dtype, size, power):
    sizes = np.array([[1 / size], [1], [size]])
    bins = gpu.get(texfft.stft(gpu.put((sizes * [4, 3, 0, 0]).astype(dtype)), 4, center=False, power=power))
    np.testing.assert_allclose(bins[..., 0], (sizes * [7, 5, 1]) ** power, rtol=8 * np.finfo(dtype).eps)


def test_a_large_trend_leaves_no_trace_in_welch(gpu, noise):
    x = (np.arange(-30000, 30000, 70) + noise(858)).astype("float32")
    keywords = {"nperseg": 64, "detrend": "linear"}
    check(gpu, texfft.welch(gpu.put(x), **keywords)[1], texfft.welch(x, dtype=float, **keywords)[1].astype("float32"))
    if not EMULATED:
        x = np.array([30001, 30000, 30000] * 1000, "int16")
        assert gpu.get(texfft.welch(gpu.put(x), nperseg=3000)[1])[0] < 1e-9


def test_istft_checks_a_window_on_the_gpu(gpu, noise):
    with pytest.raises(RuntimeError, match="overlap add min"):
        texfft.istft(gpu.put(noise((2, 33, 20), "complex64")), 64, window=late(gpu, HANN * (HANN > 0.99)))


WEIGH = "auto on_load(auto value, auto at) { return value * at.template array<float>(0)[at.index[1]]; }"
POWER = "auto on_store(auto z, auto at) { return (z.re * z.re + z.im * z.im) * at.scalar(1); }"


def test_hooks_get_each_calls_arrays_and_scalars(gpu, noise):
    x, weights = noise(ROWS, "float32"), noise((256, 2), "float32")
    array, keywords = gpu.put(x), {"on_load": WEIGH, "on_store": POWER, "dtype": "float32"}
    plan = texfft.Plan(array, "real_to_complex", axes=1, **keywords)
    columns = gpu.put(weights)
    with gpu.capture() as graph:
        captured = texfft.rfft(array, arrays=[columns[:, 0]], scalars=[0, 2], **keywords)
    planned = plan.forward(array, arrays=(columns[:, 1],), scalars=(0, 3))
    replay_among_bystanders(gpu, graph)
    for column, result in enumerate((captured, planned)):
        check(gpu, result, (2 + column) * abs(scipy.fft.rfft(x * weights[:, column])) ** 2)
    for arguments, error, cause in [
        ({"arrays": columns}, TypeError, "a list or a tuple"),
        ({"arrays": [weights]}, TypeError, r"arrays\[0\] is a ndarray, but must be of the same kind"),
        ({}, ValueError, "a hook reads array 0, but arrays has 0"),
        ({"scalars": [0] * 9}, ValueError, "at most 8 scalars"),
    ]:
        with pytest.raises(error, match=cause):
            plan.forward(array, **arguments)


TAPER = "auto on_load(auto value, auto at) { return value * at.template array<float>(0)[at.flat]; }"
MARK = "auto on_store(auto value, auto at) { return value * at.scalar(0) + float(at.index[1] + 7 * at.index[0]); }"


@pytest.mark.parametrize(
    ("correlate", "mode", "taps"),
    [
        (False, "same", 33),
        pytest.param(True, "full", 33, marks=on_hardware),
        pytest.param(False, "valid", 1, marks=on_hardware),
    ],
)
def test_a_convolution_calls_hooks_on_its_samples_and_outputs(gpu, noise, correlate, mode, taps):
    x, weights, kernel = noise((2, 700), "float32"), noise((2, 2, 700), "float32"), noise((1, taps), "float32")
    array, filter, hooks = gpu.put(x), gpu.put(kernel), {"on_load": TAPER, "on_store": MARK}
    ours, theirs = (getattr(each, "correlate" if correlate else "fftconvolve") for each in (texfft, scipy.signal))
    convolver = texfft.Convolver(array, kernel, mode, correlate=correlate, **hooks)
    results = [
        ours(array, filter, mode, arrays=[gpu.put(weights[0])], scalars=[1000], **hooks),
        convolver(array, arrays=[gpu.put(weights[1])], scalars=[2000]),
    ]
    for number, result in enumerate(results):
        sums = theirs(x.astype(float) * weights[number], kernel, mode)
        rows, columns = np.indices(sums.shape)
        check(gpu, result, (1000 * (number + 1) * sums + columns + 7 * rows).astype("float32"))
    with pytest.raises(ValueError, match="a hook reads array 0, but arrays has 0"):
        convolver(array)


def test_a_hook_may_not_read_an_array_as_another_type(gpu):
    x, window = gpu.put(np.ones((1, 64), "float32")), np.hanning(64)
    with pytest.raises(RuntimeError, match="array_0_holds_double_but_a_hook_reads_it_as_another_type"):
        texfft.rfft(x, on_load=WEIGH, arrays=[gpu.put(window)])


def test_out_may_lie_over_a_hooks_array(gpu, noise):
    x, weights = noise(ROWS, "float32"), noise((6, 129), "float32")
    out = gpu.put(weights)
    keywords = {"on_load": WEIGH, "on_store": POWER, "dtype": "float32", "scalars": [0, 1]}
    texfft.rfft(gpu.put(x), out=out, arrays=[out[1:3]], **keywords)
    check(gpu, out, abs(scipy.fft.rfft(x * weights[1:3].ravel()[:256])) ** 2)


def test_an_edit_to_what_a_hooks_text_includes_is_noticed(gpu, tmp_path, monkeypatch):
    x, hook = gpu.put(np.ones(4, "complex64")), "auto on_store(auto value, auto at) { return value * kGain; }"
    monkeypatch.chdir(tmp_path)
    for gain in (2, 3):
        (tmp_path / "gain.cuh").write_text(f"constexpr float kGain = {gain};\n")
        assert gpu.get(texfft.fft(x, on_store=f'#include "gain.cuh"\n{hook}')).tolist() == [4 * gain, 0, 0, 0]
    with pytest.raises(ValueError, match="write out the name"):
        texfft.fft(x, on_store=f'#define FILE "gain.cuh"\n#include FILE\n{hook}')


STRETCHED = """
#include <texfft/lut/device/source.cuh>
#include "stretch.cuh"
template <class Real>
struct TwiddleSource {
  static constexpr texfft::Storage kStorage = texfft::Storage::none;
  static TEXFFT_DEVICE texfft::Complex<Real> lookup(const auto&, int stage, int i) {
    return texfft::exact_turn<Real>(i, 1 << stage) * Real{kStretch};
  }
};
"""


@pytest.mark.parametrize("gpu", [CuPy], indirect=True)
def test_an_edit_to_a_twiddle_file_is_noticed(gpu, noise, tmp_path, monkeypatch):
    values = noise(ROWS, "complex64")
    x, expected = gpu.put(values), scipy.fft.fft(values)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.cuh").write_text(STRETCHED)
    (tmp_path / "stretch.cuh").write_text("constexpr int kStretch = 2;")
    plan = texfft.Plan(x, axes=1, twiddles="mine.cuh")
    assert abs(gpu.get(texfft.fft(x, twiddles="mine.cuh")) - expected).max() > 1
    (tmp_path / "stretch.cuh").write_text("constexpr int kStretch = 1;")
    check(gpu, texfft.fft(x, twiddles="mine.cuh"), expected)
    check(gpu, plan.forward(x), expected)
    misses = texfft.cache_info().misses
    texfft.fft(x, twiddles="mine.cuh")
    assert texfft.cache_info().misses == misses
    (tmp_path / "mine.cuh").unlink()
    check(gpu, plan.forward(x), expected)


def test_an_edit_to_a_hooks_file_or_to_what_it_includes_is_noticed(gpu, tmp_path):
    x, hook, included = gpu.put(np.ones(4, "complex64")), tmp_path / "hook.cuh", tmp_path / "gain.cuh"
    hook.write_text('#include "gain.cuh"\nauto on_store(auto value, auto at) { return value * kGain; }\n')
    for gain in (2, 3):
        included.write_text(f"constexpr float kGain = {gain};\n")
        assert gpu.get(texfft.fft(x, on_store=hook)).tolist() == [4 * gain, 0, 0, 0]
    misses = texfft.cache_info().misses
    texfft.fft(x, on_store=str(hook))
    assert texfft.cache_info().misses == misses
    hook.write_text("\n\nauto on_store(auto value, auto at) { return vaule; }\n")
    with pytest.raises(RuntimeError, match=r"hook\.cuh[:(]3"):
        texfft.fft(x, on_store=hook)


@pytest.mark.parametrize("gpu", [CuPy], indirect=True)
def test_the_phase_correlation_example_finds_a_shift(gpu, noise):
    shift_of = runpy.run_path(Path(__file__).parents[2] / "docs/examples/phase_correlation.py")["shift_of"]
    image = noise((16, 16), "float32")
    assert shift_of(gpu.put(np.roll(image, (3, -5), (0, 1))), gpu.put(image)) == [3, -5]


def test_what_the_pipeline_lacks(noise):
    small, large = noise(ROWS, "int16"), np.ones((1025, 256), "float16")
    assert_close(texfft.fft(small, dtype="complex64", devices=[0]), scipy.fft.fft(small).astype("complex64"))
    assert "GPU 0" in str(texfft.Plan(large, axes=1))
    assert "on CPU" in str(texfft.Plan(large, axes=1, scale=2))
    for call, cause in [
        (lambda **where: texfft.fft(small, scale=2, **where), "a transform with scale="),
        (lambda **where: texfft.irfft(small, dtype="int16", **where), "a transform with dtype="),
        (lambda **where: texfft.dct(small, **where), "a cosine or sine transform"),
        (lambda **where: texfft.fftconvolve(small, small, dtype="int8", **where), "a convolution with dtype="),
        (lambda **where: texfft.spectral_operator(small, 2, **where), "a spectral operator"),
        (lambda **where: texfft.stft(small, 8, **where), "stft"),
        (lambda **where: texfft.welch(small, **where), "welch"),
    ]:
        call(devices="cpu")
        with pytest.raises(NotImplementedError, match=f"{cause} cannot be shared among devices"):
            call(devices=[0])
