"""Where a call is computed."""

from .. import _core
from .._arrays.libraries import Array, Library
from .._warnings import warn
from .keywords import NO_OPTIONS, Keywords, beyond_a_cast
from .request import Request

# The CPU engine takes about a millisecond for this many points. A GPU would save little of that after two copies, and
# its first call with each shape may compile a kernel.
SMALL_POINTS = 1 << 18


def pipeline_gpus(request: Request, library: Library, x: Array, keywords: Keywords) -> tuple[int, ...]:
    """The GPUs through whose pipeline `x` goes. With none, it is computed where it is."""
    devices, options = keywords.devices, keywords.options
    if devices is None:
        if not (library.borrows_gpu and request.has_pipeline) or (options is not NO_OPTIONS and beyond_a_cast(options)):
            return ()
        is_small = options.twiddles is None and request.points(x.shape) <= SMALL_POINTS
        return () if is_small or (gpu := automatic_gpu()) < 0 else (gpu,)
    if devices == "cpu":
        if (gpu := library.gpu(x)) >= 0:
            raise ValueError(f"devices is 'cpu', but the array is on GPU {gpu}")
        return ()
    for gpu in devices:
        _core.check_gpu(gpu)
    if not request.has_pipeline or beyond_a_cast(options):
        feature = f"{request.title} with {beyond_a_cast(options)}=" if request.has_pipeline else request.title
        raise NotImplementedError(
            f"{feature} cannot be shared among devices: leave devices out, and the array is computed where it is"
        )
    return devices


def automatic_gpu() -> int:
    """The current GPU, or -1 if texfft can use none."""
    gpu, warning = _core.choose_device()
    if warning:
        warn(warning)
    return gpu
