"""Against PyTorch's own OpInfo samples, and inside torchaudio's transforms."""

import sys
import unittest
from types import SimpleNamespace

import pytest
from tensors import assert_same, torch
from texfft import torch as ours

pytestmark = pytest.mark.filterwarnings("ignore:A window was not provided", "ignore:stft with return_complex=False")

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
NAMES = [*(family + suffix for family in FAMILIES for suffix in ("", "2", "n")), "stft", "istft"]


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    torch.manual_seed(1)
    return request.param


def op_info(name):
    if "expecttest" not in sys.modules:  # of which PyTorch's test tools take a base class that the samples do not use
        sys.modules["expecttest"] = SimpleNamespace(TestCase=unittest.TestCase)
    if name in ("stft", "istft"):
        from torch.testing._internal.common_methods_invocations import op_db
    else:
        from torch.testing._internal.opinfo.definitions.fft import op_db
    return next(info for info in op_db if info.name.removeprefix("fft.") == name)


def on(device, value):
    return value.to(device) if isinstance(value, torch.Tensor) else value


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128", "int16", "int64", "bool"])
@pytest.mark.parametrize("name", NAMES)
def test_opinfo_samples(device, name, dtype):
    """The reference runs on the CPU, since cuFFT departs from it for a spectrum that is not Hermitian."""
    info, dtype = op_info(name), getattr(torch, dtype)
    if dtype not in info.supported_dtypes("cpu"):
        pytest.skip("PyTorch does not take this type")
    for sample in info.sample_inputs("cpu", dtype, requires_grad=dtype.is_floating_point or dtype.is_complex):
        if (window := sample.kwargs.get("window")) is not None:  # which may be a slice that is outside the graph
            window = sample.kwargs["window"] = window.detach().requires_grad_()
        keywords = {keyword: on(device, value) for keyword, value in sample.kwargs.items()}
        got = getattr(ours, name)(sample.input.to(device), *sample.args, **keywords)
        expected = info.op(sample.input, *sample.args, **sample.kwargs).to(device)
        assert_same(got, expected)
        if got.requires_grad:
            inputs = [x for x in (sample.input, window) if x is not None]
            cotangent = torch.randn(got.shape, dtype=got.dtype).to(device)
            for pair in zip(*(torch.autograd.grad(y, inputs, cotangent) for y in (got, expected)), strict=True):
                assert_same(*pair)


@pytest.mark.parametrize("name", NAMES[:-2])
def test_opinfo_errors(name):
    for case in op_info(name).error_inputs("cpu"):
        with pytest.raises(case.error_type):
            getattr(ours, name)(case.sample_input.input, *case.sample_input.args, **case.sample_input.kwargs)


def complex_spectrogram(audio):
    return audio.Spectrogram(64, power=None, normalized=True)


AUDIO = {
    "Spectrogram": lambda audio: [audio.Spectrogram(64, 48, pad=3)],
    "normalised by the window": lambda audio: [audio.Spectrogram(64, normalized="window", power=1)],
    "normalised by the frame": lambda audio: [audio.Spectrogram(64, normalized="frame_length", onesided=False)],
    "InverseSpectrogram": lambda audio: [complex_spectrogram(audio), audio.InverseSpectrogram(64, normalized=True)],
    "MelSpectrogram": lambda audio: [audio.MelSpectrogram(n_fft=64, n_mels=8, normalized=True)],
    "MFCC": lambda audio: [audio.MFCC(n_mfcc=4, melkwargs={"n_fft": 64, "n_mels": 8})],
    "LFCC": lambda audio: [audio.LFCC(n_filter=8, n_lfcc=4, speckwargs={"n_fft": 64})],
    "SpectralCentroid": lambda audio: [audio.SpectralCentroid(8000, 64)],
    "GriffinLim": lambda audio: [audio.Spectrogram(64), audio.GriffinLim(64, 3, rand_init=False)],
    "TimeStretch": lambda audio: [complex_spectrogram(audio), audio.TimeStretch(n_freq=33, fixed_rate=1.3)],
    "FFTConvolve": lambda audio: [lambda x: audio.FFTConvolve("same")(x, x[..., :31])],
}


@pytest.mark.parametrize("name", AUDIO)
def test_torchaudio_trains(device, monkeypatch, name):
    stages = AUDIO[name](pytest.importorskip("torchaudio").transforms)
    stages = [stage.to(device, torch.float64) if isinstance(stage, torch.nn.Module) else stage for stage in stages]
    x = torch.randn(2, 3, 500, dtype=torch.float64, device=device, requires_grad=True)

    def result_and_gradient():
        y = x
        for stage in stages:
            y = stage(y)
        return y, torch.autograd.grad(y, x, y.detach())[0]

    expected = result_and_gradient()
    for attribute, value in (("fft", ours), ("stft", ours.stft), ("istft", ours.istft)):
        monkeypatch.setattr(torch, attribute, value)
    torch.testing.assert_close(result_and_gradient(), expected)
