"""The state in which a plan or a convolver is pickled or copied: Python's own values, under a version."""

import copy
import pickle
import sys
from collections import namedtuple
from types import ModuleType
from typing import Any

from .._arguments import path_of
from .._calls.keywords import listed, result_name

State = dict[str, Any]

VERSION = 1
_PLAIN: State = {"devices": listed, "dtype": result_name, "twiddles": path_of, "scale": float}
_PLAIN |= {"iq": bool, "iq_out": bool}


def plain_keywords(keywords: State) -> State:
    """Which name nothing of NumPy's or PyTorch's. A hook stays the text or the path that it is."""
    return {name: _PLAIN[name](value) if name in _PLAIN else value for name, value in keywords.items()}


def current(state: State) -> State:
    state = _migrated(dict(state)) if "_what" in state else dict(state)
    if state["version"] != VERSION:
        raise pickle.UnpicklingError(f"the pickle is of version {state['version']}, but this texfft reads {VERSION}")
    return state


def _migrated(old: State) -> State:
    """A pickle with no version holds the object's private attributes. The oldest lack those of narrow formats."""
    arguments = old.pop("_what")._asdict()
    keywords = {"twiddles": arguments.pop("twiddles"), "devices": old.pop("_devices")}
    state = {"version": 1, "shape": old.pop("_shape"), "attributes": old}
    if "_taps" in old:
        taps, fusion = old.pop("_taps"), old.pop("_fusion", None)
        keywords |= {"dtype": fusion.dtype, "iq": fusion.iq, "iq_out": fusion.iq_out} if fusion else {}
        state |= {"gpu": old.pop("_gpu"), "narrow": old.pop("_narrow", None)}
        state |= {"taps": taps.tobytes(), "taps_shape": taps.shape, "type": old.pop("_type")}
    else:
        del old["_jobs"], arguments["fusion"], arguments["trigonometric"], arguments["orthogonalize"]
        keywords |= old.pop("_keywords", {})
    state["description"] = old.pop("_description", "not planned until its first call\n")
    return state | {"arguments": arguments, "keywords": plain_keywords(keywords)}


def answer_for_old_modules(public: dict[str, Any]) -> None:
    """A pickle with no version names private modules. One stands in for them all, with the classes that they held."""

    class Function:
        __name__: str

        def __call__(self, *arguments: Any, **keywords: Any) -> Any:
            return public[self.__name__](*arguments, **keywords)

        def __reduce__(self) -> tuple[Any, ...]:
            return copy.copy, (public[self.__name__],)

    fields = {
        "Transform": "kind lengths axes norm twiddles workers fusion trigonometric orthogonalize",
        "Convolution": "mode axes boundary anchor correlate twiddles",
        "Fusion": "dtype iq iq_out scale on_load on_store",
    }
    module = ModuleType("texfft._unversioned")
    vars(module).update(public, Cache=type("Cache", (), {}), ScipyBackend=type(public["scipy_backend"]))
    vars(module).update({name: namedtuple(name, names, defaults=[None] * 3) for name, names in fields.items()})
    vars(module).update(AlongOneAxis=Function, AlongTwoAxes=Function, AlongAxes=Function)
    names = "cache convolution functions fusion geometry operator plan scipy stft transform trigonometric welch"
    sys.modules.update({f"texfft._{name}": module for name in names.split()})
