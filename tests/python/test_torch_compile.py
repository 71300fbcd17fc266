from functools import partial

import pytest
from tensors import assert_same, assert_same_with_gradients, torch
from texfft import torch as ours


def layer(u, k, module=ours):
    spectrum = module.rfft2(ours.causal_conv(u, k, post_gate=u, skip=k[:, 0]), norm="ortho")
    mixed = module.irfft(module.ifft(spectrum, dim=1), u.shape[2])
    return ours.fftconvolve(mixed, k[None], "same", -1, boundary="mirror")


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_one_graph_serves_every_batch(tensor, backend):
    compiled, k = torch.compile(layer, backend=backend, fullgraph=True), tensor((3, 5))
    first = tensor((4, 3, 12))
    torch._dynamo.mark_dynamic(first, 0)
    assert_same_with_gradients(compiled, partial(layer, module=torch.fft), first, k)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_same_with_gradients(compiled, layer, tensor((7, 3, 12)), k)


def test_one_graph_serves_every_length(tensor):
    compiled, k = torch.compile(layer, backend="aot_eager", fullgraph=True, dynamic=True), tensor((3, 5))
    assert_same_with_gradients(compiled, layer, tensor((4, 3, 12)), k)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_same_with_gradients(compiled, layer, tensor((6, 3, 14)), k)


def test_torch_func_compiles(tensor):
    def gradients(module):
        return torch.vmap(torch.func.grad(lambda x: module.irfft(x).pow(2).sum()))

    x = tensor((3, 8)).detach()
    assert_same(torch.compile(gradients(ours), backend="aot_eager", fullgraph=True)(x), gradients(torch.fft)(x))


def test_compiled_code_carries_a_tangent(tensor):
    x, tangent, forward_ad = tensor(8).detach(), tensor(8).detach(), torch.autograd.forward_ad
    compiled = torch.compile(ours.rfft, backend="aot_eager")
    assert_same(compiled(x), torch.fft.rfft(x))
    with forward_ad.dual_level():
        result = compiled(forward_ad.make_dual(x, tangent))
        assert_same(forward_ad.unpack_dual(result).tangent, torch.fft.rfft(tangent))


def test_a_training_step_replays_from_a_cuda_graph(tensor):
    u, k = tensor((4, 3, 12)), tensor((3, 5))
    if not u.is_cuda:
        pytest.skip("CUDA graphs need a GPU")

    def step():
        return torch.autograd.grad(layer(u, k).pow(2).sum(), k)[0]

    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        gradient = step()
    k.detach().mul_(2)
    graph.replay()
    assert_same(gradient, step())
