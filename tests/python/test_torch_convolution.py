import runpy
from functools import partial
from pathlib import Path

import pytest
import texfft
from tensors import assert_same, assert_same_with_gradients, check_derivatives, torch, with_gradients
from texfft import torch as ours

BOUNDARIES = ["zero", "nearest", "reflect", "mirror", "wrap"]
BORDERS = [(mode, boundary) for mode in ("full", "same") for boundary in BOUNDARIES]


def check(x, taps, mode, dim=None, **keywords):
    function = partial(ours.fftconvolve, mode=mode, dim=dim, **keywords)
    assert_same(function(x, taps), texfft.fftconvolve(x.detach(), taps.detach(), mode, dim, **keywords))
    check_derivatives(function, x, taps)


@pytest.mark.parametrize(("mode", "boundary"), [*BORDERS, ("valid", "zero"), ("circular", "zero")])
def test_every_mode_and_boundary(tensor, mode, boundary):
    check(tensor(7), tensor(4), mode, boundary=boundary)
    check(tensor((4, 5), "complex128"), tensor((3, 2), "complex128"), mode, boundary=boundary)
    check(tensor((2, 1, 5)), tensor((1, 3, 3), "complex128"), mode, -1, boundary=boundary)
    check(tensor((2, 3)), tensor((2, 1)), mode, 1, boundary=boundary)


@pytest.mark.parametrize(("mode", "boundary"), [*BORDERS, ("valid", "zero")])
@pytest.mark.parametrize("samples", [1, 2, 3])
def test_a_filter_longer_than_the_signal(tensor, mode, boundary, samples):
    check(tensor(samples), tensor(8), mode, boundary=boundary)


@pytest.mark.parametrize(("mode", "boundary"), [*(("same", boundary) for boundary in BOUNDARIES), ("circular", "zero")])
def test_anchors(tensor, mode, boundary):
    check(tensor((4, 5)), tensor((3, 4)), mode, (1, 0), boundary=boundary, anchor=(3, 0))


def test_the_operator_passes_opcheck(tensor):
    x, taps = tensor((2, 3, 9), "float32"), tensor((1, 3, 4), "float32")
    results = torch.library.opcheck(torch.ops.texfft.convolve, (x, taps, [-1], "same", "mirror", [], None))
    assert set(results.values()) == {"SUCCESS"}


def test_vmap_over_either_tensor(tensor):
    x, taps = tensor((7, 3)), tensor((3, 4))
    assert_same(torch.vmap(ours.fftconvolve, (1, 0))(x, taps), ours.fftconvolve(x.T, taps, dim=1))
    assert_same(torch.vmap(ours.fftconvolve, (None, 0))(x[:, 0], taps), ours.fftconvolve(x.T[:1], taps, dim=1))


def direct(u, k, pre_gate=1, post_gate=1, skip=None):
    v = pre_gate * u
    sums = torch.nn.functional.conv1d(v, k.flip(1)[:, None], padding=k.shape[1] - 1, groups=len(k))[..., : u.shape[2]]
    return post_gate * (sums if skip is None else sums + skip[:, None] * v)


def gated(u, k, pre_gate, post_gate, skip):
    return ours.causal_conv(u, k, pre_gate=pre_gate, post_gate=post_gate, skip=skip)


def gated_inputs(tensor, taps, dtype="float64"):
    return [tensor(shape, dtype) for shape in ((2, 3, 20), (3, taps), (2, 3, 20), (2, 3, 20), 3)]


@pytest.mark.parametrize("taps", [1, 7, 20, 33])
def test_causal_conv_is_the_direct_sum(tensor, taps):
    inputs = gated_inputs(tensor, taps)
    assert_same_with_gradients(ours.causal_conv, direct, *inputs[:2])
    assert_same_with_gradients(gated, direct, *inputs)
    check_derivatives(gated, *inputs)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_is_single_rounded_once(tensor, dtype):
    dtype = getattr(torch, dtype)
    narrow = [x.to(dtype) for x in gated_inputs(tensor, 7)]
    for function, inputs in ((ours.causal_conv, narrow[:2]), (gated, narrow)):
        result, *gradients = with_gradients(function, *inputs)
        wide = [x.float() for x in inputs]
        exact = function(*wide)
        expected = exact, *torch.autograd.grad(exact, wide, result.detach().float())
        for got, single in zip((result, *gradients), expected, strict=True):
            assert got.dtype == dtype
            assert torch.equal(got, single.to(dtype))


def test_autocast_narrows_the_result_alone(tensor):
    u, k = gated_inputs(tensor, 7, "float32")[:2]
    with torch.autocast(u.device.type, torch.bfloat16):
        result, double, spectrum = ours.causal_conv(u, k), ours.causal_conv(u.double(), k), ours.rfft(u)
    assert torch.equal(result, ours.causal_conv(u, k).bfloat16())
    assert (double.dtype, spectrum.dtype) == (torch.float64, torch.complex64)


def test_autograd_saves_the_inputs_alone(tensor):
    u, k = (x.bfloat16() for x in gated_inputs(tensor, 7)[:2])
    saved = set()
    with torch.autograd.graph.saved_tensors_hooks(lambda x: saved.add(x.data_ptr()) or x, lambda x: x):
        ours.causal_conv(u, k)
    assert saved == {u.data_ptr(), k.data_ptr()}


def test_an_empty_batch_gives_the_filter_a_gradient_of_zero(tensor):
    result, _, gradient = with_gradients(ours.causal_conv, tensor((0, 3, 8)), tensor((3, 4)))
    assert result.shape == (0, 3, 8)
    assert gradient.tolist() == [[0] * 4] * 3


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda u, k: ours.causal_conv(u, k[:2]), r"not \(2, 3, 8\) and \(2, 4\)"),
        (lambda u, k: ours.causal_conv(u, k[:, :0]), "empty axis"),
        (lambda u, k: ours.causal_conv(u, k[:, :0], skip=k[:, 0]), "empty axis"),
        (lambda u, k: ours.causal_conv(u, k, skip=k), r"skip has shape \(3, 4\), but must have \(3,\)"),
        (lambda u, k: ours.causal_conv(u, k, post_gate=u[0]), "post_gate has shape"),
        (lambda u, k: ours.causal_conv(u, k.to("meta")), "on cpu and .* on meta"),
        (lambda u, k: ours.fftconvolve(u, k), "same dimensionality"),
        (lambda u, k: ours.fftconvolve(k, k, "middle"), "'middle'"),
        (lambda u, k: ours.fftconvolve(k, k[:2], dim=1), "broadcast"),
        (lambda u, k: ours.fftconvolve(k, k, "valid", anchor=(1, 1)), "needs mode same or circular"),
    ],
)
def test_bad_arguments_name_their_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(torch.ones(2, 3, 8), torch.ones(3, 4))


def test_the_example_learns_as_it_does_with_torch_fft():
    example = runpy.run_path(Path(__file__).parents[2] / "docs/examples/long_convolution.py")
    losses, expected = (example["train"](example[name]) for name in ("with_texfft", "with_torch_fft"))
    assert losses[-1] < losses[0] / 50
    assert losses == pytest.approx(expected, rel=1e-3)
