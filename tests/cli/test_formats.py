"""Names stay text in every format of every table."""

import contextlib
import csv
import html
import io
import re

import pytest
from markdown_it import MarkdownIt

from arena.cli.options import Style
from arena.cli.render.output import Grid, print_result
from arena.intake.find import Field
from arena.model import Snapshot
from arena.store import owners
from arena.store.database import open_database
from arena.tournament import run
from tests.direct import direct_workers  # noqa: F401
from tests.support import Arena, configured, write_bot

NAMES = ["=1+1", '<b>[red]a|b "c",:smile:', "1. *猫* _Жук_ `ß` \\"]
TITLE = "@SUM(1) [link](x) &amp;"
COMMANDS = [
    ("ratings",),
    ("ratings", "--tournament", 1),
    ("tournament", "show", 1),
    ("tournament", "resume", 1),
    ("tournament", "list"),
    ("games",),
    ("games", "--faults"),
    ("bot", "list"),
    ("token", "list"),
]
FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(1)", "\t=1", " =1", "\n=1"]
VALUES = ["#N/A", "007", "1e5", "1-2", "3/4", "12:30", "50%", "TRUE", "mar1", "1 May", "(5)"]
BLOCKS = ["1. one", "2) two", "- item", "+ item", "---", "* item", "> quote", "# title", "    code"]


@pytest.fixture(scope="module")
def arena(tmp_path_factory, workers):
    folder = tmp_path_factory.mktemp("formats")
    play = "return view.legal_moves[0] if self.rng.random() < 0.7 else 1 / 0"
    files = {"bot.py": write_bot(folder / "bot.py", play).read_bytes()}
    field = Field({name: Snapshot(name, files) for name in sorted(NAMES)})
    with contextlib.closing(open_database(str(folder / "arena.db"), writing=True)) as db:
        settings = configured(games=8, tokens=2)
        number = run.create(db, field, settings, workers, seed="a test", name=TITLE)
        run.play(db, number, workers)
        with db.write() as session:
            for name in NAMES:
                owners.issue(session, name)
    return Arena(folder)


def expected(words):
    return [TITLE] if words == ("tournament", "list") else NAMES


def rendered(markdown):
    """The text that a reader sees, and the tags round it."""
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    return html.unescape(re.sub("<[^>]*>", "", page)), set(re.findall(r"<(\w+)", page))


def cells(printed):
    return list(csv.reader(io.StringIO(printed.removeprefix("\ufeff"), newline="")))


@pytest.mark.parametrize("words", COMMANDS, ids=str)
def test_a_table_shows_names_as_they_are(arena, words):
    printed = arena(*words).stdout
    assert all(name in printed for name in expected(words))
    assert "\x1b" not in printed


@pytest.mark.parametrize("words", COMMANDS, ids=str)
def test_csv_is_one_rectangle_in_which_no_name_is_a_formula(arena, words):
    printed = arena(*words, "--format", "csv").stdout
    rows = cells(printed)
    assert len({len(row) for row in rows}) == 1
    every = [cell for row in rows for cell in row]
    assert all(any(name in cell for cell in every) for name in expected(words))
    assert not [cell for cell in every if re.match(r"[=+@]|-\D", cell)]
    assert printed.isascii() or printed.startswith("\ufeff")


@pytest.mark.parametrize("words", COMMANDS, ids=str)
def test_markdown_renders_names_as_text(arena, words):
    seen, tags = rendered(arena(*words, "--format", "markdown").stdout)
    assert all(name in seen for name in expected(words))
    assert tags - {"p"} == {"table", "thead", "tbody", "tr", "th", "td"}


@pytest.mark.parametrize("name", FORMULAS + VALUES)
def test_csv_marks_text_that_a_spreadsheet_would_run_or_convert(capsys, name):
    print_result(Style.CSV, None, Grid(["bot", "rating"], [[name, -1.5], ["plain-1", 2]]))
    rows = cells(capsys.readouterr().out)
    assert rows[1:] == [[f"'{name.strip()}", "-1.5"], ["plain-1", "2"]]


@pytest.mark.parametrize("name", BLOCKS)
def test_a_sentence_that_opens_with_a_name_stays_a_sentence_in_markdown(capsys, name):
    print_result(Style.MARKDOWN, None, Grid([], []), below=[name])
    assert rendered(capsys.readouterr().out) == (name.strip() + "\n", {"p"})


@pytest.mark.parametrize("style", [Style.TABLE, Style.CSV, Style.MARKDOWN])
def test_controls_and_line_breaks_in_a_cell_cannot_forge_a_row(capsys, style):
    print_result(style, None, Grid(["bot"], [["a\x1b[2J\r\nb\u202e\u2028c"]], words=["bot"]))
    last = capsys.readouterr().out.splitlines()[-1]
    assert last.isprintable()
    assert re.search("a.*b.*c", last)
