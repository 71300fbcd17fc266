"""torch.compile(backend="texfft") against eager PyTorch."""

import os
import runpy
from pathlib import Path

import pytest
import texfft
from random_programs import inputs_of, program_of

torch = pytest.importorskip("torch")
pytest.importorskip("texfft.torch")
pytest.importorskip("torch._inductor.metrics")
checkpoint = pytest.importorskip("torch.utils.checkpoint").checkpoint
fft, functional = torch.fft, torch.nn.functional
SEEDS = int(os.environ.get("TEXFFT_PROGRAMS", "30"))


@pytest.fixture(autouse=True)
def forget_compiled_functions():
    torch._dynamo.reset()


@pytest.fixture
def without_inductor(monkeypatch):
    """It takes seconds for each part that is left to it."""
    monkeypatch.setattr(torch, "compile", lambda function: function)


def compiled(function, compile=torch.compile, **keywords):
    return compile(function, backend="texfft", fullgraph=True, **keywords)


def with_gradients(function, arguments):
    results = function(*arguments)
    results = list(results) if isinstance(results, tuple) else [results]
    leaves = [x for x in arguments if x.requires_grad]
    tracked = [y for y in results if y.requires_grad]
    weights = [torch.arange(y.numel(), device=y.device).cos().view(y.shape).to(y.dtype) for y in tracked]
    return (
        results + [x for x in torch.autograd.grad(tracked, leaves, weights, allow_unused=True) if x is not None]
        if tracked
        else results
    )


