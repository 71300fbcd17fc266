"""The transforms of a Hermitian signal, whose spectrum is real.

    hfft(x) = irfft(conj(x))        ihfft(x) = conj(rfft(x))

with the other direction divided by the number of points. A real plan runs one way, so the conjugation is a pass of
the array's library.
"""

from ._cache import CACHE
from ._devices import Devices
from ._elements import PART, working_type
from ._jobs import deliver
from ._libraries import Array, Library
from ._transform import OPPOSITE_NORM, Transform, prepare


def run_hermitian(what: Transform, library: Library, x: Array, out: Array | None, devices: Devices) -> Array:
    """`hfftn` if the kind is "complex_to_real", and `ihfftn` if it is "real_to_complex"."""
    if refused := [keyword for keyword in what.fusion.given() if keyword not in ("dtype", "scale")]:
        raise NotImplementedError(f"the hfft family takes no {refused[0]}=: use irfft or rfft")
    what = what._replace(norm=OPPOSITE_NORM.get(what.norm, what.norm))
    if what.kind == "complex_to_real":
        if (name := working_type(x.dtype)) in PART:
            x = library.conjugate(library.cast(x, name), library.empty(x, tuple(x.shape), name))
        return prepare(what, library, x, out, devices, CACHE).run(inverse=True)

    launch = prepare(what, library, x, out, devices, CACHE)
    # An `out` that a job cannot write may be out of reach of the library's kernels too.
    result = (launch if launch.target else launch._replace(out=None)).run()
    library.conjugate(result, result)
    return result if launch.target else deliver(result, out, library)
