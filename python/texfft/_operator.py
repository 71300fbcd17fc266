"""A transform, an operation on the spectrum, and the transform back, as one job."""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._arguments import Integers, Twiddles, integers, twiddle_source
from ._arrays import as_array, copy_of
from ._cache import CACHE
from ._core import View
from ._devices import Devices, require_one_device
from ._elements import COMPLEX, PART, working_type
from ._fusion import fusion_of, types_of
from ._hooks import HookCode, compiled, hook_call, hook_of, reading
from ._libraries import Array, Library
from ._operands import second_operand
from ._transform import Maker, Transform, prepare


def _multiplier_view(library: Library, x: Array, multiplier: object, real: str) -> View:
    _, values = as_array(multiplier)
    name = COMPLEX[real] if working_type(values.dtype) in PART else real
    return second_operand(library, x, values if values.ndim else values[None], name, "multiplier")


def spectral_operator(
    x: Array,
    multiplier: Array | None = None,
    s: Integers = None,
    axes: Integers = None,
    *,
    on_spectrum: HookCode = None,
    arrays: Sequence[Array] = (),
    scalars: Sequence[float] = (),
    out: Array | None = None,
    workers: int | None = None,
    twiddles: Twiddles = None,
    devices: Devices = None,
    **keywords: Any,
) -> Array:
    """`irfftn(rfftn(x, s, axes) * multiplier, s, axes)` for real `x`, and the same with `fftn` and `ifftn` for complex.

    multiplier: real or complex, and broadcast against the spectrum. It is taken in the precision of `x`.
    on_spectrum: a device function that is called for each bin, after the multiplication.

    A real `x` counts as complex if `dtype` or `iq_out` asks for a complex result. The other keywords are `fft`'s.
    """
    fusion, hook = fusion_of(**keywords).reading(arrays), reading(hook_of(on_spectrum, "on_spectrum"), arrays)
    if multiplier is None and hook is None:
        raise ValueError("a spectral operator needs a multiplier or on_spectrum")
    library, x = as_array(x)
    require_one_device(devices, library.gpu(x), "a spectral operator")
    is_complex = fusion.iq or fusion.iq_out or fusion.dtype in PART or working_type(x.dtype) in PART
    types = types_of(library, x.dtype, fusion, is_complex, is_complex)
    lengths, along = integers(s, "shape"), integers(axes, "axes")
    what = Transform("complex" if is_complex else "real_to_complex", lengths, along, None, twiddles, workers, fusion)
    operand = None if multiplier is None else _multiplier_view(library, x, multiplier, types.real)

    def make(problem: _core.Problem, gpu: int, threads: int) -> _core.Job:
        job = _core.spectral_operator(problem, operand, compiled(hook), gpu, twiddle_source(twiddles), threads)
        job.output_shape = job.output_shape[1:]
        return job

    launch = prepare(what, library, x, out, None, CACHE, Maker(types, (hook, operand and operand.layout), make))
    if operand and launch.target and operand.overlaps(launch.target):
        operand = _multiplier_view(library, x, copy_of(*as_array(multiplier)), types.real)
    return launch.run(False, operand, hook_call((hook, *fusion.hooks), launch, arrays, scalars))
