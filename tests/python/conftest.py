import numpy as np
import pytest
from gpu_libraries import CuPy, PyTorch


@pytest.fixture
def noise():
    """Makes seeded random arrays."""
    rng = np.random.default_rng(1)

    def make(shape, dtype="float64"):
        values = rng.uniform(-0.5, 0.5, shape)
        if np.dtype(dtype).kind == "c":
            values = values + 1j * rng.uniform(-0.5, 0.5, shape)
        return (values if np.dtype(dtype).kind in "fc" else 100 * values + 50).astype(dtype)

    return make


@pytest.fixture(params=[CuPy, PyTorch])
def gpu(request):
    """A GPU library, on a stream that the default one does not wait for."""
    library = request.param()
    with library.stream():
        yield library


@pytest.fixture(params=["cpu", "cuda"])
def tensor(request, noise):
    """Makes seeded random tensors that require a gradient."""
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    return lambda shape, dtype="float64": torch.tensor(noise(shape, dtype), device=request.param, requires_grad=True)
