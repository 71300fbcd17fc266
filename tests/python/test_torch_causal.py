import runpy
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import pytest
from tensors import assert_same, assert_same_with_gradients, check_derivatives, needs_gpu, torch, with_gradients
from texfft import torch as ours


def direct(u, k, pre_gate=1, post_gate=1, skip=None):
    v = pre_gate * u
    sums = torch.nn.functional.conv1d(v, k.flip(1)[:, None], padding=k.shape[1] - 1, groups=len(k))[..., : u.shape[2]]
    return post_gate * (sums if skip is None else sums + skip[:, None] * v)


def gated(u, k, pre_gate, post_gate, skip):
    return ours.causal_conv(u, k, pre_gate=pre_gate, post_gate=post_gate, skip=skip)


def by_torch_fft(u, k, pre_gate, post_gate, skip):
    v, n = pre_gate * u, 2 * u.shape[2]
    sums = torch.fft.irfft(torch.fft.rfft(v, n) * torch.fft.rfft(k, n), n)[..., : u.shape[2]]
    return post_gate * (sums + skip[:, None] * v)


def gated_inputs(tensor, taps, dtype="float64", shape=(2, 3, 20)):
    return [tensor(each, dtype) for each in (shape, (shape[1], taps), shape, shape, shape[1])]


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


def test_a_large_batch_does_not_spoil_the_filters_gradient():
    u, k = torch.full((99_999, 1, 2), 0.1), torch.ones(1, 2, requires_grad=True)
    ours.causal_conv(u, k).sum().backward()
    torch.testing.assert_close(k.grad, torch.tensor([[19_999.8, 9_999.9]]), rtol=1e-6, atol=0)


def test_any_gradients_may_be_wanted(tensor):
    inputs = gated_inputs(tensor, 7)
    _, *expected = with_gradients(direct, *inputs)
    for places in (*combinations(range(5), 1), *combinations(range(5), 2)):
        result = gated(*(x if i in places else x.detach() for i, x in enumerate(inputs)))
        for i, gradient in zip(places, torch.autograd.grad(result, [inputs[i] for i in places], result), strict=True):
            assert_same(gradient, expected[i])


def test_views_are_read_where_they_lie(tensor):
    def of_views(function, projected, filters):
        u, pre_gate, post_gate = projected[..., 1:].chunk(3, 1)
        return function(
            u, filters[:, 2:], pre_gate.flip(2).mT.contiguous().mT, post_gate[:1].expand_as(u), filters[:, 0]
        )

    inputs = tensor((2, 9, 21)), tensor((3, 9))
    assert_same_with_gradients(lambda *x: of_views(gated, *x), lambda *x: of_views(direct, *x), *inputs)


@pytest.mark.parametrize("types", [("bfloat16", "float32"), ("float16", "float64"), ("float32", "float64")])
def test_each_tensor_has_its_own_type(tensor, types):
    narrow, wide = (getattr(torch, name) for name in types)
    inputs = [x.to(narrow if x.ndim == 3 else wide) for x in gated_inputs(tensor, 7)]
    expected = with_gradients(gated, *(x.to(wide) for x in inputs))
    for got, exact, like in zip(with_gradients(gated, *inputs), expected, (inputs[1], *inputs), strict=True):
        assert torch.equal(got, exact.to(like.dtype))


def test_complex_tensors_are_convolved_too(tensor):
    assert_same_with_gradients(gated, direct, *gated_inputs(tensor, 7, "complex128"))


@pytest.mark.parametrize("wanted", [[0], [1, 2, 3, 4, 5]])
def test_the_operator_passes_opcheck(tensor, wanted):
    arguments = tensor((2, 3, 20), "float32"), *gated_inputs(tensor, 7, "float32"), wanted, torch.float32, None
    assert set(torch.library.opcheck(torch.ops.texfft.causal_conv, arguments).values()) == {"SUCCESS"}


