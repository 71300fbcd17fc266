"""Checks of PyTorch tensors. Without PyTorch, importing this skips the importer's tests."""

import pytest
from closeness import assert_close

torch = pytest.importorskip("torch")

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no GPU")


def assert_same(got, expected):
    assert got.device == expected.device
    assert_close(got.numpy(force=True), expected.numpy(force=True))


def check_derivatives(function, *inputs):
    """The first and second, in reverse and forward mode, against finite differences along seeded directions."""
    torch.manual_seed(1)
    assert torch.autograd.gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, inputs, check_fwd_over_rev=True, fast_mode=True)


def with_gradients(function, *inputs):
    """The result, and the gradients of its squared norm."""
    result = function(*inputs)
    return result, *torch.autograd.grad(result, inputs, result.detach())


def assert_same_with_gradients(function, reference, *inputs):
    for got, expected in zip(with_gradients(function, *inputs), with_gradients(reference, *inputs), strict=True):
        assert_same(got, expected)
