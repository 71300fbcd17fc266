"""The user's device functions, and what a call gives them."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .. import _core
from .._arrays.elements import name_of
from .._arrays.inputs import as_array
from .._arrays.libraries import Array, Library
from .._arrays.operands import check_place

HookCode = str | os.PathLike[str] | None

# The C++ type of each element type.
_ELEMENTS = {"bool": "bool", "int8": "signed char", "int16": "short", "int32": "int", "int64": "long"}
_ELEMENTS |= {"uint8": "unsigned char", "uint16": "unsigned short", "uint32": "unsigned", "uint64": "unsigned long"}
_ELEMENTS |= {"float16": "__half", "bfloat16": "__nv_bfloat16", "float32": "float", "float64": "double"}
_ELEMENTS |= {"complex32": "__half", "complex64": "Complex<float>", "complex128": "Complex<double>"}


class Hook(NamedTuple):
    """Source text or a path. `text` is what the files held at this call, so an edit leads to another plan."""

    source: str = ""
    path: str = ""
    text: bytes = b""
    array_types: tuple[str, ...] = ()  # in C++, against which the compiler checks the hook's reads


def compiled(hook: Hook | None) -> _core.Hook:
    source, path, _, array_types = hook or Hook()
    return _core.Hook(source, path, array_types)


def hook_of(code: HookCode, keyword: str) -> Hook | None:
    if code is None:
        return None
    if not isinstance(code, str | os.PathLike):
        raise TypeError(f"{keyword} must be CUDA source text or the path of a file, not {type(code).__name__}")
    is_text = isinstance(code, str) and ("(" in code or "#" in code) and not code.endswith(".cuh")
    return Hook(os.fspath(code)) if is_text else Hook(path=os.fspath(code))


def as_of_now(hook: Hook | None, arrays: Sequence[Array]) -> Hook | None:
    """With its files as they are now, for a call with these arrays."""
    if hook is None:
        return None
    text = compiled(hook).text() if hook.path or "include" in hook.source else b""
    types = tuple(_ELEMENTS.get(name_of(as_array(each)[1].dtype), "") for each in arrays)
    return Hook(hook.source, hook.path, text, types)


@lru_cache
def _arrays_named(hook: Hook) -> int:
    """How many arrays it takes to reach each that the hook names by a number, as in `at.array<float>(2)`."""
    code = re.sub(r"//[^\n]*|/\*.*?\*/", "", hook.source + hook.text.decode("latin-1"), flags=re.DOTALL)
    return max((int(number) + 1 for number in re.findall(r"\barray<[^(;]*>\((?:\w+,)?\s*(\d+)\)", code)), default=0)


def check_hook_values(hooks: Sequence[Hook | None], arrays: Sequence[Array], scalars: Sequence[float]) -> None:
    for keyword, values in (("arrays", arrays), ("scalars", scalars)):
        if not isinstance(values, list | tuple):
            raise TypeError(f"{keyword} must be a list or a tuple, not {type(values).__name__}")
        if len(values) > _core.most_hook_arguments:
            raise ValueError(f"hooks take at most {_core.most_hook_arguments} {keyword}, but {len(values)} are given")
        if values and not any(hooks):
            raise ValueError("arrays and scalars are for hooks, but no hook is given")


def hook_arrays(
    hooks: Sequence[Hook | None], arrays: Sequence[Array], library: Library, gpu: int, target: _core.View | None
) -> list[Array]:
    """An array is copied if it is not dense, or if the launch would write over it."""
    if (needed := max(_arrays_named(hook) for hook in hooks if hook)) > len(arrays):
        raise ValueError(f"a hook reads array {needed - 1}, but arrays has {len(arrays)}")
    dense = []
    for number, given in enumerate(arrays):
        other, array = as_array(given)
        if other is not library:
            raise TypeError(f"arrays[{number}] is a {type(given).__name__}, but must be of the same kind as the input")
        check_place(f"arrays[{number}]", library.gpu(array), gpu)
        if not library.is_dense(array) or (target and target.overlaps_bytes(library.address(array), array.nbytes)):
            array = library.copy(array)
        dense.append(array)
    return dense