@pytest.mark.parametrize("dims", [(0, None, None, 3, None), (None, 1, None, None, 0), (None, 0, 2, None, None)])
def test_vmap_gives_a_gradient_for_each_entry(tensor, dims):
    def gradients(function):
        return torch.func.grad(lambda *x: function(*x).square().sum(), tuple(range(5)))

    pairs = zip(gated_inputs(tensor, 7), gated_inputs(tensor, 7), dims, strict=True)
    inputs = [(x if dim is None else torch.stack((x, y), dim)).detach() for x, y, dim in pairs]
    for got, expected in zip(*(torch.vmap(gradients(f), dims)(*inputs) for f in (gated, by_torch_fft)), strict=True):
        assert_same(got, expected)


def on_gpu(shape, dtype):
    return (torch.rand(shape, dtype=getattr(torch, dtype), device="cuda") - 0.5).requires_grad_()


@needs_gpu
@pytest.mark.parametrize(
    ("shape", "taps", "dtype"),
    [
        ((1, 1, 1), 1, "float32"),
        ((67, 50, 1024), 1024, "float32"),  # in slices
        ((3, 300, 3001), 2999, "float32"),
        ((5, 7, 8192), 8192, "float32"),  # the longest that a block sums on an H100
        ((3, 9, 16384), 16384, "float32"),
        ((2, 5, 30001), 30001, "float32"),  # in a cluster
        ((2, 3, 1 << 20), 1 << 20, "float32"),
        ((1, 1, 5_000_000), 5_000_000, "float32"),  # with two passes of columns
        ((4, 1, 700_001), 20_001, "float32"),  # overlapping segments that outgrow a block
        ((9, 90, 8192), 128, "float32"),
        ((1, 300, 131072), 131072, "float32"),  # in chunks
        ((3, 5, 4096), 4096, "float64"),
        ((2, 3, 100_003), 70_001, "float64"),
    ],
)
def test_long_convolutions_give_the_same_bits_on_every_run(shape, taps, dtype):
    torch.manual_seed(1)
    inputs = gated_inputs(on_gpu, taps, dtype, shape)
    first, second = with_gradients(gated, *inputs), with_gradients(gated, *inputs)
    expected = with_gradients(by_torch_fft, *(x.double() for x in inputs))
    # The gradient of `skip` is one tap of the filter's, and its error follows all the taps.
    sizes = [x.norm() for x in expected[:5]] + [expected[2].norm()]
    for got, again, exact, size in zip(first, second, expected, sizes, strict=True):
        assert torch.equal(got, again)
        assert (got - exact).norm() <= size * (2e-6 if dtype == "float32" else 4e-15)


@needs_gpu
def test_streams_with_different_filters_share_a_plan():
    u, filters = on_gpu((4, 64, 20_000), "float32").detach(), on_gpu((8, 64, 20_000), "float32").detach()

    def convolved(k):
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            results = ours.causal_conv(u, k), ours.fftconvolve(u, k[None], dim=2)
        stream.synchronize()
        return results

    torch.cuda.synchronize()
    expected = [convolved(k) for k in filters]
    with ThreadPoolExecutor(4) as pool:
        for got, alone in zip(pool.map(convolved, filters), expected, strict=True):
            assert all(map(torch.equal, got, alone))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda u, k: ours.causal_conv(u, k[:2]), r"not \(2, 3, 8\) and \(2, 4\)"),
        (lambda u, k: ours.causal_conv(u, k[:, :0]), "empty axis"),
        (lambda u, k: ours.causal_conv(u, k[:, :0], skip=k[:, 0]), "empty axis"),
        (lambda u, k: ours.causal_conv(u, k, skip=k), r"skip has shape \(3, 4\), but must have \(3,\)"),
        (lambda u, k: ours.causal_conv(u, k, post_gate=u[0]), "post_gate has shape"),
        (lambda u, k: ours.causal_conv(u, k.to("meta")), "on cpu and .* on meta"),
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
