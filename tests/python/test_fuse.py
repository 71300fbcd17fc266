"""texfft.fuse on NumPy's arrays, against the plain functions."""

import numpy as np
import pytest
import scipy.fft
import texfft
from random_programs import inputs_of, program_of


def check(function, *arguments, source=""):
    for got, expected in zip(texfft.fuse(function)(*arguments), function(*arguments), strict=True):
        assert (got.shape, got.dtype) == (expected.shape, expected.dtype), source
        limit = {8: 1e-9, 4: 1e-4, 2: 1e-2}[expected.real.itemsize] if expected.dtype.kind in "fc" else 0
        size = abs(np.nan_to_num(expected, posinf=0, neginf=0) + 0.0).max(initial=0)
        np.testing.assert_allclose(got, expected, rtol=0, atol=limit * (1 + size), err_msg=source)


@pytest.mark.parametrize("first", range(0, 1000, 100))
def test_random_programs(first):
    for seed in range(first, first + 100):
        arguments = inputs_of(seed)
        function, source = program_of(seed, np, arguments, 40 if seed % 10 == 0 else 8)
        check(function, *arguments, source=f"seed {seed}\n{source}")


OPERATIONS = [
    lambda z, x: (np.angle(z), np.sign(x), np.sqrt(z), np.log(z), np.exp(z), z**-2, 1 / z, z == z.conj(), -z, +x),
    lambda z, x: tuple(f(x) for f in (np.expm1, np.log1p, np.sin, np.tan, np.sinh, np.cosh, np.arcsin, np.arccos)),
    lambda z, x: (np.log2(abs(x)), np.log10(abs(x)), np.arctan(x), np.hypot(x, z.real), np.copysign(2, x), abs(x) ** x),
    lambda z, x: (*(f(9 * x) for f in (np.floor, np.ceil, np.rint, np.trunc)), x % -0.3, x // 0.07, np.fmod(x, 0.2)),
    lambda z, x: ((n := (999 * x).astype("int16")) * n, n // 7, n % -5, n // (n % 3 + 1), n / 2, ~n, n & 6, n.sum()),
    lambda z, x: (x > 0, (x >= 0) | (z.real != x), np.logical_not(x), np.isnan(x), (x < 0).sum(0), (x < 0).mean()),
    lambda z, x: (
        x.astype("float16") * 3,
        x.astype("float32") * 2j,
        z.astype("complex64") * x,
        (99 * abs(x)).astype("uint16") - 50,
    ),
    lambda z, x: (x.argmax(), x.argmin(0), (9 * x).round().argmax(1), np.sinc(x * (x > 0)), (x > 0.3).any(1), x.all()),
    lambda z, x: (np.tile(z, (2, 1, 3)), z.repeat(3, 0), np.concatenate([z, x], None), x.clip(max=0)),
    lambda z, x: (z.var(0), x.std(), np.linalg.norm(z, axis=1), np.vdot(z, x), x.min(1), np.clip(x, -0.1, 0.2)),
    lambda z, x: tuple(
        np.pad(x, ((2, 1), (7, 13)), mode) for mode in ("constant", "edge", "wrap", "reflect", "symmetric")
    ),
    lambda z, x: (np.sin(z), np.cos(z), z**1.5, 2**z, z**z, (z * (x > 0)) ** (1 + 2j), (x + 0j) ** (x > 0), np.exp2(z)),
    lambda z, x: (np.linalg.norm(n := (999 * x).astype("int16")), np.vdot(n, n), np.angle(n), np.exp2(n % 3), n < 5),
    lambda z, x: (np.linalg.norm(z, 1, 0), np.linalg.norm(z, np.inf, 1), np.linalg.norm(z, "fro"), np.angle(z, True)),
    lambda z, x: (np.isinf(y := np.where(x > 0, z, -np.inf)), np.isfinite(y), np.nan_to_num(y), np.isfinite(x > 0)),
    lambda z, x: (np.hstack([z, x]), np.vstack([z, x[0]]), *np.split(z, [1, 4], -1), np.flipud(np.fliplr(z))),
    lambda z, x: (np.diff(z, 2, 0), np.diff(x > 0), np.expand_dims(z, (0, -1)), np.full_like(z, x[0]), np.deg2rad(x)),
    lambda z, x: (
        np.lib.stride_tricks.sliding_window_view(z, (2, 3)),
        texfft.dct(z),
        np.logical_xor(x > 0, z.real < 0),
    ),
    lambda z, x: (z.view("float64"), x.view("complex128"), np.moveaxis(z[None], 0, -1), z.T.ravel(), np.roll(z, 7)),
    lambda z, x: (z[[0, 2], [1, -1]], z[None][[0], :, [1, 2]], z[1, ::-2], z[..., None, 2], np.take(z, [3, 8])),
    lambda z, x: (
        z[:0].sum(0),
        z[:0] * 2,
        np.concatenate([z[:0], x]),
        np.ones_like(z),
        z * np.arange(6),
        z * np.float32(2),
    ),
    lambda z, x: (
        np.fft.hfft(z, 9),
        np.fft.ihfft(x),
        np.fft.irfftn(z, (7, 8), (0, 1), "forward"),
        np.fft.fft(x > 0, 3),
    ),
    lambda z, x: (
        texfft.dctn(x + 1) * x,
        texfft.idst(x.T, 4, norm="ortho"),
        texfft.rfft2(x),
        texfft.spectral_operator(x, z[:, :4]),
    ),
    lambda z, x: (
        texfft.stft(x.ravel(), 8, 3, 6, x[0], power=1),
        texfft.stft(z, 4, 1, pad_mode="circular", normalized=True),
    ),
    lambda z, x: (
        texfft.istft(z, 8, 2, 6, x[0] + 1),
        texfft.istft(z, 5, 2, center=False, length=13, return_complex=True),
    ),
]


@pytest.mark.parametrize("function", OPERATIONS)
def test_operations(noise, function):
    check(function, noise((5, 6), "complex128"), noise((5, 6)))


def test_scipy_functions_under_the_backend(noise):
    with scipy.fft.set_backend(texfft.scipy_backend):
        check(lambda x: (scipy.fft.irfft(scipy.fft.rfft(x) ** 2),), noise((3, 8)))


def test_long_sums_are_exact_and_keep_their_bits(noise):
    x = noise((3, 200_001), "float32") + 1
    total = texfft.fuse(lambda x: (x.sum(), x.sum(1), x.T.max(0)))
    for got, again, exact in zip(
        total(x), total(x), (x.sum(dtype="float64"), x.sum(1, "float64"), x.max(1)), strict=True
    ):
        assert (got == again).all()
        assert (got == exact.astype("float32")).all()


def test_writes_reach_arguments_and_their_slices(noise):
    def step(state, force):
        row = state[1]
        state[:, ::-2] += np.fft.fft(force)[:, :3]
        row *= 2
        spectrum = np.fft.fft(state).real
        spectrum[spectrum < 0] = 0
        return state, row, {"spectrum": spectrum, "count": 3}

    state, force = noise((4, 6), "complex128"), noise((4, 6))
    expected = step(state.copy(), force)
    same, row, more = texfft.fuse(step)(state, force=force)
    assert same is state
    assert np.shares_memory(row, state)
    np.testing.assert_allclose(state, expected[0])
    np.testing.assert_allclose(more["spectrum"], expected[2]["spectrum"])


WRITES = [
    "z.real = 0; z.imag *= 2; z.real[1] = x[0]; y = z",
    "y = x.T; x += 1; y[0] = 5; np.moveaxis(z[None], 0, -1)[2] *= 2; np.squeeze(x[None])[1] = 0",
    "x[:, np.arange(6) > 3] = 0; z[x > 0] = 1j; x[1:, x[0] < 0] = 7; z[x[:, 0] > 0] = x[0, 0]; y = x",
    "y = x.sum(); first = y; y += 1j; y = y + first",
    "y = (x > 0).sum(); y /= 4",
    "y = x[0, 0, ...]; y += 1; number = x[1, 1]; number *= 3",
    "x[0] = x[1:2]; y = np.power(np.arange(6.0), 2, out=x[2]); z.fill(2)",
    "y = np.divide(1, x, out=np.zeros_like(x), where=x > 0); np.clip(x, 0, 0.2, out=x)",
    "np.add.at(x[1:], (slice(2), [0, 0, 3]), 1); y = x",
]


@pytest.mark.parametrize("statements", WRITES)
def test_writes_act_as_in_numpy(noise, statements):
    def function(z, x):
        exec(statements, names := {"np": np, "z": z, "x": x})
        return names["y"]

    plain = [noise((5, 6), "complex128"), noise((5, 6))]
    fused = [x.copy() for x in plain]
    for got, expected in zip([texfft.fuse(function)(*fused), *fused], [function(*plain), *plain], strict=True):
        np.testing.assert_allclose(got, expected, strict=True)


def test_a_number_that_changes_makes_no_new_program(monkeypatch):
    step = texfft.fuse(lambda x, time: np.where(x > 1, time, np.full_like(x, time) * x) + time)
    for time in (0.25, 0.5):
        step(np.arange(3.0), time)
    monkeypatch.setattr(texfft._core.Fusion, "job", None)
    assert step(np.arange(3.0), 1.5).tolist() == [1.5, 3, 3]


def test_values_from_outside_are_those_at_the_time_of_their_use(noise):
    phase = np.ones(4)

    @texfft.fuse
    def step(x, factor):
        x = x * phase
        phase[:] += 1
        return x * phase * factor

    assert step(np.ones(4), 1).tolist() == [2] * 4
    assert step(np.ones(4), 0.5).tolist() == [3] * 4


def test_an_index_outside_gives_nan_and_adds_nothing():
    def step(x, index):
        np.add.at(total := np.zeros_like(x), index, 1)
        return x[index], total

    taken, total = texfft.fuse(step)(np.arange(3.0), np.array([-1, 3, -4, 2, 1 << 40]))
    np.testing.assert_equal(taken, [2, np.nan, np.nan, 2, np.nan])
    assert total.tolist() == [0, 0, 2]


def write_through_a_reshape(x):
    x.ravel()[0] = 1
    return x * 2


@pytest.mark.parametrize(
    ("function", "named"),
    [
        (lambda x: np.sort(x), "numpy.sort"),
        (lambda x: x @ x, "numpy.matmul"),
        (lambda x: x.argsort(), "ndarray.argsort"),
        (lambda x: round(x.sum()), "neither NumPy's nor texfft's"),
        (lambda x: np.sum(x, where=x > 0), "numpy.sum with these arguments"),
        (lambda x: x if x.sum() > 0 else -x, "values"),
        (lambda x: x[x > 0], "mask"),
        (lambda x: np.tan(1j * x), "tan of complex128"),
        (lambda x: texfft.fft(x, scale=2), "scale="),
        (write_through_a_reshape, "write through a reshape"),
        (lambda x: np.add(x, 1, out=np.zeros((2, 2))), "np.zeros_like"),
        (lambda x: x.reshape(4, order="F"), "ndarray.reshape with these arguments"),
        (lambda x: sum([x] * 40_000), "a chain of over 30000 operations"),
        (lambda x: np.fmod(x.astype(int), 2), "fmod of int64"),
    ],
)
def test_a_refusal_names_the_operation_and_the_line(function, named):
    with pytest.raises(NotImplementedError, match=rf"test_fuse.py, line \d+: fuse cannot trace .*{named}"):
        texfft.fuse(function)(np.ones((2, 2)))


def test_a_write_to_one_of_two_overlapping_arguments_is_refused():
    x = np.ones(5)
    with pytest.raises(NotImplementedError, match="share memory"):
        texfft.fuse(lambda a, b: np.add(a, b, out=a))(x[1:], x[:-1])
    with pytest.raises(NotImplementedError, match="share memory"):
        texfft.fuse(lambda a: np.add(a, 1, out=a) * x)(x)
    assert (x == 1).all()


def test_what_would_be_lost_is_refused():
    with pytest.raises(NotImplementedError, match="a change to a list or a dictionary"):
        texfft.fuse(lambda state: state.update(u=state["u"] * 2))({"u": np.ones(3)})
    kept = []
    texfft.fuse(lambda x: kept.append(x * 2))(np.ones(3))
    with pytest.raises(ValueError, match="was traced, and not returned"):
        np.asarray(kept[0])


def test_a_read_only_argument_stops_all_writes():
    x, fixed = np.ones(3), np.broadcast_to(1.0, 3)
    with pytest.raises(ValueError, match="read-only"):
        texfft.fuse(lambda a, b: (a.fill(2), b.fill(2)))(x, fixed)
    assert (x == 1).all()


def test_frames_are_checked_as_outside():
    with pytest.raises(ValueError, match="too short for 8 of reflect padding"):
        texfft.fuse(texfft.stft)(np.ones(6), 16)


def test_shapes_that_do_not_fit_are_named():
    with pytest.raises(ValueError, match=r"\(2, 3\) and \(4\) cannot be broadcast"):
        texfft.fuse(np.add)(np.ones((2, 3)), np.ones(4))


def test_the_explanation_says_what_each_section_fused(noise):
    @texfft.fuse
    def step(psi, screen):
        far = np.fft.fftshift(np.fft.fft2(psi * screen)) * screen
        return (abs(np.fft.ifft2(np.fft.ifftshift(far))) ** 2).sum(0)

    lines = texfft.explain(step, noise((6, 8, 8), "complex64"), noise((8, 8), "float32")).splitlines()
    assert lines[1:6] == [
        "transforms of (6, 8, 8) along axes 2, 1, 1, 2",
        "  before: multiply",
        "  between: roll, multiply",
        "  after: real, imag, multiply, multiply_add",
        "reduction over (6, 8, 8)",
    ]


def test_known_zeros_and_unwanted_outputs_take_no_transforms(noise):
    def corner(x):
        return (np.fft.fft2(np.pad(x, ((0, 0), (0, 12), (0, 12))))[:2, :, :3],)

    check(corner, x := noise((5, 4, 4)))
    lines = texfft.explain(texfft.fuse(corner), x).splitlines()
    assert lines[1:3] == ["transforms of (2, 4, 4) along axis 2", "transforms of (2, 4, 3) along axis 1"]


def test_an_element_of_a_cropped_transform_that_is_reached_by_two_ways(noise):
    def function(x):
        kept = (np.fft.ifft(x, 40).real * 2)[:2]
        return (np.stack([kept, kept * kept]).sum(0) + kept,)

    check(function, noise(20))


def test_many_reshapes_in_a_row(noise):
    def function(x):
        for _ in range(40):
            x = np.roll(x.T, 1).reshape(4, 16)[::-1]
        return (x,)

    check(function, noise((4, 16)))
