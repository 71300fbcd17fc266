"""The way to PyTorch's operators, for a tensor that autograd or a tracer follows."""

from typing import Any

from .._arrays.inputs import library_of
from .._arrays.libraries import Array


def is_tracked(x: Array, second: Array | None) -> bool:
    return library_of(x).tracks(x) or library_of(second).tracks(second)


def tracking() -> Any:
    """Imported at the first such tensor, since `import texfft` does not import PyTorch."""
    from ..torch import _tracked

    return _tracked
