"""A transform, an operation on the spectrum, and the transform back, as one job."""

from dataclasses import dataclass
from typing import Any, ClassVar

from .. import _core
from .._arguments import Integers, Shape, integers
from .._arrays.elements import COMPLEX, PART, working_type
from .._arrays.inputs import as_array
from .._arrays.libraries import Array
from .._calls.cache import with_shortcuts
from .._calls.hooks import HookCode, compiled
from .._calls.keywords import OF_TRANSFORMS, keywords_of
from .._calls.request import Site
from .._calls.road import Operand, run
from .._programs.traced import Traced
from .._requests.transform import Kind, Transform, axes_and_lengths
from .tracking import is_tracked, tracking
from .transforms import fftn, ifftn, irfftn, rfftn

__all__ = ["spectral_operator"]

_TAKEN = OF_TRANSFORMS | {"on_spectrum"}


@dataclass(slots=True, unsafe_hash=True)
class SpectralOperator(Transform):
    title = "a spectral operator"
    has_pipeline = False
    domains: ClassVar = {"complex": (True, True), "real_to_complex": (False, False)}

    def make(self, site: Site) -> _core.Job:
        hook, where = compiled(site.options.on_spectrum), site.where(self.threads())
        return _core.spectral_operator(self.problem(site), site.operand, hook, where)


def _by_transforms(x: Array, multiplier: Array, s: Shape | None, axes: Shape | None, keywords: dict[str, Any]) -> Array:
    """For an array that autograd or a tracer follows. `fuse` and the back end join the three again."""
    if refused := [name for name, value in keywords.items() if value is not None and name != "twiddles"]:
        raise ValueError(f"{refused[0]}= cannot be given for an array that requires a gradient or is under a tracer")
    own, lengths = axes_and_lengths(axes, s, x.shape)
    lengths = lengths or [x.shape[axis] for axis in own]
    there, back = (fftn, ifftn) if working_type(x.dtype) in PART else (rfftn, irfftn)
    spectrum = there(x, lengths, own, **keywords)
    if isinstance(x, Traced):
        return back(spectrum * x.trace.lift(multiplier).astype(spectrum.dtype), lengths, own, **keywords)
    return back(spectrum * tracking().beside_spectrum(spectrum, multiplier), lengths, own, **keywords)


@with_shortcuts
def spectral_operator(
    x: Array,
    multiplier: Array | None = None,
    s: Integers = None,
    axes: Integers = None,
    *,
    on_spectrum: HookCode = None,
    workers: int | None = None,
    **keywords: Any,
) -> Array:
    """`irfftn(rfftn(x, s, axes) * multiplier, s, axes)` for real `x`, and the same with `fftn` and `ifftn` for complex.

    - multiplier: real or complex, and broadcast against the spectrum. It is taken in the precision of `x`.
    - on_spectrum: a device function that is called for each bin, after the multiplication.

    A real `x` counts as complex if `dtype` or `iq_out` asks for a complex result. The other keywords are `fft`'s.
    """
    hooks = {} if on_spectrum is None else {"on_spectrum": on_spectrum}
    given = keywords_of(keywords | hooks, _TAKEN)
    if multiplier is None and on_spectrum is None:
        raise ValueError("a spectral operator needs a multiplier or on_spectrum")
    if isinstance(x, Traced) or is_tracked(x, multiplier):
        return _by_transforms(x, multiplier, integers(s, "shape"), integers(axes, "axes"), hooks | keywords)
    (library, x), options = as_array(x), given.options
    is_complex = options.iq or options.iq_out or options.dtype in PART or working_type(x.dtype) in PART
    kind: Kind = "complex" if is_complex else "real_to_complex"
    call = SpectralOperator(kind, integers(s, "shape"), integers(axes, "axes"), None, workers).call(library, x, given)
    if multiplier is not None:
        _, values = as_array(multiplier)
        name = COMPLEX[call.types.real] if working_type(values.dtype) in PART else call.types.real
        call.operand = Operand("the multiplier", values if values.ndim else values[None], name)
    return run(call)
