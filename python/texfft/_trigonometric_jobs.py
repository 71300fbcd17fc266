"""A cosine or sine transform as a forward transform of reals, which is what a job computes."""

from typing import Any

from ._devices import Devices
from ._elements import PART, name_of, working_type
from ._jobs import deliver, view_of_out
from ._libraries import Array, Library
from ._transform import OPPOSITE_NORM, Norm, Transform, axes_and_lengths, run_transform


def forward_form(name: str, type: int, norm: Norm) -> tuple[str, Norm]:
    """The forward transform, such as "dct3", and the norm that compute `name`, such as "idct"."""
    if type not in (1, 2, 3, 4):
        raise ValueError(f"invalid {name[-3:].upper()} type {type}: it must be 1, 2, 3 or 4")
    if name.startswith("i"):
        type, norm = {2: 3, 3: 2}.get(type, type), OPPOSITE_NORM.get(norm, norm)
    return name[-3:] + "1234"[type - 1], norm


def _of_each_part(
    what: Transform, library: Library, x: Array, out: Array | None, devices: Devices, keywords: dict[str, Any]
) -> Array:
    """Complex input goes as reals, with one more axis that is not transformed."""
    name = what.fusion.dtype or working_type(x.dtype)
    if name not in PART:
        raise TypeError(f"the result is complex, but dtype is {name}")
    library.check_has(name)
    axes, _ = axes_and_lengths(what.axes, what.lengths, x.shape)
    what = what._replace(axes=tuple(axes), fusion=what.fusion._replace(dtype=PART[name]))
    parts = library.as_parts(x if name_of(x.dtype) in library.narrow_types else library.cast(x, working_type(x.dtype)))
    if out is not None and view_of_out(out, library, library.gpu(x), name, dense_only=False):
        run_transform(what, library, parts, library.as_parts(out), devices, False, keywords)
        return out
    result = run_transform(what, library, parts, None, devices, False, keywords)
    return deliver(library.from_parts(result, name), out, library)


def run_trigonometric(
    what: Transform, library: Library, x: Array, out: Array | None, devices: Devices, keywords: dict[str, Any]
) -> Array:
    if working_type(x.dtype) in PART:
        return _of_each_part(what, library, x, out, devices, keywords)
    return run_transform(what, library, x, out, devices, False, keywords)
