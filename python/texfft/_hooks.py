"""The user's device functions, and what a call gives them."""

import os
from collections.abc import Sequence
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


class HookCall(NamedTuple):
    arguments: _core.HookArguments
    arrays: list[Array]  # whose addresses the arguments hold


def hook_call(library: Library, gpu: int, arrays: Sequence[Array], scalars: Sequence[float]) -> HookCall:
    for keyword, values in (("arrays", arrays), ("scalars", scalars)):
        if not isinstance(values, list | tuple):
            raise TypeError(f"{keyword} must be a list or a tuple, not {type(values).__name__}")
        if len(values) > _core.most_hook_arguments:
            raise ValueError(f"hooks take at most {_core.most_hook_arguments} {keyword}, but {len(values)} are given")
    dense = []
    for number, given in enumerate(arrays):
        other, array = as_array(given)
        if other is not library:
            raise TypeError(f"arrays[{number}] is a {type(given).__name__}, but must be of the same kind as the input")
        check_place(f"arrays[{number}]", library.gpu(array), gpu)
        dense.append(array if library.is_dense(array) else library.dense(array))
    return HookCall(_core.hook_arguments(list(map(library.address, dense)), list(map(float, scalars))), dense)
