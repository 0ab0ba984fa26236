"""The manual's pages, as the blocks that a reader meets. CONTRIBUTING.md explains the marks."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from tests.support import ROOT

PAGES = ["README.md", *sorted(p.relative_to(ROOT).as_posix() for p in ROOT.glob("docs/**/*.md"))]
MARKS = {"not run", "file", "add to", "given", "exits", "keeps running"}


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    text: str
    marks: dict[str, str]

    @property
    def target(self):
        """The file that the reader puts it in, if any."""
        return self.marks.get("file") or self.marks.get("add to")

    def commands(self):
        """Each command, with the lines that the page shows it printing."""
        lines = self.text.replace("\\\n", " ").splitlines()
        if self.language != "console":
            return [(line, []) for line in lines if line.strip() and not line.startswith("#")]
        assert lines[0].startswith("$ "), "A console block starts with `$ ` and a command."
        found = []
        for line in lines:
            if line.startswith("$ "):
                found.append((line[2:], []))
            else:
                found[-1][1].append(line)
        return found


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def tokens(text):
    return MarkdownIt().enable("table").parse(text)


def blocks(text):
    """Each block of code, fenced or indented, with the marks in the comments just above it."""
    found, marks = [], {}
    for token in tokens(text):
        if token.type == "html_block" and token.content.lstrip().startswith("<!--"):
            for name, value in re.findall(r"<!--\s*(.*?)(?::\s*(.*?))?\s*-->", token.content, re.S):
                assert name in MARKS, f"Line {token.map[0] + 1}: {name!r} is none of {MARKS}."
                marks[name] = value
        elif token.type in ("fence", "code_block"):
            found.append(Block(token.map[0] + 1, token.info.strip(), token.content, marks))
            marks = {}
        else:
            assert not marks, f"The mark {marks} must stand just above a block."
    return found


def inline(text, kind):
    """The tokens of this kind within paragraphs, lists and tables."""
    return [each for token in tokens(text) for each in token.children or [] if each.type == kind]


def saved(page, name):
    """The block that `page` tells its reader to save under this name."""
    (text,) = (block.text for block in blocks(read(page)) if block.marks.get("file") == name)
    return text


def section(page, heading):
    """What stands under a heading of the second level."""
    return re.search(rf"^## {heading}\n(.*?)(?=^## |\Z)", read(page), re.S | re.M)[1]
