"""Loads CUDA libraries from NVIDIA's PyPI packages. Without those, the dynamic linker finds the toolkit's."""

import ctypes
import importlib.util
from pathlib import Path


def preload(pattern: str) -> Path | None:
    packages = importlib.util.find_spec("nvidia")
    for folder in (packages and packages.submodule_search_locations) or ():
        if paths := sorted(Path(folder, "cu13", "lib").glob(pattern)):
            ctypes.CDLL(str(paths[0]))
            return paths[0]
    return None


# NVRTC opens its built-ins by name, and does not look for them in its own folder.
NVRTC = (preload("libnvrtc-builtins.so.*"), preload("libnvrtc.so.*"))
