"""A function of arrays as one program."""

import functools
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from .._arrays.elements import name_of
from .._arrays.inputs import library_of
from .._arrays.libraries import NUMPY, Array
from .._core import Fusion
from .._programs.expressions import NAMES, explain, job_of
from .._programs.purity import state_of
from .._programs.traced import Trace, Traced, layout_of

__all__ = ["explain", "fuse"]

Function = TypeVar("Function", bound=Callable[..., Any])
_LIBRARY_FOLDERS = tuple(str(folder) for folder in (Path(__file__).parents[1], Path(np.__file__).parent))


def _mapped(function: Callable[[Any], Any], tree: Any) -> Any:
    """Applies it to what lies in tuples, lists and dictionaries."""
    if type(tree) is dict:
        return {key: _mapped(function, value) for key, value in tree.items()}
    if type(tree) in (list, tuple) or (isinstance(tree, tuple) and hasattr(tree, "_make")):
        return getattr(tree, "_make", type(tree))([_mapped(function, item) for item in tree])
    return function(tree)


def _leaves(tree: Any) -> list[Any]:
    leaves: list[Any] = []
    _mapped(leaves.append, tree)
    return leaves


def _span(x: Array) -> range:
    """From its first byte to its last."""
    address, strides = layout_of(x)
    reaches = [stride * (n - 1) * x.itemsize for stride, n in zip(strides, x.shape, strict=True)]
    before, after = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
    return range(address + before, address + after + x.itemsize)


def _may_overlap(a: Array, b: Array) -> bool:
    return _span(a).start in _span(b) or _span(b).start in _span(a)


def _launch(trace: Trace, fusion: Fusion, key: bytes, outputs: list[Array]) -> None:
    job, operands = job_of(fusion, key, trace.library, trace.library.gpu(trace.like)), [*trace.arrays, *outputs]
    job.run(trace.library, outputs[0], [layout_of(x)[0] for x in operands], False, None, operands)


class _Program(NamedTuple):
    """Of a call that read only its arguments, and whose results were all new arrays."""

    fusion: Fusion
    key: bytes
    outputs: list[tuple[tuple[int, ...], str]]  # their shapes and types
    results: Any  # with each array's place among the outputs

    def repeat(self, trace: Trace) -> Any:
        outputs = [trace.library.empty(trace.like, shape, name) for shape, name in self.outputs]
        _launch(trace, self.fusion, self.key, outputs)
        return _mapped(outputs.__getitem__, self.results)


class _Memory:
    """What a fused function keeps between its calls. A pickle of the function starts without it."""

    def __init__(self) -> None:
        self.numbers: dict[int, complex | None] = {}
        self.latest: tuple[Any, _Program] | None = None  # with all that decided it

    def __reduce__(self) -> Any:
        return _Memory, ()


def _run(trace: Trace, given: list[tuple[Array, Traced, Any]], returned: Any) -> tuple[Any, _Program | None]:
    """`given` has each array that was an argument, what the function got for it, and its first value."""
    library, arrays = trace.library, {id(traced): x for x, traced, _ in given}
    outputs: list[Array] = []

    def written(x: Traced) -> Array:
        trace.fusion.output(x.value, [])
        outputs.append(library.empty(trace.like, x.shape, NAMES[x.value.type]))
        return outputs[-1]

    def result(x: Any) -> Any:
        if isinstance(x, Traced) and id(x) not in arrays:
            key = x.origin.key if x.origin and id(x.origin.base) in arrays else None
            is_view = key and not any(isinstance(item, slice) and (item.step or 1) < 0 for item in key)
            arrays[id(x)] = arrays[id(x.origin.base)][key] if x.origin and is_view else written(x)
        return arrays[id(x)] if isinstance(x, Traced) else x

    changed = [(x, written(traced)) for x, traced, first in given if traced.value is not first]
    for x, _ in changed:
        others = [other for other, _, _ in given if other is not x] + trace.copied
        if any(_may_overlap(x, other) for other in others):
            raise NotImplementedError("a write to an argument that may share memory with another array that is read")
        if library_of(x) is not library:
            raise NotImplementedError("a write to an argument that is of another library than the others")
        library.claim(x)
    results = _mapped(result, returned)
    if not outputs:
        return results, None
    _launch(trace, trace.fusion, key := trace.fusion.key(), outputs)
    for x, value in changed:
        library.assign(x, value)
    places = {id(x): place for place, x in enumerate(outputs)}
    if changed or len(trace.arrays) > len(given) or any(id(x) not in places for x in _leaves(results)):
        return results, None
    kinds = [(x.shape, name_of(x.dtype)) for x in outputs]
    return results, _Program(trace.fusion, key, kinds, _mapped(lambda x: places[id(x)], results))


def _refuse(error: Exception) -> None:
    """Raises with the user's line, if the error comes from tracing."""
    frames = traceback.extract_stack()[:-2] + traceback.extract_tb(error.__traceback__)
    if isinstance(error, NotImplementedError) and frames[-1].filename.startswith(_LIBRARY_FOLDERS):
        what = str(error).removeprefix("there is no ")
    elif isinstance(error, TypeError) and str(error).startswith("Traced."):
        what = f"ndarray.{str(error).removeprefix('Traced.').partition('(')[0]} with these arguments"
    elif isinstance(error, TypeError) and Traced.__name__ in str(error):
        what = "a function that is neither NumPy's nor texfft's"
    else:
        return
    frame = next(frame for frame in reversed(frames) if not frame.filename.startswith(_LIBRARY_FOLDERS))
    message = f"{frame.filename}, line {frame.lineno}: fuse cannot trace {what}\n    {frame.line}"
    raise NotImplementedError(message) from error


def fuse(function: Function) -> Function:
    """Runs a function of NumPy, CuPy or PyTorch arrays as one program, with its arithmetic inside its transforms.

    The function may call NumPy's functions and texfft's on its arrays. Python's own values and branches act as ever:
    a call traces it anew, unless it is sure to give the last call's program. Only a program that is new gets planned.
    What cannot be traced raises NotImplementedError.
    """

    memory = _Memory()

    @functools.wraps(function)
    def fused(*arguments: Any, **keywords: Any) -> Any:
        leaves = _leaves((arguments, keywords))
        arrays = {id(x): x for x in leaves if type(x) is np.ndarray or library_of(x) is not NUMPY}
        if not arrays or any(isinstance(x, Traced) for x in leaves):
            return function(*arguments, **keywords)
        trace = Trace(max(arrays.values(), key=lambda x: library_of(x) is not NUMPY), memory.numbers)
        try:
            traced = {key: trace.read(x) for key, x in arrays.items()}
            state = state_of(function, (arguments, keywords), [*arrays])
            call = state and (state, trace.library, trace.fusion.key())
            if (latest := memory.latest) and latest[0] == call:
                return latest[1].repeat(trace)
            given = [(arrays[key], x, x.value) for key, x in traced.items()]
            own, named = _mapped(lambda x: traced.get(id(x), x), (arguments, keywords))
            returned = function(*own, **named)
            if [*map(id, _leaves((own, named)))] != [id(traced.get(id(x), x)) for x in leaves]:
                raise NotImplementedError("a change to a list or a dictionary that is an argument: return a new one")
            results, program = _run(trace, given, returned)
            # Another thread may have changed a number meanwhile.
            if program and state and state == state_of(function, (arguments, keywords), [*arrays]):
                memory.latest = call, program
            return results
        except (NotImplementedError, TypeError) as error:
            _refuse(error)
            raise
        finally:
            trace.has_ended = True

    return cast(Function, fused)
