"""The package's layers, as its import statements show them, those inside functions included."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "python/texfft"
LAYERS = ["_arrays", "_calls", "_requests", "_programs", "torch", "_api"]


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            assert "texfft" not in ast.unparse(node), f"{file} must import its package by relative names"
        elif isinstance(node, ast.ImportFrom):
            base = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for path in (base / name.name if base.is_dir() else base for name in node.names):
                if path == PACKAGE / "_core":  # compiled, and imports nothing
                    continue
                candidates = (path.with_suffix(".py"), path.with_suffix(".pyi"), path / "__init__.py")
                found = next((each for each in candidates if each.exists()), base / "__init__.py")
                yield found
                if found.parent not in file.parents:  # a subpackage is imported before its module
                    yield found.parent / "__init__.py"


@pytest.fixture(scope="module")
def imports():
    return {file: set(imported_by(file)) for file in PACKAGE.rglob("*.py")}


def test_no_modules_import_each_other_in_a_circle(imports):
    assert set(TopologicalSorter(imports).static_order()) >= set(imports)


def test_no_layer_imports_a_higher_one(imports):
    for file, used in imports.items():
        if file.parent.name in LAYERS:
            higher = LAYERS[LAYERS.index(file.parent.name) + 1 :]
            assert not [each for each in used if each.parent.name in higher], file
