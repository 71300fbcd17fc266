"""The back end for scipy.fft.set_backend."""

import sys
from collections.abc import Callable
from typing import Any

from . import _functions, _trigonometric
from ._arrays import NotAnArrayError

# Each function by its name, with the place of `workers` among its arguments.
_SERVED = {
    name: (function, place)
    for module, place in ((_functions, 5), (_trigonometric, 6))
    for name, function in vars(module).items()
    if isinstance(function, module.AlongOneAxis | module.AlongAxes)
}


class ScipyBackend:
    """Declines other functions, long doubles, `plan` and what is no array, which SciPy then serves itself."""

    __ua_domain__ = "numpy.scipy.fft"

    @staticmethod
    def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if method.__name__ not in _SERVED:
            return NotImplemented
        function, place = _SERVED[method.__name__]
        if args[place:] and args[place] is None:
            args = (*args[:place], sys.modules["scipy.fft"].get_workers(), *args[place + 1 :])
        if not args[place:] and kwargs.get("workers") is None:
            kwargs = kwargs | {"workers": sys.modules["scipy.fft"].get_workers()}
        try:
            return function(*args, **kwargs)
        except (NotImplementedError, NotAnArrayError):
            return NotImplemented


scipy_backend = ScipyBackend()
