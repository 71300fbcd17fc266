from collections.abc import Sequence

version: str
default_twiddles: str

def gpu_count() -> int: ...
def current_gpu() -> int: ...
def check_gpu(gpu: int, /) -> None: ...
def choose_device() -> tuple[int, str]: ...
def capturing(gpu: int, stream: int, /) -> bool: ...
def keep_for_graph(gpu: int, stream: int, objects: object, /) -> None: ...
def drop_what_graphs_left() -> None: ...
def next_fast_length(target: int, real: bool, /) -> int: ...

class View:
    def __init__(self, array_or_capsule: object, /) -> None: ...
    gpu: int
    address: int
    dense: bool
    layout: bytes

class Job:
    def run(
        self, input: View, output: int, workspace: int, stream: int, inverse: bool, filter: View | None
    ) -> bool: ...
    def describe(self) -> str: ...
    output_shape: tuple[int, ...]
    workspace_bytes: int
    held_bytes: int

class Geometry: ...

def transform(
    input: View,
    output: View | None,
    kind: int,
    axes: Sequence[int],
    lengths: Sequence[int],
    norm: int,
    gpus: Sequence[int],
    twiddles: str,
    threads: int,
) -> Job: ...
def geometry(
    signal: Sequence[int],
    filter: Sequence[int],
    axes: Sequence[int],
    mode: int,
    boundary: int,
    anchor: Sequence[int],
    correlate: bool,
    /,
) -> Geometry: ...
def convolver(
    geometry: Geometry, filter: View, keeps_filter: bool, gpu: int, gpus: Sequence[int], twiddles: str, /
) -> Job: ...
