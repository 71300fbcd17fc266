"""`stft` and `istft` against PyTorch's: the plain functions, and the operators."""

import random
import runpy
import warnings
from functools import partial
from pathlib import Path

import pytest
import texfft
from tensors import assert_same, assert_same_with_gradients, check_derivatives, torch
from texfft import torch as ours

pytestmark = pytest.mark.filterwarnings("ignore:A window was not provided", "ignore:.*padded with zeros")

STFTS = [
    ("float64", {"n_fft": 12}),
    ("float64", {"n_fft": 9, "hop_length": 2, "win_length": 6, "pad_mode": "circular", "normalized": True}),
    ("float64", {"n_fft": 12, "hop_length": 13, "pad_mode": "replicate", "onesided": False}),
    ("complex128", {"n_fft": 12, "hop_length": 5, "center": False}),
    ("complex128", {"n_fft": 9, "pad_mode": "constant"}),
]
ISTFTS = [
    (7, {"n_fft": 12}),
    (5, {"n_fft": 9, "hop_length": 2, "win_length": 6, "normalized": True, "length": 7}),
    (12, {"n_fft": 12, "hop_length": 5, "center": False, "length": 50}),
    (12, {"n_fft": 12, "hop_length": 5, "return_complex": True}),
]


def window_for(tensor, keywords):
    return (1 + tensor(keywords.get("win_length", keywords["n_fft"]))).detach()


def check_against(reference, plain, operator, x, window):
    for taper in (None, window):
        expected, got = reference(x.detach(), window=taper), plain(x.detach(), window=taper)
        assert_same(got, expected)
        assert got.stride()[-2:] == expected.stride()[-2:] or expected.ndim < 3
        for function in (plain, operator):
            assert_same_with_gradients(partial(function, window=taper), partial(reference, window=taper), x)
    assert torch.autograd.gradgradcheck(partial(operator, window=window), x, fast_mode=True)
    with_window = [lambda x, window, each=each: each(x, window=window) for each in (operator, reference)]
    assert_same_with_gradients(*with_window, x, window.requires_grad_())
    check_derivatives(with_window[0], x, window)


@pytest.mark.parametrize(("dtype", "keywords"), STFTS)
def test_stft_is_pytorchs(tensor, dtype, keywords):
    functions = (partial(module.stft, return_complex=True, **keywords) for module in (torch, texfft, ours))
    check_against(*functions, tensor((2, 31), dtype), window_for(tensor, keywords))


@pytest.mark.parametrize(("bins", "keywords"), ISTFTS)
def test_istft_is_pytorchs(tensor, bins, keywords):
    functions = (partial(module.istft, **keywords) for module in (torch, texfft, ours))
    check_against(*functions, tensor((2, bins, 6), "complex128"), window_for(tensor, keywords))


@pytest.mark.parametrize("power", [1, 2, 0.6])
def test_power(tensor, power):
    def reference(x):
        return torch.stft(x, 12, normalized=True, return_complex=True).abs() ** power

    x, function = tensor(31), partial(ours.stft, n_fft=12, normalized=True, power=power)
    assert_same(function(x.detach()), reference(x))
    assert_same_with_gradients(function, reference, x)


def test_istft_refuses_the_windows_that_pytorch_refuses():
    rng, outcomes = random.Random(1), []

    def refuses(function, *arguments, **keywords):
        try:
            function(*arguments, **keywords)
        except RuntimeError as error:
            return "window overlap add min" in str(error) or error
        return False

    for _ in range(200):
        n_fft, count = rng.randint(2, 9), rng.randint(2, 30)
        width = rng.randint(1, n_fft)
        window = torch.tensor([float(rng.random() > 0.15) for _ in range(width)])
        hop = rng.randint(1, width)
        arguments = torch.ones(n_fft // 2 + 1, count) * 1j, n_fft, hop, width
        keywords = {"center": rng.random() < 0.7, "length": rng.choice([None, rng.randint(1, hop * count + 9)])}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            outcomes.append(refuses(torch.istft, *arguments, window, onesided=True, **keywords))
            for function, taper in ((texfft.istft, window), (ours.istft, window.clone().requires_grad_())):
                assert refuses(function, *arguments, taper, onesided=True, **keywords) is outcomes[-1]
    assert 40 < sum(outcomes) < 160


def test_narrow_input(tensor):
    x = 100 * tensor((2, 31), "float32").detach()
    for narrow in (x.half(), x.bfloat16(), x.short(), x.long()):
        assert_same(ours.stft(narrow, 12), torch.stft(narrow.float(), 12, return_complex=True))
    x = x.bfloat16().requires_grad_()
    assert torch.autograd.grad(ours.stft(x, 12, power=2).sum(), x)[0].dtype == torch.bfloat16


def test_the_operators_pass_opcheck(tensor):
    x, spectra, window = tensor((2, 31), "float32"), tensor((2, 6, 7), "complex64"), 1 + tensor(12, "float32").detach()
    for operator, first, rest in [
        (torch.ops.texfft.stft, x, (window, 3, True, "reflect", True, 0.5, None, None)),
        (torch.ops.texfft.stft, x.detach(), (window, 3, False, "reflect", False, 1.0, 2.0, None)),
        (torch.ops.texfft.istft, spectra, (window, 3, True, 15, False, 2.0, None)),
    ]:
        assert set(torch.library.opcheck(operator, (first, *rest)).values()) == {"SUCCESS"}
        batched = torch.vmap(operator, (0, *[None] * len(rest)))
        assert_same(batched(first.detach(), *rest), operator(first.detach(), *rest))


def masked(module, x, window):
    spectra = module.stft(x, 12, window=window, return_complex=True)
    return module.istft(spectra * spectra.abs(), 12, window=window, length=x.shape[-1])


def test_torch_func(tensor):
    x, windows = tensor((3, 31)).detach(), 1 + tensor((3, 12)).detach()

    def gradients(module):
        return torch.func.grad(lambda x, window: masked(module, x, window).square().sum(), (0, 1))

    got = torch.vmap(gradients(ours))(x, windows)
    for i in range(3):
        for each, expected in zip(got, gradients(torch)(x[i], windows[i]), strict=True):
            assert_same(each[i], expected)


@pytest.mark.parametrize("learnt", [False, True], ids=["a fixed window", "a learnt window"])
def test_one_compiled_graph_serves_every_batch(tensor, learnt):
    torch.compiler.reset()
    window = (1 + tensor(12)).detach().requires_grad_(learnt)
    compiled = torch.compile(lambda x: masked(ours, x, window), backend="aot_eager", fullgraph=True)
    torch._dynamo.mark_dynamic(first := tensor((4, 31)), 0)
    assert_same_with_gradients(compiled, lambda x: masked(torch, x, window), first)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_same_with_gradients(compiled, lambda x: masked(torch, x, window), tensor((5, 31)))


def test_the_mel_example_finds_a_tone():
    example = runpy.run_path(Path(__file__).parents[2] / "docs/examples/mel_spectrogram.py")
    tone = (16384 * torch.sin(torch.arange(4000) * (2 * torch.pi * 1000 / 16000))).round().short()
    bands = example["log_mel"](tone.cuda() if torch.cuda.is_available() else tone).cpu()
    assert bands.shape == (80, 26)
    # 1000 Hz is 28.5 of the 81 steps to 8000 Hz. The window spreads an amplitude of 0.5 over bins of 25, 50 and 25.
    assert bands[:, 10].topk(2).indices.sort().values.tolist() == [27, 28]
    assert float((10 ** bands[:, 10]).sum()) == pytest.approx(25**2 + 50**2 + 25**2, rel=1e-3)
