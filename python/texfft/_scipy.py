"""The back end for scipy.fft.set_backend."""

import sys
from collections.abc import Callable
from typing import Any

from . import _functions
from ._arrays import NotAnArrayError

_TRANSFORMS = (_functions.AlongOneAxis, _functions.AlongAxes)
_WORKERS = 5  # its place among the arguments of every transform


class ScipyBackend:
    """Declines other functions, long doubles, `plan` and what is no array, which SciPy then serves itself."""

    __ua_domain__ = "numpy.scipy.fft"

    @staticmethod
    def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        function = getattr(_functions, method.__name__, None)
        if not isinstance(function, _TRANSFORMS):
            return NotImplemented
        if args[_WORKERS:] and args[_WORKERS] is None:
            args = args[:_WORKERS]
        if not args[_WORKERS:] and kwargs.get("workers") is None:
            kwargs = kwargs | {"workers": sys.modules["scipy.fft"].get_workers()}
        try:
            return function(*args, **kwargs)
        except (NotImplementedError, NotAnArrayError):
            return NotImplemented


scipy_backend = ScipyBackend()
