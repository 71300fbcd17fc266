import numpy as np
import pytest
import scipy.fft
import texfft
from closeness import assert_close

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]


def both(name, *arguments, **keywords):
    assert_close(getattr(texfft, name)(*arguments, **keywords), getattr(scipy.fft, name)(*arguments, **keywords))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("suffix", "keywords"),
    [
        ("", {}),
        ("", {"n": 9, "axis": 0, "norm": "ortho"}),
        ("", {"n": np.int64(3), "norm": "forward", "workers": -1}),
        ("2", {}),
        ("2", {"s": [8, 3], "axes": (2, 0)}),
        ("n", {}),
        ("n", {"s": (-1, 7)}),
        ("n", {"s": 4, "axes": np.array([1])}),
    ],
)
def test_arguments_are_scipys(noise, family, suffix, keywords):
    both(family + suffix, noise((4, 5, 6), "float64" if family in ("rfft", "ihfft") else "complex128"), **keywords)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32", ">f4", ">f8"])
def test_types_are_scipys(noise, family, dtype):
    both(family, noise(12, dtype))


def test_any_view(noise):
    x = noise((8, 12), "complex64")
    packed = np.zeros(8, [("value", "complex64"), ("other", "float32")])
    packed["value"] = x[:, 0]
    unaligned = np.frombuffer(b"." + x.tobytes(), "complex64", offset=1)
    for view in (x.T, x[::-1, 1::3], np.broadcast_to(x[0], (3, 12)), packed["value"], unaligned, x.tolist()):
        assert_close(texfft.fftn(view), scipy.fft.fftn(np.array(view)))


def test_known_values():
    x = np.arange(1.0, 6)
    assert_close(texfft.irfft(texfft.rfft(x), n=5), x)
    assert_close(texfft.irfft([10 + 7j, -2 + 2j, -2 + 5j], n=4), x[:4])
    spectrum = np.array([[11, -3], [-5, 1]], complex)
    for _ in range(2):
        assert_close(texfft.irfft2(spectrum, s=(2, 2)), np.array([[1.0, 2], [3, 5]]))


@pytest.mark.parametrize("name", ["irfftn", "irfft2", "hfftn", "hfft2"])
def test_a_halved_axis_of_one_bin_gives_one_real(noise, name):
    assert texfft.irfftn([[7.0], [2.0]]).tolist() == [[4.5], [2.5]]
    for shape, keywords in [((3, 1), {}), ((1, 4), {"axes": (1, 0)}), ((2, 1), {"axes": [1]}), ((1, 3), {})]:
        x = noise(shape, "complex128")
        for norm in (None, "ortho"):
            expected = getattr(scipy.fft, name)(x, norm=norm, **keywords)
            assert_close(getattr(texfft, name)(x, norm=norm, **keywords), expected)
    x = noise((3, 1), "complex128")
    assert_close(texfft.Plan(x, "complex_to_real").inverse(x), scipy.fft.irfftn(x))


def test_empty_and_scalar_inputs():
    both("rfft", np.zeros((0, 8)))
    both("fft", [], n=4)
    both("hfft", np.zeros(0, complex), n=4)
    both("ihfft", np.zeros((0, 8)))
    both("fftn", np.ones((2, 2)), axes=())
    both("fftn", np.array(3.0))