def check(function, *arguments, source="", **keywords):
    """Returns the explanation."""
    own, got = compiled(function, **keywords), []
    text = texfft.explain(lambda: got.extend(with_gradients(own, arguments)))
    for result, expected in zip(got, with_gradients(function, arguments), strict=True):
        limit = {torch.float64: 1e-9, torch.float32: 1e-5}.get(expected.real.dtype, 1e-2) * (
            1 + float(expected.detach().abs().max())
        )
        torch.testing.assert_close(result, expected, rtol=0, atol=limit, msg=lambda error: f"{error}\n{source}{text}")
    return text


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_programs_and_their_gradients(without_inductor, seed, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    on_cpu, arguments = (
        [torch.tensor(x, device=place, requires_grad=x.dtype.kind != "i") for x in inputs_of(seed)]
        for place in ("cpu", device)
    )
    # On a GPU, a drawn step whose index is out of range would end PyTorch's context.
    function, source = program_of(seed, torch, on_cpu)
    text = check(lambda *given: (*function(*given), fft.fft(given[1])), *arguments, source=source, dynamic=False)
    assert "has no such operation" not in text


def test_the_tutorial_sharpens_as_the_plain_program_does():
    example = runpy.run_path(Path(__file__).parents[2] / "docs/examples/deconvolution.py")
    torch.manual_seed(1)
    stars, image, otf = example["blurred_stars"](64, "cpu")
    plain, fused = (example["sharpened"](image, otf, example[name]) for name in ("step", "fused_step"))
    torch.testing.assert_close(fused, plain, rtol=0, atol=1e-3)
    assert (fused - stars).norm() < 0.6 * (image - stars).norm()
    assert "between: add, divide" in texfft.explain(example["fused_step"], plain, image, otf)


def test_a_spectral_loss_is_fused_both_ways(tensor):
    def loss(made, wanted, window):
        spectra = (torch.stft(x, 32, 6, 20, window, return_complex=True) for x in (made, wanted))
        x, y = ((z.real**2 + z.imag**2).clamp(min=1e-7).sqrt() for z in spectra)
        return torch.linalg.vector_norm(y - x) / torch.linalg.vector_norm(y) + (x.log() - y.log()).abs().mean()

    text = check(loss, tensor((2, 200)), tensor((2, 200)).detach(), tensor(20).detach())
    assert "left to" not in text
    assert text.count("fused program") == 2


def test_an_inverse_stft_with_a_mask(tensor):
    def separate(x, logits, window):
        spectra = torch.stft(x, 16, 4, window=window, return_complex=True) * logits.sigmoid()
        return torch.istft(spectra, 16, 4, window=window)

    assert "left to" not in check(separate, tensor((2, 64)), tensor((9, 17)), tensor(16).detach() + 1)


OPERATIONS = [
    lambda z, x: (torch.polar(x.abs(), z.angle()), z.sgn(), torch.complex(x, z.imag).sqrt(), 1 / z, z**3),
    lambda z, x: (z.abs().rsqrt() ** 0.3, torch.atan2(z.real, x), z.real.expm1().log1p(), z.real.erf(), 2**z.real),
    lambda z, x: ((9 * z.real) % 2, (9 * z.real) // x.detach(), (9 * z.real).round(), (9 * z.imag).long() % -3),
    lambda z, x: (z.real.relu(), functional.gelu(z.real), functional.silu(z.imag), functional.mse_loss(z.real, x)),
    lambda z, x: (z.masked_fill((z.real > 0) & ~(z.imag <= x), 2), (z.real != x).sum(), z.real.clamp(-0.1, 0.2)),
    lambda z, x: (*z.unbind(1), *z.split(4, 1), z.t().flatten(), z.expand(2, -1, -1) * 2, z[None].squeeze() + 1),
    lambda z, x: (torch.view_as_complex(torch.view_as_real(z).flip(-1)), functional.pad(z, (1, -2, 2, 0), value=3)),
    lambda z, x: (
        z.gather(1, (5 * z.real.abs()).long()),
        z[:, None][(z.real[0] > 0).long(), :, (z.imag[0] > 0).long()],
    ),
    lambda z, x: (z * torch.arange(6, device=z.device), z.abs().max(), z.abs().amin(0), z.mean(), z.norm(1, 1)),
    lambda z, x: (fft.hfft(z, 9), fft.ihfft(x), fft.irfftn(z, (7, 8), norm="forward"), fft.fft(x, dim=0)),
    lambda z, x: (z.sin(), z.cos() ** 1.5, 2**z, torch.vdot(z[0], z[1]), torch.linalg.cross(z[:3], z[2:], dim=0)),
    lambda z, x: (functional.smooth_l1_loss(z.real, x), z.real.log().nan_to_num(), z.isinf() * 1, z.tril(), z.rot90()),
    lambda z, x: (z.abs().half() * 3, z.real.bfloat16().sum(0), (z.real.float() * 2).double()),
]


@pytest.mark.parametrize("function", OPERATIONS)
def test_operations_are_taken(tensor, function):
    assert "left to" not in check(function, tensor((5, 6), "complex128").detach(), tensor((5, 6)).detach())


def test_assignments_of_numbers_and_late_windows_do_not_cut_a_program(tensor):
    def function(x):
        spectrum = fft.rfft(x.cumsum(0))
        spectrum[:, fft.rfftfreq(16, device=x.device) > 0.3] = 0
        spectrum[spectrum.abs() < 0.5] = 0
        spectrum[:, 0] = 1
        return fft.irfft(spectrum * torch.hann_window(9, device=x.device))

    assert "along axes 1, 1" in check(function, tensor((3, 16)).detach())
    check(function, tensor((3, 16)))


def test_a_transform_waits_for_what_it_is_multiplied_by(tensor):
    def function(x, taps):
        return fft.irfft(fft.rfft(x) * fft.rfft(taps).abs().cumsum(0))

    assert "along axes 1, 1" in check(function, tensor((3, 16)).detach(), tensor(16).detach())


def test_a_dynamic_size_does_not_cut_a_chain(tensor):
    def function(x):
        spectrum = fft.fft(x.flatten(1))
        return fft.ifft(spectrum * 2).cumsum(0).view(spectrum.shape[1], -1)

    assert "along axes 1, 1" in check(function, tensor((3, 4, 5), "complex128").detach(), dynamic=True)


class Filtered(torch.autograd.Function):
    forward = backward = staticmethod(lambda _, x: fft.irfft(fft.rfft(x) * 2))


@pytest.mark.parametrize(
    "function",
    [lambda x: Filtered.apply(x), lambda x: checkpoint(lambda x: fft.fft(x).abs(), x, use_reentrant=False)],
)
def test_transforms_in_a_graph_of_their_own_are_taken(tensor, function):
    assert check(function, tensor((3, 16))).count("fused program") == 2


def test_what_is_left_is_named_and_still_runs(tensor):
    text = check(lambda x, weights: fft.irfft((fft.rfft(x).abs() @ weights) * 1j), tensor((3, 16)), tensor((9, 5)))
    assert "left to PyTorch: aten.mm, as texfft has no such operation" in text
    assert "after: absolute" in text


def test_a_fourier_layer_transforms_only_the_modes_that_it_keeps(without_inductor, tensor):
    def layer(x, weights):
        spectrum = fft.rfft2(x)
        mixed = torch.zeros_like(spectrum)
        for rows in (slice(2), slice(-2, None)):
            mixed[:, :, rows, :3] = torch.einsum("bixy,ioxy->boxy", spectrum[:, :, rows, :3], weights)
        return fft.irfft2(mixed)

    text = check(layer, tensor((2, 5, 8, 16)), tensor((5, 5, 2, 3), "complex128"))
    assert "transforms of (2, 5, 8, 3) along axis 2" in text
    assert "transforms of (2, 5, 8, 3) along axes 2, 3" in text


def test_inductor_gets_the_real_work_that_is_left(tensor):
    def features(x, filters):
        return (filters @ fft.rfft(x).abs().T).softmax(0).log()

    kernels = torch._inductor.metrics.generated_kernel_count
    assert "left to Inductor" in check(features, tensor((3, 16)).detach(), tensor((4, 9)).detach())
    assert torch._inductor.metrics.generated_kernel_count > kernels


def test_a_branch_with_a_transform_in_it_runs(tensor):
    check(lambda x: torch.cond(x.sum() > 0, lambda x: fft.fft(x).abs(), torch.cos, (x,)), tensor((3, 4)).detach())


def test_a_graph_of_reals_goes_to_inductor_whole(monkeypatch):
    graphs = []
    monkeypatch.setattr("torch._inductor.compile", lambda module, *_: graphs.append(module) or module.forward)
    assert "a whole graph" in check(lambda x: x.sin() + 1, torch.ones(3))
    assert len(graphs) == 1


def test_new_batches_need_no_new_graph(tensor):
    def function(x, kernel):
        return fft.irfft(fft.rfft(x.reshape(x.shape[0], -1)) * kernel)[:, 1:].mean(0) * x.shape[0]

    own, kernel = compiled(function, dynamic=True), tensor(7, "complex128")
    own(tensor((5, 3, 4)), kernel)
    with torch._dynamo.config.patch(error_on_recompile=True):
        for batch in (2, 9):
            arguments = tensor((batch, 3, 4)), kernel
            torch.testing.assert_close(with_gradients(own, arguments), with_gradients(function, arguments))


def test_writes_aliases_and_strides_are_those_of_the_plain_program(tensor):
    def function(state, other):
        state[1:] *= fft.fft(other)[1:]
        result = fft.ifft(state) * other
        return result, result.T[1], state[0], other.T * 2j

    outcomes = []
    for own in (function, compiled(function)):
        state = torch.ones(4, 6, dtype=torch.cdouble, device=tensor(1).device).cumsum(1)
        result, row, first, transposed = own(state, state.conj().clone())
        row.zero_()
        first.add_(1)
        outcomes.append((state, result, transposed))
    torch.testing.assert_close(*outcomes, check_stride=True)


def test_fuse_takes_tensors_and_their_sizes(tensor):
    x = tensor((3, 4)).detach()
    torch.testing.assert_close(texfft.fuse(lambda x, size: x.reshape(size) * 2)(x, x.T.shape), x.view(4, 3) * 2)


def test_a_conjugate_view_as_an_argument(tensor):
    check(lambda z: fft.fft(z * z.real), tensor((3, 8), "complex128").detach().conj())


def test_own_functions_are_fused_too(tensor):
    def function(x, multiplier):
        return texfft.torch.irfft(texfft.torch.rfft(x.exp()) * multiplier)

    assert "along axes 1, 1" in check(function, tensor((3, 16)), tensor(9, "complex128").detach())


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_a_spectral_operator_is_differentiable(tensor, dtype):
    x, multiplier = tensor((3, 5), dtype), tensor(5 if dtype == "complex128" else 3, "complex128")
    torch.testing.assert_close(
        texfft.spectral_operator(x, multiplier), texfft.spectral_operator(x.detach(), multiplier.detach())
    )
    assert torch.autograd.gradcheck(texfft.spectral_operator, (x, multiplier))
    with pytest.raises(ValueError, match="scale= cannot be given"):
        texfft.spectral_operator(x, multiplier, scale=2)


def test_a_cuda_graph_replays_the_program():
    if not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")

    def function(z):
        return fft.ifft2(fft.fft2(z).abs() * z).sum(0)

    own, z, graph = (
        compiled(function),
        torch.randn(8, 32, 32, dtype=torch.cdouble, device="cuda"),
        torch.cuda.CUDAGraph(),
    )
    own(z)
    with torch.cuda.graph(graph):
        result = own(z)
    z.normal_()
    graph.replay()
    torch.testing.assert_close(result, function(z))
