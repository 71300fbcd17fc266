"""The back end for scipy.fft.set_backend."""

import copy
import inspect
import sys
from collections.abc import Callable
from typing import Any

from .._arrays.inputs import NotAnArrayError
from . import transforms

__all__ = ["scipy_backend"]

# The place of `workers` among the arguments of each transform.
_PLACES = {
    name: parameters.index("workers")
    for name in transforms.__all__
    if "workers" in (parameters := list(inspect.signature(getattr(transforms, name)).parameters))
}


class ScipyBackend:
    """Declines other functions, long doubles, `plan` and what is no array, which SciPy then serves itself."""

    __ua_domain__ = "numpy.scipy.fft"

    @staticmethod
    def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if method.__name__ not in _PLACES:
            return NotImplemented
        function, place = getattr(transforms, method.__name__), _PLACES[method.__name__]
        if args[place:] and args[place] is None:
            args = (*args[:place], sys.modules["scipy.fft"].get_workers(), *args[place + 1 :])
        if not args[place:] and kwargs.get("workers") is None:
            kwargs = kwargs | {"workers": sys.modules["scipy.fft"].get_workers()}
        try:
            return function(*args, **kwargs)
        except (NotImplementedError, NotAnArrayError):
            return NotImplemented

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By its public name. An unversioned pickle makes a second one."""
        return "scipy_backend" if self is scipy_backend else (copy.copy, (scipy_backend,))


scipy_backend = ScipyBackend()
