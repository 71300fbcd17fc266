"""`texfft.torch` in the place of `torch.fft`, `torch.stft` and `torch.istft`."""

import pickle
from functools import partial

import numpy as np
import pytest
from programs import run_program
from tensors import assert_same, assert_same_with_gradients, check_derivatives, torch
from texfft import torch as ours

pytestmark = pytest.mark.filterwarnings("ignore:A window was not provided", "ignore:stft with return_complex=False")


def test_every_function_of_torch_fft_is_there():
    for name in set(torch.fft.__all__) - {"Tensor"}:
        assert name in ours.__all__
        assert pickle.loads(pickle.dumps(getattr(ours, name))) is getattr(ours, name)
    for module, name in (("functions", "fft"), ("trigonometric", "dct"), ("stft", "stft"), ("causal", "causal_conv")):
        assert pickle.loads(f"ctexfft.torch._{module}\n{name}\n.".encode()) is getattr(ours, name)  # as 7a585a6 wrote
    assert ours.ifftshift(ours.fftshift(ours.fftfreq(4))).tolist() == [0, 0.25, -0.5, -0.25]
    assert ours.rfftfreq(4, 0.5).tolist() == [0, 0.5, 1]


@pytest.mark.parametrize(
    "call",
    [
        lambda fft, x: fft.fft(x, n=torch.tensor(2)),
        lambda fft, x: fft.irfft(x, np.int64(7), torch.tensor(0)),
        lambda fft, x: fft.rfftn(x, s=(torch.tensor(2), np.int32(6))),
        lambda fft, x: fft.fft2(x, x.shape),
        lambda fft, x: fft.fftn(x, dim=()),
        lambda fft, x: fft.ifftn(x * 1j, s=[], norm="ortho"),
        lambda fft, x: fft.fftn(x[0, 0]),
        lambda fft, x: fft.hfft(x, axis=0),
        lambda fft, x: fft.rfftn(x=x, axis=(1, 0), out=None),
    ],
)
def test_arguments_are_given_as_to_torch_fft(tensor, call):
    assert_same_with_gradients(partial(call, ours), partial(call, torch.fft), tensor((3, 4)))


def test_out(tensor):
    x = tensor((3, 4), "complex128").detach()
    for name in ("fft", "irfft2"):
        expected = getattr(torch.fft, name)(x)
        for out in (expected.new_empty(0), torch.empty_like(expected.T).T):
            assert getattr(ours, name)(x, out=out) is out
            assert_same(out, expected)
    expected = torch.fft.ifft(x)
    assert_same(ours.ifft(x, out=x), expected)
    with pytest.raises(RuntimeError, match=r"out holds torch\.float64"):
        ours.fft(x, out=x.real.clone())
    with pytest.raises(RuntimeError, match="don't support automatic differentiation"):
        ours.fft(tensor((3, 4)), out=x)
    with pytest.raises(TypeError, match="two names"):
        ours.fft(x, dim=0, axis=1)


def test_a_spectrogram_is_normalised_in_place():
    x = torch.ones(4, requires_grad=True)
    s = ours.stft(x, 4, center=False)
    s /= 2
    assert torch.autograd.grad(s[0].real.sum(), x)[0].tolist() == [0.5] * 4


@pytest.mark.parametrize(
    "call",
    [
        lambda x: ours.ihfft(x),
        lambda x: ours.fftn(x * 1j, dim=()),
        lambda x: ours.dct(x * 1j),
        lambda x: ours.stft(x, 4),
        lambda x: ours.stft(x.flatten(), 4, power=1),
        lambda x: ours.istft(x * 1j, 4),
        lambda x: ours.fftconvolve(x, x[:1, :1, :2]),
        lambda x: ours.fftconvolve(x, x[:1, :1, :1]),
        lambda x: ours.causal_conv(x, x[0]),
    ],
)
def test_a_result_is_no_view(tensor, call):
    x = tensor((2, 3, 8))
    assert not call(x)._is_view()
    assert not call(x.detach())._is_view()
    assert_same_with_gradients(lambda x: call(x).mul_(2), lambda x: call(x) * 2, x)


@pytest.mark.parametrize(
    ("types", "keywords"),
    [
        (("float64", "float64"), {"return_complex": False}),
        (("float64", "complex128"), {}),
        (("complex128", "complex128"), {"normalized": True, "return_complex": False}),
        (("float64", "float64"), {"center": False, "align_to_window": True, "return_complex": True}),
    ],
)
def test_stft_takes_what_pytorchs_does(tensor, types, keywords):
    def spectra(module, x, window):
        return module.stft(x, torch.tensor(8), np.int64(3), 6, window, **keywords)

    inputs = tensor((2, 21), types[0]), tensor(6, types[1])
    assert_same_with_gradients(partial(spectra, ours), partial(spectra, torch), *inputs)
    assert_same(*(spectra(module, inputs[0], inputs[1].detach()) for module in (ours, torch)))


def test_a_double_window_gives_a_double_result(tensor):
    x, window = tensor(21, "float32"), tensor(8).detach()
    assert_same(*(module.stft(x, 8, window=window, return_complex=True) for module in (ours, torch)))


def test_istft_takes_a_complex_window(tensor):
    def signal(module, spectra, window):
        return module.istft(spectra, 8, window=1 + window, length=torch.tensor(7), return_complex=True)

    inputs = tensor((2, 8, 5), "complex128"), tensor(8, "complex128")
    assert_same_with_gradients(partial(signal, ours), partial(signal, torch), *inputs)
    check_derivatives(partial(signal, ours), *inputs)
    with pytest.raises(ValueError, match="complex window needs return_complex"):
        ours.istft(inputs[0], 8, window=inputs[1])


def test_a_program_on_the_cpu_starts_neither_cuda_nor_threads():
    """It also shows that PyTorch may be imported second, and that an old one is named."""
    run_program(
        """
        import os, sys
        assert "torch" not in sys.modules
        import torch
        version, torch.__version__ = torch.__version__, type(torch.__version__)("2.5.1")
        try:
            import texfft.torch
        except ImportError as error:
            assert "2.6 or later, but this is 2.5.1" in str(error)
        assert "texfft.torch" not in sys.modules
        torch.__version__ = version
        import texfft.torch as ours

        def threads():
            return len(os.listdir("/proc/self/task"))

        torch.set_num_threads(1)
        texfft._core.choose_device = None  # the first call that would start CUDA
        x, before = torch.ones(1 << 19), threads()
        assert ours.rfft(x)[0] == texfft.rfft(x)[0] == texfft.Plan(x).forward(x)[0] == 1 << 19
        ours.dct(x), ours.istft(ours.stft(x, 256), 256), ours.fftconvolve(x, x[:99]), texfft.Convolver(x, x[:99])(x)
        ours.causal_conv(x[None, None], x[None, :99]), texfft.welch(x), texfft.StreamingConvolver(x, x[:99]).push(x)
        assert threads() == before

        torch.set_num_threads(3)
        x.sum()  # PyTorch starts its own
        before = threads()
        ours.rfft(x)
        assert threads() == before + 2
        if (child := os.fork()) == 0:
            os._exit(int(torch.cuda.device_count() > 0 and torch.ones(1, device="cuda").item() != 1))
        assert os.waitpid(child, 0)[1] == 0
        """
    )
