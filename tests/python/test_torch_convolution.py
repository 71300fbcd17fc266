from functools import partial

import pytest
import texfft
from tensors import assert_same, check_derivatives, torch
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


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda u, k: ours.fftconvolve(k, k.to("meta")), "on cpu and .* on meta"),
        (lambda u, k: ours.fftconvolve(k, k[:, :0]), "empty axis"),
        (lambda u, k: ours.fftconvolve(u, k), "same dimensionality"),
        (lambda u, k: ours.fftconvolve(k, k, "middle"), "'middle'"),
        (lambda u, k: ours.fftconvolve(k, k[:2], dim=1), "broadcast"),
        (lambda u, k: ours.fftconvolve(k, k, "valid", anchor=(1, 1)), "needs mode same or circular"),
    ],
)
def test_bad_arguments_name_their_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(torch.ones(2, 3, 8), torch.ones(3, 4))
