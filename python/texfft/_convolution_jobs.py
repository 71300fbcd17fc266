"""From a convolution's arguments and arrays to its job, or to the multiplication that takes its place."""

import hashlib
import operator
from functools import partial

from . import _core
from ._arguments import twiddle_source
from ._cache import CACHE
from ._core import View
from ._devices import WAITS_FOR_DEVICES, Devices, check_place, placed, require_one_device, shared_gpus
from ._elements import FORMATS
from ._fusion import NO_FUSION, Fusion, Types, convolution_types, shape_with_pairs, shape_without_pairs
from ._geometry import Convolution, Geometry, Shape, geometry_of
from ._jobs import Launch, deliver, view_of_out
from ._libraries import Array, Library
from ._operands import beside, dense_signal, dense_view, host_copy


def multiply(library: Library, x: Array, factor: Array, name: str, out: Array | None) -> Array:
    check_place("the filter", library.gpu(factor), library.gpu(x))
    return deliver(library.compute(operator.mul, library.cast(x, name), factor), out, library)


def geometry_for(what: Convolution, shape: Shape, taps: Shape, fusion: Fusion) -> Geometry:
    """Only a kernel reads pairs and narrows its result, so those rule out a plain multiplication."""
    geometry = geometry_of(what, shape, taps)
    return geometry._replace(product=None) if geometry.product and fusion.beyond_a_cast() else geometry


def sharers(what: Convolution, geometry: Geometry, fusion: Fusion, gpu: int, devices: Devices) -> tuple[int, ...]:
    if keyword := fusion.beyond_a_cast():
        require_one_device(devices, gpu, f"a convolution with {keyword}=")
        return ()
    return shared_gpus(devices, gpu, geometry.points, what.twiddles)


def run_convolution(
    what: Convolution,
    library: Library,
    x: Array,
    taps: Array,
    usual: str,
    out: Array | None,
    devices: Devices,
    fusion: Fusion = NO_FUSION,
) -> Array:
    """`usual` is the result's type if `fusion` asks for no other."""
    return placed(partial(_run_on, what, library, x, taps, usual, out, fusion), library, library.gpu(x), devices)


def _run_on(
    what: Convolution,
    library: Library,
    x: Array,
    taps: Array,
    usual: str,
    out: Array | None,
    fusion: Fusion,
    devices: Devices,
) -> Array:
    shape = shape_without_pairs(x.shape, True) if fusion.iq else x.shape
    if len(shape) != taps.ndim:
        raise ValueError(f"in1 and in2 should have the same dimensionality, but have {len(shape)} and {taps.ndim} axes")
    if taps.ndim == 0:
        return run_convolution(
            what, library, x[None], taps[None], usual, None if out is None else out[None], devices, fusion
        )[0]
    types = convolution_types(library, x.dtype, fusion, usual)
    if 0 in shape or 0 in taps.shape:
        return library.empty(x, shape_with_pairs((0,), fusion.iq_out), types.result)

    name, geometry, gpu = types.working, geometry_for(what, shape, taps.shape, fusion), library.gpu(x)
    gpus = () if devices is None and gpu >= 0 else sharers(what, geometry, fusion, gpu, devices)
    if geometry.product:
        factor = geometry.product.factor(library, library.cast(beside(library, x, taps, name), name))
        return multiply(library, x, factor, name, out)
    if gpus:
        # Each call gives a convolver its filter, but a pipeline keeps the one that it was made with.
        library.refuse_capture(x, WAITS_FOR_DEVICES)
        taps = host_copy(taps, name)
        kernel, values = View(taps), hashlib.sha256(taps).digest()
    else:
        taps = beside(library, x, taps, name)
        kernel, values = dense_view(library, taps, convolution_types(library, taps.dtype, NO_FUSION, name).stored), None
        check_place("the filter", kernel.gpu, gpu)
    stored = name if gpus else types.stored
    source = dense_signal(library, x, stored, fusion.iq)
    target = None if out is None else target_in(out, library, source, types, fusion)
    threads = library.threads(gpu)
    key = (what, gpus, threads, source.layout, kernel.layout, values, types.result, fusion.iq_out)
    job = CACHE.find(key)
    if job is None:
        where = gpu, gpus, twiddle_source(what.twiddles), threads
        job = _core.convolver(geometry.checked, kernel, bool(gpus), FORMATS[stored], types.element, *where)
        job.output_shape = shape_with_pairs(job.output_shape, fusion.iq_out)
        CACHE.add(key, job)
    return Launch(job, library, x, source, types.result, out, target).run(False, kernel)


def target_in(out: Array, library: Library, source: View, types: Types, fusion: Fusion) -> View | None:
    """A signal that is converted on its way in may lie under `out`, which then gets a copy of the result."""
    target = view_of_out(out, library, source.gpu, types.result, True, fusion.iq_out)
    return None if target and not types.plain and source.overlaps(target) else target
