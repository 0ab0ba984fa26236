"""Every block of the manual runs or says why not, and what its prose names exists."""

import importlib.util
import re

import pytest

from tests.manual import pages
from tests.manual.reader import Reader, command_of, flags_by_command
from tests.support import ROOT

EVERY_PAGE = [*pages.PAGES, "CONTRIBUTING.md"]


@pytest.fixture
def reader(request, tmp_path):
    with Reader(tmp_path, request.getfixturevalue) as reader:
        yield reader


@pytest.mark.parametrize("page", pages.PAGES)
def test_a_reader_can_follow_the_page(reader, page):
    reader.follow(pages.read(page), page)


def unknown_names(text, whole=False):
    """Commands, flags and modules that do not exist, in prose or in blocks that are not run.

    With `whole`, no block of the page is run.
    """
    spans = [each.content for each in pages.inline(text, "code_inline")]
    blocks = [block for block in pages.blocks(text) if "not run" in block.marks or whole]
    every_flag = {"--help", "--version"}.union(*flags_by_command().values())
    for line in [*spans, *(line for block in blocks for line, _ in block.commands())]:
        for module in re.findall(r"python3? -m ([a-z_.]+)(?!\S)", line):
            if importlib.util.find_spec(module) is None:
                yield module
        for called in re.findall(r"(?:^|&& |bin/)(arena [^&|;#]+)", line):
            words = called.split()
            command = command_of(words)
            if command is None and words[1] not in every_flag:
                yield called
            allowed = flags_by_command().get(command, every_flag)
            yield from (f"{command} {flag}" for flag in _flags(called) - allowed - {"--help"})
    for span in spans:
        if span.startswith("--"):
            yield from _flags(span) - every_flag - {"--privileged", "--dashboard-address"}


def _flags(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


@pytest.mark.parametrize("page", EVERY_PAGE)
def test_the_commands_that_it_names_exist(page):
    assert list(unknown_names(pages.read(page), whole=page not in pages.PAGES)) == []


@pytest.mark.parametrize("page", EVERY_PAGE)
def test_its_links_lead_somewhere(page):
    text = pages.read(page)
    links = [each.attrs["href"] for each in pages.inline(text, "link_open")]
    for link in links + [each.attrs["src"] for each in pages.inline(text, "image")]:
        if not link.startswith("https:"):
            path, _, anchor = link.partition("#")
            target = (ROOT / page).parent / path if path else ROOT / page
            assert target.exists(), link
            if anchor:
                headings = re.findall(r"^#+ (.*)", pages.read(target), re.M)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, link


def test_the_readme_leads_to_every_page():
    links = {each.attrs["href"] for each in pages.inline(pages.read("README.md"), "link_open")}
    assert set(pages.PAGES) - links == {"README.md"}


BROKEN_BOT = """<!-- file: a.py -->
```python
from arena_sdk import Bot
class A(Bot):
    def play(self, view):
        return view.moves[0]
```
```sh
arena tournament run a.py random --games 2
```"""


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\narena bot make a\n```", "No such command"),
        ("```sh\narena bot new a --tongue c\n```", "No such option"),
        ("```sh\npython -m arena_sdk.gone\n```", "No module named"),
        ("```console\n$ arena --version\nstadium 1.0\n```", "did not print"),
        ("```python\nfrom arena_sdk import Robot\n```", "cannot import"),
        ("```toml\ngames = 2\n```", "Nothing runs this block"),
        ("Indented:\n\n    arena ratings\n", "Nothing runs this block"),
        ("<!-- not run -->\n```sh\nfalse\n```", "Say why"),
        ("<!-- skip -->\n```sh\nfalse\n```", "is none of"),
        ("<!-- file: a.py -->\n```python\n1 / 0\n```", "No later block uses"),
        ("<!-- exits: 2 -->\n```sh\narena --version\n```", "core"),
        (BROKEN_BOT, "--faults"),
    ],
)
def test_a_broken_page_fails(reader, text, complaint):
    with pytest.raises((AssertionError, ImportError), match=complaint):
        reader.follow(text)


def test_a_name_that_does_not_exist_is_found():
    text = "`arena bot make`, `arena ratings --seed a`, `--haste`, `python -m arena_sdk.gone a.py`"
    found = ["arena bot make", "arena ratings --seed", "arena_sdk.gone", "--haste"]
    assert list(unknown_names(text)) == found
