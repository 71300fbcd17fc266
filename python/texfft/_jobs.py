"""The running of a job on the caller's arrays."""

from typing import NamedTuple

import numpy as np

from . import _core
from ._arrays import as_array, library_of
from ._core import Job, View
from ._devices import check_place
from ._elements import name_of
from ._hooks import HookCall
from ._libraries import NUMPY, Array, Library


def check_out(out: Array, library: Library, gpu: int, name: str | None) -> None:
    """`out` must be a writable array of `library`, on `gpu`, and of type `name` if that is given."""
    if library_of(out) is not library or (library is NUMPY and not isinstance(out, np.ndarray)):
        raise TypeError(f"out is a {type(out).__name__}, but must be of the same kind as the input")
    if name is not None and name_of(out.dtype) != name:
        raise TypeError(f"out holds {out.dtype}, but the result is {name}")
    check_place("out", library.gpu(out), gpu)
    library.claim(out)


def check_shape(out: Array, shape: tuple[int, ...]) -> None:
    if tuple(out.shape) != shape:
        raise ValueError(f"out has shape {tuple(out.shape)}, but the result has {shape}")


def view_of_out(
    out: Array, library: Library, gpu: int, name: str, dense_only: bool, pairs: bool = False
) -> View | None:
    """Checks `out`. None if a job cannot write there directly."""
    check_out(out, library, gpu, name)
    if as_array(out)[1] is not out:
        return None
    target: View | None = library.narrow_view(out)
    if target and pairs:
        target = target.as_pairs() if out.shape[-1:] == (2,) else None
    return target if target and (target.dense or not dense_only) else None


def deliver(result: Array, out: Array | None, library: Library, any_type: bool = False) -> Array:
    """A result that no job wrote, in `out` if that is given."""
    if out is None:
        return result
    check_out(out, library, library.gpu(result), None if any_type else name_of(result.dtype))
    check_shape(out, tuple(result.shape))
    library.assign(out, result)
    return out


def workspace_for(job: Job, library: Library, like: Array) -> Array | None:
    """CuPy and PyTorch reuse freed memory only in the order of its stream, so it may go before the job has run."""
    words = -(-job.workspace_bytes // 4)
    return library.empty(like, (words,), "float32") if words else None


class Launch(NamedTuple):
    """A job with its arrays."""

    job: Job
    library: Library
    x: Array
    source: View
    output_type: str
    out: Array | None
    target: View | None  # of `out`, if the job can write there directly

    def run(self, inverse: bool = False, operand: View | None = None, hooks: HookCall | None = None) -> Array:
        job, library, x, source, output_type, out, target = self
        if out is not None:
            check_shape(out, job.output_shape)
        result = out if target else library.empty(x, job.output_shape, output_type)
        workspace = workspace_for(job, library, x)
        output = target.address if target else library.address(result)
        stream = library.stream(source.gpu)
        scratch = 0 if workspace is None else library.address(workspace)
        if job.run(source, output, scratch, stream, inverse, operand, hooks[0] if hooks else None):
            _core.keep_for_graph(source.gpu, stream, job)
            library.keep(result, source, operand, hooks, workspace)
        if out is None or out is result:
            return result
        library.assign(out, result)
        return out