@pytest.mark.parametrize(
    ("name", "x", "keywords"),
    [
        ("fft", [], {}),
        ("fft", 1.0, {}),
        ("fft", [1, 2], {"n": -1}),
        ("fft", [1, 2], {"n": 2.0}),
        ("fft", [1, 2], {"axis": 1}),
        ("fft", [1, 2], {"norm": "both"}),
        ("fft", [1, 2], {"workers": 0}),
        ("fft", [1, 2], {"plan": 1}),
        ("fft", ["a"], {}),
        ("rfft", [1j, 2], {}),
        ("irfft", [1], {}),
        ("ihfft", [1j, 2], {}),
        ("hfft", [1j], {}),
        ("hfft", 1j, {}),
        ("hfft", [1, 2], {"norm": "both"}),
        ("hfftn", [[1j, 2]], {"axes": ()}),
        ("fft2", [1, 2], {}),
        ("fftn", [[1, 2]], {"axes": (0, -2)}),
        ("fftn", [[1, 2]], {"s": (1, 2, 3)}),
        ("fftn", [[1, 2]], {"s": (1, 2), "axes": 0}),
        ("fftn", [[1, 2]], {"s": (1.5, 2)}),
        ("rfftn", [[1, 2]], {"axes": ()}),
    ],
)
def test_exceptions_are_scipys(name, x, keywords):
    with pytest.raises((ValueError, TypeError, IndexError, NotImplementedError)) as expected:
        getattr(scipy.fft, name)(x, **keywords)
    with pytest.raises(expected.type):
        getattr(texfft, name)(x, **keywords)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"n": 2**40}, ValueError, "over the limit"),
        ({"twiddles": "magic"}, ValueError, "magic"),
        ({"twiddles": "sincospi", "devices": "cpu"}, NotImplementedError, "needs a GPU"),
        ({"devices": [99]}, ValueError, "99"),
        ({"devices": []}, ValueError, "one or more"),
        ({"out": np.empty(4, "complex64")}, TypeError, "the result is complex128"),
        ({"out": np.empty(3, complex)}, ValueError, r"the result has \(4,\)"),
        ({"out": np.broadcast_to(0j, 4)}, ValueError, "read-only"),
        ({"out": [0j] * 4}, TypeError, "out is a list"),
    ],
)
def test_own_arguments_are_checked(keywords, error, message):
    with pytest.raises(error, match=message):
        texfft.fft(np.ones(4), **keywords)


def test_out(noise):
    x = noise((4, 8), "complex128")
    expected = scipy.fft.fft(x)
    for out in (np.empty((8, 8), complex)[::-2], np.empty((4, 8), ">c16"), x):
        assert texfft.fft(x, out=out) is out
        assert_close(out.astype(complex), expected)


@pytest.mark.parametrize(("name", "dtype"), [("hfft", "complex128"), ("ihfft", "float64")])
def test_hermitian_transforms_fill_out_and_leave_their_input(noise, name, dtype):
    x = noise((8, 4), dtype).T
    given, expected = x.copy(), getattr(scipy.fft, name)(x)
    for out in (np.empty_like(expected)[::-1], np.empty(expected.shape, expected.dtype.newbyteorder())):
        assert getattr(texfft, name)(x, out=out) is out
        assert_close(out.astype(expected.dtype), expected)
    assert np.array_equal(x, given)


def test_a_plan_stands_apart_from_the_cache(noise):
    x = noise((4, 1009), "complex64")
    before = texfft.cache_info()
    plan = texfft.Plan(x, axes=-1, norm="ortho", devices="cpu")
    assert_close(plan.forward(x), scipy.fft.fft(x, norm="ortho"))
    assert_close(plan.inverse(np.asfortranarray(x)), scipy.fft.ifft(x, norm="ortho"))
    assert "Bluestein" in str(plan)
    assert texfft.cache_info() == before
    with pytest.raises(ValueError, match=r"the plan is for \(4, 1009\)"):
        plan.forward(x.T)


def test_a_real_plan_says_that_it_runs_one_way():
    x = np.ones(8)
    forward, inverse = texfft.Plan(x, "real_to_complex"), texfft.Plan(x[:5], "complex_to_real")
    for given in (x, forward.forward(x)):
        with pytest.raises(ValueError, match="forward only"):
            forward.inverse(given)
        with pytest.raises(ValueError, match="inverse only"):
            inverse.forward(given)


def test_next_fast_len():
    assert [texfft.next_fast_len(n) for n in (0, 1, 11, np.int64(13), 1009, 44100)] == [0, 1, 12, 14, 1024, 44100]
    assert (texfft.next_fast_len(target=1025), texfft.next_fast_len(1025, real=True)) == (1029, 1050)
    for target in (-1, 1.5, "8", None, 2**62, 2**70):
        with pytest.raises((ValueError, TypeError, OverflowError)) as expected:
            scipy.fft.next_fast_len(target)
        with pytest.raises(expected.type):
            texfft.next_fast_len(target)


def test_a_length_and_an_axis_may_be_arrays_of_no_axes():
    assert texfft.fft([1, 1], n=np.array(4), axis=np.array(0)).tolist() == [2, 1 - 1j, 0, 1 + 1j]
