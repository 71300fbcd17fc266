from functools import partial

import pytest
import scipy.fft
import texfft
from closeness import assert_close
from tensors import assert_same, assert_same_with_gradients, check_derivatives, torch
from texfft import torch as ours


@pytest.mark.parametrize("family", ["dct", "idct", "dst", "idst"])
@pytest.mark.parametrize("type", [1, 2, 3, 4])
def test_values_are_scipys_and_derivatives_are_right(tensor, family, type):
    for suffix, dtype, size, dim, keywords in [
        ("", "complex128", 6, 0, {"norm": "ortho"}),
        ("", "float64", None, -1, {"norm": "ortho", "orthogonalize": False}),
        ("n", "float64", (2, 6), (1, 0), {}),
        ("n", "float64", None, None, {"norm": "forward", "orthogonalize": True}),
    ]:
        x, name = tensor((4, 3), dtype), family + suffix
        expected = getattr(scipy.fft, name)(x.numpy(force=True), type, size, dim, **keywords)
        for module in (texfft, ours):
            assert_close(getattr(module, name)(x, type, size, dim, **keywords).numpy(force=True), expected)
        sizes = {"s" if suffix else "n": size}
        check_derivatives(partial(getattr(ours, name), type=type, dim=dim, **sizes, **keywords), x)


def test_narrow_input(tensor):
    x = 100 * tensor((4, 3), "float32").detach()
    for narrow in (x.half(), x.bfloat16(), x.to(torch.int8), x.long()):
        assert_same(ours.dct(narrow), ours.dct(narrow.float()))


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_the_operator_passes_opcheck(tensor, dtype):
    arguments = tensor((4, 3), dtype), "dct3", [-2, -1], [6, 2], "backward", False, None
    assert set(torch.library.opcheck(torch.ops.texfft.trigonometric, arguments).values()) == {"SUCCESS"}


def test_it_compiles_and_maps(tensor):
    def layer(x):
        return ours.idst(ours.dctn(x, 1, dim=(-2, -1)).square(), n=5)

    torch.compiler.reset()
    x = tensor((2, 4, 3))
    assert_same_with_gradients(torch.compile(layer, backend="aot_eager", fullgraph=True, dynamic=True), layer, x)
    assert_same(torch.vmap(partial(ours.dct, dim=0), 1, 1)(x), ours.dct(x, dim=0))
