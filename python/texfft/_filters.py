"""A convolver's filter, and what has been made of it."""

import threading

from . import _core
from ._arrays import library_of
from ._core import ElementType, Job, View
from ._elements import FORMATS, PART, name_of
from ._fusion import Fusion, shape_with_pairs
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

    def __init__(self, taps: Array, geometry: Geometry, gpu: int, twiddles: str, fusion: Fusion) -> None:
        self.taps = taps
        self._geometry, self._gpu, self._twiddles, self._fusion = geometry, gpu, twiddles, fusion
        self._type = name_of(taps.dtype)
        self._jobs: dict[tuple[tuple[int, ...], int, int], Job] = {}
        self._factors: dict[Library, Array] = {}
        self._overwriting = threading.Lock()

    def job(self, gpus: tuple[int, ...], stored: str, threads: int) -> Job:
        """The convolver for signals of type `stored`. It goes through the pipeline of `gpus`, if there are any."""
        key = gpus, FORMATS[stored], threads
        if key not in self._jobs:
            in_double, output_format = (
                self._type in ("float64", "complex128"),
                FORMATS[self._fusion.dtype or self._type],
            )
            result = ElementType(in_double, self._type in PART, output_format)
            with self._overwriting:
                taps = self.taps if library_of(self.taps) is NUMPY else host_copy(self.taps, self._type)
                job = _core.convolver(
                    self._geometry.checked, View(taps), True, key[1], result, self._gpu, gpus, self._twiddles, threads
                )
                job.output_shape = shape_with_pairs(job.output_shape, self._fusion.iq_out)
                self._jobs.setdefault(key, job)
        return self._jobs[key]

    def factor(self, product: Product, library: Library, x: Array) -> Array:
        if library not in self._factors:
            factor = beside(library, x, product.factor(NUMPY, self.taps), self._type)
            library.download(factor)  # waits for the upload, since later calls may be on other streams
            self._factors.setdefault(library, factor)
        library.keep_own(self._factors[library])
        return self._factors[library]

    def replaced(self, taps: Array, near: Array | None) -> "Filter":
        """`near` is an array of the signals' library and device, or None if no signal has come yet."""
        library = library_of(taps)
        for array in (taps,) if near is None else (taps, near):
            library_of(array).refuse_capture(array, _NOT_IN_A_GRAPH)
        on_their_gpu = self._factors or any(not gpus for gpus, *_ in list(self._jobs))
        if self._gpu < 0 or near is None or not on_their_gpu:
            return Filter(host_copy(taps, self._type), self._geometry, self._gpu, self._twiddles, self._fusion)

        with self._overwriting:
            if product := self._geometry.product:
                self._overwrite_factors(product, host_copy(taps, self._type))
            elif library.gpu(taps) == self._gpu:
                own = library.empty(taps, tuple(taps.shape), self._type)
                library.assign(own, taps)
                self._overwrite_spectra(own)
            else:
                self._overwrite_spectra(library_of(near).upload(host_copy(taps, self._type), near))
        return self

    def _overwrite_factors(self, product: Product, taps: Array) -> None:
        for library, factor in list(self._factors.items()):
            library.assign(factor, library.upload(product.factor(NUMPY, taps), factor))
            library.download(factor)
        self.taps = taps

    def _overwrite_spectra(self, taps: Array) -> None:
        library = library_of(taps)
        for job in [job for (gpus, *_), job in self._jobs.items() if not gpus]:
            workspace = workspace_for(job, library, taps)
            address = 0 if workspace is None else library.address(workspace)
            job.set_filter(library.view(taps), address, library.stream(self._gpu))
        self.taps = taps
