"""The folders are layers: none includes one that includes it, directly or by way of others."""

import re
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ["core", "lut", "fft", "conv", "spectral", "multigpu", "dropin", "perf", "cli", "python"]
INCLUDE = re.compile(r'^#\s*include (?:<texfft/(.+?)>|"(.+?)")', re.MULTILINE)


def includes():
    """Pairs of the including folder and the included one."""
    for top in SOURCES:
        for path in (ROOT / top).rglob("*"):
            if path.suffix in (".cpp", ".hpp", ".h", ".cu", ".cuh"):
                for from_root, beside in INCLUDE.findall(path.read_text(encoding="utf-8")):
                    header = ROOT / from_root if from_root else (path.parent / beside).resolve()
                    yield path.parent.relative_to(ROOT).as_posix(), header.parent.relative_to(ROOT).as_posix()


def as_neighbours(first, second):
    """Each cut to one level below what they share, so that a folder answers for its subfolders."""
    paths = first.split("/"), second.split("/")
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(*paths, strict=False))))
    return tuple("/".join(path[: shared + 1]) for path in paths)


def circles(pairs):
    """The pairs of folders of which one includes the other and is reached from it."""
    edges = {as_neighbours(*pair) for pair in pairs if pair[0] != pair[1]}
    reached = defaultdict(set)
    for first, second in edges:
        reached[first].add(second)
    for between in list(reached):
        for folders in reached.values():
            if between in folders:
                folders |= reached[between]
    return {tuple(sorted(edge)) for edge in edges if edge[0] in reached[edge[1]]}


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([("a", "a"), ("a/x", "a"), ("a/y", "a/x"), ("b", "a/y")], set()),
        ([("a", "a/x"), ("a/x", "a")], {("a", "a/x")}),
        ([("a/x", "b"), ("b/y", "a")], {("a", "b")}),
        ([("a", "b"), ("b", "c"), ("c", "a"), ("d", "a")], {("a", "b"), ("b", "c"), ("a", "c")}),
    ],
)
def test_circles_are_found(pairs, expected):
    assert circles(pairs) == expected


def test_no_two_folders_include_each_other():
    pairs = set(includes())
    assert ("cli/io", "cli/formats") in pairs
    assert circles(pairs) == set()
