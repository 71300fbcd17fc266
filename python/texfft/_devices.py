"""Where a call is computed."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal, TypeVar

from . import _core
from ._arguments import Twiddles, choice, integers
from ._libraries import Library
from ._warnings import warn

Devices = Iterable[int] | Literal["cpu"] | None
ListedDevices = tuple[int, ...] | Literal["cpu"] | None
Result = TypeVar("Result")

# The CPU engine takes about a millisecond for this many points. A GPU would save little of that after two copies, and
# its first call with each shape may compile a kernel.
SMALL_POINTS = 1 << 18

WAITS_FOR_DEVICES = "a call with devices= waits for its result"


def listed(devices: Devices) -> ListedDevices:
    return devices if isinstance(devices, str) else integers(devices, "devices")


def placed(compute: Callable[[Devices], Result], library: Library, gpu: int, devices: Devices) -> Result:
    """`compute(devices)`. If those are left to texfft, a host array that finds the GPU full goes to the CPU engine.

    On one GPU the pipeline allocates before it writes, so an input that is also the output is still whole then.
    """
    if devices is not None or gpu >= 0:
        return compute(devices)
    if library.borrows_gpu:
        with suppress(MemoryError):
            return compute(None)
    return compute("cpu")


def shared_gpus(devices: Devices, gpu: int, points: int, twiddles: Twiddles) -> tuple[int, ...]:
    """The GPUs through whose pipeline an array goes. With none, it is computed where it is: on `gpu`, or on the host.

    `points` is the larger of the input's and the output's size.
    """
    if devices is None:
        return () if gpu >= 0 or (points <= SMALL_POINTS and twiddles is None) else _automatic()
    if isinstance(devices, str):
        choice(devices, ["cpu"], "devices")
        if gpu >= 0:
            raise ValueError(f"devices is 'cpu', but the array is on GPU {gpu}")
        return ()
    gpus = integers(devices, "devices")
    if not gpus:
        raise ValueError("devices must list one or more GPUs")
    for listed_gpu in gpus:
        _core.check_gpu(listed_gpu)
    return gpus


def require_one_device(devices: Devices, gpu: int, feature: str) -> None:
    """The pipeline has no such `feature`, so the array is computed where it is."""
    if devices is not None and shared_gpus(devices, gpu, 0, None):
        raise NotImplementedError(
            f"{feature} cannot be shared among devices: leave devices out, and the array is computed where it is"
        )


def _automatic() -> tuple[int, ...]:
    gpu, warning = _core.choose_device()
    if warning:
        warn(warning)
    return (gpu,) if gpu >= 0 else ()


def automatic_gpu() -> int:
    """The current GPU, or -1 if texfft can use none."""
    return next(iter(_automatic()), -1)


def check_place(role: str, gpu: int, expected: int) -> None:
    if gpu != expected:
        here, there = (f"on GPU {place}" if place >= 0 else "in host memory" for place in (gpu, expected))
        raise ValueError(f"{role} is {here}, but must be {there}")
