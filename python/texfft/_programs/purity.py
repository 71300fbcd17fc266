"""All that decides a function's trace besides its arrays, where its bytecode shows that.

A function is pure if it reads only its arguments, numbers, NumPy's and texfft's traced functions and other pure
functions, and has no effect but its result. Whatever is not known to be so counts as impure.
"""

import dis
import math
import sys
from collections.abc import Iterable
from functools import cache, lru_cache
from types import CodeType, FunctionType, NoneType
from typing import Any

import numpy as np

from . import numpy_rules  # noqa: F401 (it fills the rules)
from .traced import RULES, Traced

_VALUES = {
    int,
    float,
    complex,
    bool,
    str,
    NoneType,
    *(kind for kind in np.sctypeDict.values() if issubclass(kind, np.number)),
}
_BUILT_IN = [*_VALUES, abs, enumerate, len, list, max, min, range, reversed, slice, sum, tuple, zip]
_MODULES = [math, np, np.fft, np.linalg, sys.modules["texfft"]]
_LONGEST_TUPLE = 256  # to compare a longer one takes longer than a trace
_ATTRIBUTES = {
    *(known.__name__ for known in (*RULES, *_VALUES)),
    *(ufunc.__name__ for ufunc in vars(np).values() if isinstance(ufunc, np.ufunc)),
    *(name for name in vars(Traced) if hasattr(np.ndarray, name) and not name.startswith("_")),
    *("abs", "conj", "at", "fft", "linalg", "pi", "inf", "newaxis", "stft", "istft", "spectral_operator"),
    *(f"{inverse}{kind}{axes}" for inverse in ("", "i") for kind in ("dct", "dst") for axes in ("", "n")),
}


class _ImpureError(Exception):
    pass


def _members(names: Iterable[str]) -> list[Any]:
    """All that the modules now have under those names."""
    return [vars(module)[name] for name in names for module in _MODULES if name in vars(module)]


@cache
def _known() -> dict[int, Any]:
    """The pure functions and modules, by their ids."""
    return {id(x): x for x in _BUILT_IN + _MODULES + [*filter(callable, _members(_ATTRIBUTES))]}


@lru_cache(maxsize=1024)
def _names_of(code: CodeType) -> tuple[set[str], set[str]] | None:
    """The globals and the attributes that it reads, also in its inner functions, or None if it is impure."""
    names: set[str] = set()
    attributes: set[str] = set()
    follows_none = False
    for instruction in dis.get_instructions(code):
        operation, name = instruction.opname, instruction.argval
        if isinstance(name, CodeType):
            if (inner := _names_of(name)) is None:
                return None
            names |= inner[0]
            attributes |= inner[1]
        elif operation == "LOAD_GLOBAL":
            names.add(name)
        elif operation in ("LOAD_ATTR", "LOAD_METHOD") and name in _ATTRIBUTES:
            attributes.add(name)
        elif (
            instruction.opcode in dis.hasname
            or (operation in ("STORE_DEREF", "DELETE_DEREF") and name in code.co_freevars)
            or (operation == "IS_OP" and (instruction.is_jump_target or not follows_none))  # equal numbers may differ
        ):
            return None
        follows_none = operation == "LOAD_CONST" and name is None
    return names, attributes


def _state_of(x: Any, seen: list[FunctionType], arrays: dict[int, int] | None = None) -> Any:
    """Only arguments have `arrays`. They may be lists and dictionaries, since the tracer notices a change to those."""
    kind = type(x)
    if kind in _VALUES:
        return kind, np.asarray(x).tobytes() if isinstance(x, float | complex | np.inexact) else x  # -0.0 is not 0.0
    if id(x) in _known():
        return id(x)
    if (kind is tuple and len(x) <= _LONGEST_TUPLE) or (arrays and kind in (list, dict)):
        return kind, [_state_of(item, seen, arrays) for item in (x.items() if kind is dict else x)]
    if arrays and id(x) in arrays:
        return Traced, arrays[id(x)]
    if kind is not FunctionType or vars(x) or (found := _names_of(x.__code__)) is None:
        raise _ImpureError
    if x in seen:
        return kind, seen.index(x)
    seen.append(x)
    names, attributes = found
    read = [x.__globals__[name] if name in x.__globals__ else x.__builtins__[name] for name in names]
    read += [cell.cell_contents for cell in x.__closure__ or ()] + _members(attributes)
    return x.__code__, _state_of((*read, x.__defaults__, *(x.__kwdefaults__ or {}).items()), seen)


def state_of(function: Any, arguments: Any, arrays: list[int]) -> Any:
    """Equal for two calls that trace alike on like arrays, or None if that is not known. `arrays` has their ids."""
    places = {key: place for place, key in enumerate(arrays)}
    try:
        return _state_of(function, []), _state_of(arguments, [], places), np.geterr()
    except (_ImpureError, RecursionError, KeyError, ValueError):  # the last two are for names that have no value
        return None
