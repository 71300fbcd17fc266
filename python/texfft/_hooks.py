"""The user's device functions, and what a call gives them."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from . import _core
from ._arrays import as_array
from ._devices import check_place
from ._libraries import Array, Library

HookCode = str | os.PathLike[str] | None


class Hook(NamedTuple):
    """Source text or a path. `text` is what the files held at this call, so an edit leads to another plan."""

    source: str = ""
    path: str = ""
    text: bytes = b""


def compiled(hook: Hook | None) -> _core.Hook:
    return _core.Hook(hook.source, hook.path) if hook else _core.Hook("", "")


def hook_of(code: HookCode, keyword: str) -> Hook | None:
    if code is None:
        return None
    if not isinstance(code, str | os.PathLike):
        raise TypeError(f"{keyword} must be CUDA source text or the path of a file, not {type(code).__name__}")
    if isinstance(code, str) and ("(" in code or "#" in code) and not code.endswith(".cuh"):
        return Hook(code)
    return Hook(path=os.fspath(code), text=_core.text_of_files(os.fspath(code)))


@lru_cache
def _arrays_named(hook: Hook) -> int:
    """How many arrays it takes to reach each that the hook names by a number, as in `at.array<float>(2)`."""
    code = re.sub(r"//[^\n]*|/\*.*?\*/", "", hook.source + hook.text.decode("latin-1"), flags=re.DOTALL)
    return max((int(number) + 1 for number in re.findall(r"\barray<[^(;]*>\((?:\w+,)?\s*(\d+)\)", code)), default=0)


class HookCall(NamedTuple):
    arguments: _core.HookArguments
    arrays: list[Array]  # whose addresses the arguments hold


def hook_call(
    hooks: Sequence[Hook | None], library: Library, gpu: int, arrays: Sequence[Array], scalars: Sequence[float]
) -> HookCall | None:
    if not any(hooks):
        if len(arrays) or len(scalars):
            raise ValueError("arrays and scalars are for hooks, but no hook is given")
        return None
    for keyword, values in (("arrays", arrays), ("scalars", scalars)):
        if not isinstance(values, list | tuple):
            raise TypeError(f"{keyword} must be a list or a tuple, not {type(values).__name__}")
        if len(values) > _core.most_hook_arguments:
            raise ValueError(f"hooks take at most {_core.most_hook_arguments} {keyword}, but {len(values)} are given")
    if (needed := max(_arrays_named(hook) for hook in hooks if hook)) > len(arrays):
        raise ValueError(f"a hook reads array {needed - 1}, but arrays has {len(arrays)}")
    dense = []
    for number, given in enumerate(arrays):
        other, array = as_array(given)
        if other is not library:
            raise TypeError(f"arrays[{number}] is a {type(given).__name__}, but must be of the same kind as the input")
        check_place(f"arrays[{number}]", library.gpu(array), gpu)
        dense.append(array if library.is_dense(array) else library.dense(array))
    return HookCall(_core.hook_arguments(list(map(library.address, dense)), list(map(float, scalars))), dense)
