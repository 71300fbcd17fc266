"""A convolver's filter, and what has been made of it."""

import threading

from . import _core
from ._arrays import library_of
from ._core import Job, View
from ._elements import name_of
from ._geometry import Geometry, Product
from ._jobs import workspace_for
from ._libraries import NUMPY, Array, Library
from ._operands import beside, host_copy

_NOT_IN_A_GRAPH = "set the filter between replays, or capture fftconvolve, which reads its filter at each replay"


class Filter:
    """`taps` is a dense array that nobody else writes. The signals are on `gpu`.

    What is on the signals' own GPU is overwritten by the next filter, since a CUDA graph may hold its address. All else
    is left to the calls that are under way, and made anew in another `Filter`.
    """

    def __init__(self, taps: Array, geometry: Geometry, gpu: int, twiddles: str) -> None:
        self.taps = taps
        self._geometry, self._gpu, self._twiddles = geometry, gpu, twiddles
        self._type = name_of(taps.dtype)
        self._jobs: dict[tuple[int, ...], Job] = {}
        self._factors: dict[Library, Array] = {}
        self._overwriting = threading.Lock()

    def job(self, gpus: tuple[int, ...]) -> Job:
        """The convolver that goes through the pipeline of `gpus`, if there are any."""
        return self._jobs.get(gpus) or self._jobs.setdefault(
            gpus, _core.convolver(self._geometry.checked, View(self.taps), True, self._gpu, gpus, self._twiddles)
        )

    def factor(self, product: Product, library: Library, x: Array) -> Array:
        if library not in self._factors:
            factor = beside(library, x, product.factor(NUMPY, self.taps), self._type)
            library.download(factor)  # waits for the upload, since later calls may be on other streams
            self._factors.setdefault(library, factor)
        return self._factors[library]

    def replaced(self, taps: Array, near: Array | None) -> "Filter":
        """`near` is an array of the signals' library and device, or None if no signal has come yet."""
        library = library_of(taps)
        for array in (taps,) if near is None else (taps, near):
            library_of(array).refuse_capture(array, _NOT_IN_A_GRAPH)
        job = self._jobs.get(())
        if self._gpu < 0 or near is None or not (job or self._factors):
            return Filter(host_copy(taps, self._type), self._geometry, self._gpu, self._twiddles)

        with self._overwriting:
            if product := self._geometry.product:
                self._overwrite_factors(product, host_copy(taps, self._type))
            elif job and library.gpu(taps) == self._gpu:
                own = library.empty(taps, tuple(taps.shape), self._type)
                library.assign(own, taps)
                self._overwrite_spectrum(job, own)
            elif job:
                self._overwrite_spectrum(job, library_of(near).upload(host_copy(taps, self._type), near))
        return self

    def _overwrite_factors(self, product: Product, taps: Array) -> None:
        for library, factor in list(self._factors.items()):
            library.assign(factor, library.upload(product.factor(NUMPY, taps), factor))
            library.download(factor)
        self.taps = taps

    def _overwrite_spectrum(self, job: Job, taps: Array) -> None:
        library = library_of(taps)
        workspace = workspace_for(job, library, taps)
        address = 0 if workspace is None else library.address(workspace)
        job.set_filter(library.view(taps), address, library.stream(self._gpu))
        self.taps = taps
