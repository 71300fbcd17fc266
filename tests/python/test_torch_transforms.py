from functools import partial

import pytest
import texfft
from tensors import assert_same, assert_same_with_gradients, check_derivatives, torch
from texfft import torch as ours

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
FORMS = [
    ("", {}),
    ("", {"n": 9, "dim": 0, "norm": "ortho"}),
    ("", {"n": 4, "norm": "forward"}),
    ("", {"n": 1}),
    ("2", {}),
    ("2", {"s": (2, 7), "dim": (2, 0)}),
    ("n", {"norm": "forward"}),
    ("n", {"s": (6, -1), "norm": "ortho"}),
    ("n", {"dim": 1}),
]


def types_of(family):
    return ["float64"] if family in ("rfft", "ihfft") else ["complex128", "float64"]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("suffix", "keywords"), FORMS)
def test_values_and_gradients_are_those_of_torch_fft(tensor, family, suffix, keywords):
    function, reference = (partial(getattr(module, family + suffix), **keywords) for module in (ours, torch.fft))
    for dtype in types_of(family):
        assert_same_with_gradients(function, reference, tensor((3, 4, 5), dtype))
    check_derivatives(function, tensor((3, 4, 5), types_of(family)[0]))


@pytest.mark.parametrize("family", FAMILIES)
def test_views_and_narrow_types(tensor, family):
    function, reference = getattr(ours, family), getattr(torch.fft, family)
    x = tensor((6, 8), types_of(family)[0])
    for view in (x.T, x.conj(), x[::2, 1:], x[:1].expand(3, 8)):
        assert_same_with_gradients(function, reference, view)
    for dtype in (torch.float16, torch.bfloat16, torch.int32, torch.bool):
        narrow = (10 * x.real).to(dtype)
        assert_same(function(narrow), reference(narrow.float()))


def test_an_empty_batch(tensor):
    x = tensor((0, 8))
    result = ours.rfft(x)
    assert result.shape == (0, 5)
    assert torch.autograd.grad(result.abs().sum(), x)[0].shape == (0, 8)


@pytest.mark.parametrize("family", ["fft", "ifft", "rfft", "irfft"])
def test_the_operator_passes_opcheck(tensor, family):
    x = tensor((5, 3, 4), "float32" if family == "rfft" else "complex64").detach().permute(2, 1, 0).requires_grad_()
    results = torch.library.opcheck(torch.ops.texfft.transform, (x, family, [-3, -1], [6, 4], "ortho", None))
    assert set(results.values()) == {"SUCCESS"}
    bare = partial(torch.ops.texfft.transform, family=family, dims=[-1], lengths=[4], norm="backward", twiddles=None)
    assert_same(torch.vmap(bare, 1, 1)(x), bare(x))


def test_torch_func(tensor):
    def energy(module):
        return lambda x: module.irfft(module.rfft(x, dim=0) ** 2, dim=0).pow(2).sum()

    x = tensor((6, 3, 2)).detach()
    for transformed in (
        lambda f: torch.vmap(f, in_dims=1),
        lambda f: torch.vmap(torch.vmap(torch.func.grad(f), in_dims=1), in_dims=2),
        torch.func.jacfwd,
        torch.func.hessian,
        lambda f: torch.func.jacfwd(torch.vmap(f, in_dims=1)),
    ):
        assert_same(transformed(energy(ours))(x), transformed(energy(torch.fft))(x))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda x: ours.fft(x.numpy()), TypeError, "input must be a tensor, not ndarray"),
        (lambda x: ours.rfft(x * 1j), TypeError, "must be real"),
        (lambda x: ours.fft(x, 0), ValueError, "number of data points"),
        (lambda x: ours.irfft(x[:, :1]), ValueError, "number of data points"),
        (lambda x: ours.irfft(x[:, :0]), ValueError, "number of data points"),
        (lambda x: ours.fft(x, dim=(0, 1)), TypeError, "as an integer"),
        (lambda x: ours.fft(x, dim=2), IndexError, "exceeds dimensionality"),
        (lambda x: ours.fftn(x, dim=(1, -1)), ValueError, "unique"),
        (lambda x: ours.fft(x, norm="unit"), ValueError, "'unit'"),
    ],
)
def test_bad_arguments_name_their_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call(torch.ones(2, 4))


def test_narrow_and_real_input_is_not_cast(tensor):
    x = tensor((3, 8), "float32").detach().bfloat16().requires_grad_()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        results = ours.fft(x), ours.rfft(x), texfft.irfft(x)
    assert "aten::_to_copy" not in {event.name for event in profile.events()}
    for result, reference in zip(results, (torch.fft.fft, torch.fft.rfft, torch.fft.irfft), strict=True):
        expected = reference(x.float())
        assert_same(result, expected)
        got, wanted = (torch.autograd.grad(each, x, expected.detach())[0] for each in (result, expected))
        torch.testing.assert_close(got, wanted)
    arguments = x, "fft", [-1], [8], "ortho", None, True
    assert set(torch.library.opcheck(torch.ops.texfft.transform, arguments).values()) == {"SUCCESS"}
