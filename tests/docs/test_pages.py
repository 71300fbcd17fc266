"""Links lead somewhere, and no block is in a language that the other tests would pass over."""

import re

import pytest
from manual import FENCED, PAGES, ROOT, blocks


def links(page):
    targets = re.findall(r"\]\(([^)]+)\)", FENCED.sub("", page.read_text()))
    parts = (target.partition("#") for target in targets if not target.startswith("https:"))
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in parts]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert [(file, to) for file, to in links(page) if not file.exists() or (to and to not in anchors(file))] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {file for file, _ in links(ROOT / "README.md")} == {ROOT / "README.md"}


def test_every_example_file_is_linked():
    assert set(ROOT.glob("docs/examples/*.*")) <= {file for page in PAGES for file, _ in links(page)}


@pytest.mark.parametrize("page", [page for page in PAGES if page.name != "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_source_files_that_a_page_names_exist(page):
    named = re.findall(r"`([\w/]+\.(?:cpp|hpp|cuh|py))`", page.read_text())
    folders = [path for path in ROOT.iterdir() if path.is_dir() and not path.name.startswith((".", "build"))]
    files = "".join(f"{path}\n" for folder in folders for path in folder.rglob("*.*"))
    examples = "".join(block.text for block in blocks(pages=[page]))
    assert [name for name in named if f"/{name}\n" not in files and name not in examples] == []


def test_every_block_has_a_known_language():
    assert {block.language for block in blocks()} <= {"sh", "python", "cpp", "cmake", "json", "tuning", "text"}
