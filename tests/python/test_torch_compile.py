import gc
from functools import partial

import pytest
import texfft
from tensors import assert_same, assert_same_with_gradients, needs_gpu, torch
from texfft import torch as ours


def layer(u, k, module=ours):
    spectrum = module.rfft2(ours.causal_conv(u, k, post_gate=u, skip=k[:, 0]), norm="ortho")
    mixed = module.irfft(module.ifft(spectrum, dim=1), u.shape[2])
    return ours.fftconvolve(mixed, k[None], "same", -1, boundary="mirror")


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()
    # Inductor would spend most of a short test on probing the C++ compiler for vector instructions.
    with torch._inductor.config.patch({"cpp.vec_isa_ok": False}):
        yield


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


@needs_gpu
@pytest.mark.parametrize(
    "call",
    [
        lambda x: ours.rfft(x),
        lambda x: ours.irfft2(ours.dct(x)),
        lambda x: ours.stft(x, 16),
        lambda x: ours.istft(ours.stft(x, 16), 16),
        lambda x: ours.fftconvolve(x, x[:1, :5]),
        lambda x: ours.causal_conv(x[None], x[:, :5]),
    ],
)
def test_reduce_overhead(call):
    """The first call warms up, the second is captured, and the third is replayed."""
    torch.manual_seed(1)
    compiled = torch.compile(call, mode="reduce-overhead", fullgraph=True)
    for _ in range(3):
        x = torch.randn(4, 64, dtype=torch.float64, device="cuda")
        assert_same(compiled(x).clone(), call(x))
    for _ in range(3):
        torch.compiler.cudagraph_mark_step_begin()
        assert_same_with_gradients(compiled, call, torch.randn_like(x).requires_grad_())


@needs_gpu
@pytest.mark.parametrize("module", [ours, texfft])
def test_a_graph_holds_no_more_memory_than_with_torch_fft(module):
    x = torch.ones(512, 4096, dtype=torch.complex64, device="cuda")  # 16 MiB

    def peak_and_left(fft):
        fft(x)
        gc.collect()
        before = torch.cuda.memory_allocated()
        torch.cuda.reset_peak_memory_stats()
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            y = x
            for _ in range(24):
                y = fft(y, norm="ortho")
        graph.replay()
        torch.testing.assert_close(y.cpu(), x.cpu(), rtol=0, atol=1e-4)  # four transforms are the identity
        del graph, y
        return torch.cuda.max_memory_allocated() - before, torch.cuda.memory_allocated() - before

    for theirs, got in zip(peak_and_left(torch.fft.fft), peak_and_left(module.fft), strict=True):
        assert got <= max(theirs, 0) + (1 << 20)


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
