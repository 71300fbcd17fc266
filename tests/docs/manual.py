"""The pages of the manual, and their fenced blocks."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def blocks(language=None, pages=PAGES):
    found = []
    for page in pages:
        text = page.read_text()
        found += [Block(page, text.count("\n", 0, m.start(2)) + 1, *m.groups()) for m in FENCED.finditer(text)]
    return [block for block in found if language in (None, block.language)]
