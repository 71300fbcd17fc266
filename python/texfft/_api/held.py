"""What a plan and a convolver share."""

from .._arguments import Shape
from .._arrays.inputs import as_array
from .._arrays.libraries import Array, Library
from .._calls.keywords import Keywords
from .pickles import VERSION, State, current


class Held:
    """Jobs that the caller holds, for inputs of one shape. All else is made from `_state`, which is what is pickled.

    Its own attributes are slots, so `vars` has only those that a user has added.
    """

    __slots__ = ("__dict__", "__weakref__", "_keywords", "_state")
    _noun: str
    _keywords: Keywords
    _state: State

    def _start(self, state: State) -> None:
        raise NotImplementedError

    def _input(self, x: Array, role: str, shape: Shape) -> tuple[Library, Array]:
        library, x = as_array(x)
        if x.shape != shape:
            raise ValueError(f"the {role} has shape {tuple(x.shape)}, but the {self._noun} is for {shape}")
        return library, x

    def __getstate__(self) -> State:
        """A copy plans again at its first call."""
        return self._state | {"version": VERSION, "attributes": vars(self)}

    def __setstate__(self, state: State) -> None:
        state = current(state)
        vars(self).update(state.pop("attributes"))
        self._start(state)

    def __str__(self) -> str:
        return str(self._state["description"])
