import numpy as np


def assert_close(got, expected):
    """Equal in shape and type, and within the documented error, doubled for the reference's own."""
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    limit = 2e-6 if got.real.dtype == np.float32 else 4e-15
    assert np.linalg.norm(got - expected) <= limit * np.linalg.norm(expected)


def assert_rounded_once(got, expected, dtype):
    """`got` holds `dtype`, and is `expected` computed in single precision and then rounded or saturated."""
    assert (got.shape, got.dtype) == (expected.shape, np.dtype(dtype))
    slack = 2e-6 * abs(expected).max()
    if got.dtype.kind == "i":
        expected, step = expected.clip(np.iinfo(dtype).min, np.iinfo(dtype).max), 1
    else:
        step = np.spacing(abs(got)).astype(float)
    assert (abs(got - expected) <= step / 2 + slack).all()


def complex_of(pairs):
    return pairs[..., 0].astype(float) + 1j * pairs[..., 1].astype(float)


def pairs_of(values):
    return np.stack([values.real, values.imag], -1)
