"""What the tracer and the back end share: a few ways to build expressions, and the call that runs them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, get_args

from .. import _core
from .._arrays.libraries import Array, Library
from .._calls.cache import CACHE
from .._core import Expression, Fusion
from .._requests.transform import Kind

NAMES = list(_core.data_types)
_PADDINGS = ["constant", "edge", "wrap", "reflect", "symmetric"]
_WIDENED = {"float16": "float32", "bfloat16": "float32", "complex32": "complex64"}
_explanations: list[list[str]] = []


def type_number(name: str) -> int:
    if name not in _core.data_types:
        raise NotImplementedError(f"arrays of {name}")
    return int(_core.data_types[name])


def apply(fusion: Fusion, function: str, inputs: Sequence[Any], name: str) -> Expression:
    """In the type `name`, to which Python's numbers are converted."""
    number = type_number(name)
    first, *others = (x if isinstance(x, Expression) else constant(fusion, x, name) for x in inputs)
    return first.apply(_core.functions[function], others, number)


def constant(fusion: Fusion, value: complex, name: str, shape: Sequence[int] = ()) -> Expression:
    if name == "int64" and value != float(value.real):
        raise NotImplementedError(f"the integer {value}, which no double holds")
    return fusion.constant(complex(value), type_number(name), shape)


def cast(x: Expression, name: str) -> Expression:
    return x.apply(_core.functions["cast"], [], type_number(name))


def widened(x: Expression, name: str) -> Expression:
    """In that type, or in single precision if that is narrower."""
    return cast(x, _WIDENED.get(name, name))


def part(x: Expression, function: str) -> Expression:
    return x.apply(_core.functions[function], [], x.type)


def transform(
    x: Expression, kind: Kind, axes: Sequence[int], lengths: Sequence[int], norm: int, inverse: bool, *form: Any
) -> Expression:
    """`form` is the number of a cosine or sine transform, and whether it is orthogonalized."""
    return x.transform(get_args(Kind).index(kind), axes, lengths, norm, inverse, *(form or (None, None)))


def pad(x: Expression, axis: int, before: int, after: int, mode: str = "constant", value: complex = 0) -> Expression:
    if mode not in _PADDINGS:
        raise NotImplementedError(f"padding by {mode!r}")
    return x.pad(axis, before, after, _PADDINGS.index(mode), complex(value))


def tile(x: Expression, counts: Sequence[int]) -> Expression:
    x = x.reshape([1] * (len(counts) - len(x.shape)) + [*x.shape])
    for axis, count in enumerate(counts, -len(counts)):
        x = pad(x, axis, 0, (count - 1) * x.shape[axis], "wrap")
    return x


def reshape(x: Expression, shape: Sequence[int]) -> Expression:
    """One extent may be -1."""
    return x.reshape([math.prod(x.shape) // (-math.prod(shape) or 1) if n == -1 else n for n in shape])


def unsqueeze(x: Expression, axis: int) -> Expression:
    axis = range(len(x.shape) + 1)[axis]
    return x.reshape((*x.shape[:axis], 1, *x.shape[axis:]))


def swapped(rank: int, first: int, second: int) -> list[int]:
    order = list(range(rank))
    order[first], order[second] = order[second], order[first]
    return order


def stack(parts: Sequence[Expression], axis: int) -> Expression:
    return Expression.concatenate([unsqueeze(x, axis) for x in parts], axis)


def sliced(x: Expression, axis: int, key: slice) -> Expression:
    indices = range(x.shape[axis])[key]
    return x.slice(axis, indices.start, len(indices), indices.step)


def select(x: Expression, axis: int, index: int) -> Expression:
    shape = list(x.shape)
    return x.slice(axis, range(shape.pop(axis))[index], 1, 1).reshape(shape)


def as_pairs(x: Expression) -> Expression:
    return stack([part(x, "real"), part(x, "imag")], -1)


def from_pairs(x: Expression) -> Expression:
    return select(x, -1, 0).apply(_core.functions["complex"], [select(x, -1, 1)], x.type)


def indexed(x: Expression, indices: Sequence[Expression | None], added: Expression | None = None) -> Expression:
    """NumPy's `x[indices]`, where None keeps an axis; or `x` with `added` added there."""
    axes = [axis for axis, index in enumerate(indices) if index is not None]
    arrays, rank = [index for index in indices if index is not None], len(x.shape)
    if axes[-1] - axes[0] < len(axes):
        return x.take(axes[0], arrays) if added is None else x.scatter_add(axes[0], arrays, added)
    order = axes + [axis for axis in range(rank) if axis not in axes]
    result = indexed(x.transpose(order), arrays, added)
    return result if added is None else result.transpose([order.index(axis) for axis in range(rank)])


def masked(fusion: Fusion, x: Expression, indices: Sequence[Expression | None], value: Expression) -> Expression:
    """`x` after `x[indices] = value`, for one mask and one number."""
    (axis, mask), *others = ((axis, index) for axis, index in enumerate(indices) if index is not None)
    if others or NAMES[mask.type] != "bool" or math.prod(value.shape) != 1:
        raise NotImplementedError("assignment by an array, but for that of one number by one mask")
    if x.shape[axis : axis + len(mask.shape)] != mask.shape:
        raise IndexError(f"a mask of shape {mask.shape} does not fit the shape {x.shape} from axis {axis} on")
    mask = mask.reshape(mask.shape + (1,) * (len(x.shape) - axis - len(mask.shape)))
    return apply(fusion, "where", [mask, cast(value.reshape(()), NAMES[x.type]), x], NAMES[x.type])


def job_of(fusion: Fusion, key: bytes, library: Library, gpu: int) -> _core.Job:
    """`key` is the fusion's own."""
    threads = library.threads(gpu)
    job = CACHE.find((key, gpu, threads))
    job = job or CACHE.add((key, gpu, threads), fusion.job(_core.Where(gpu, (), None, threads, None, False)))
    tell(job.describe)
    return job


def tell(text: Callable[[], str]) -> None:
    for explanation in _explanations:
        explanation.append(text())


def explain(function: Callable[..., Any], *arguments: Array, **keywords: Any) -> str:
    """Calls `function` once, and says what it ran by `fuse` or by the back end "texfft".

    The text lists each launch with what it fused, and each operation that was left out with the reason.
    """
    parts: list[str] = []
    _explanations.append(parts)
    try:
        function(*arguments, **keywords)
    finally:
        _explanations[:] = [other for other in _explanations if other is not parts]
    return "\n".join(parts) or "nothing ran by texfft.fuse or by the back end\n"
