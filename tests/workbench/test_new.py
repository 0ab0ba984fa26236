import re
import shlex
import subprocess
import sys
from itertools import islice

import pytest

from arena.intake.find import find_bot
from arena.model import Limits
from arena.workbench.check import check_steps
from arena_sdk.rules import Card, Rules
from arena_sdk.testing import make_view, play_games
from benchmarks.tutorial import win_rate
from tests.workbench import tutorial


def test_the_tutorials_bot_is_made_tested_checked_and_rated(arena, workers, tournament):
    printed = arena("bot", "new", "my bot").stdout
    commands = [shlex.split(line) for line in re.findall("arena (.*)", printed)]
    assert commands[:2] == [
        ["bot", "check", "my bot"],
        ["tournament", "run", "my bot", "random", "greedy"],
    ]
    folder = arena.folder / "my bot"
    steps = list(
        islice(check_steps(find_bot(str(folder), {}), Limits(), workers, Rules(tokens=1)), 5)
    )
    assert [step.verdict for step in steps] == ["ok"] * 5
    result = tournament(folder, "random", games=20, tokens=2)
    assert [row["bot"] for row in result["standings"]] == ["my bot", "random"]


def test_the_new_bots_own_tests_pass(arena):
    arena("bot", "new", "mine")
    folder = arena.folder / "mine"
    done = subprocess.run(
        [sys.executable, "-m", "unittest"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Ran 3 tests" in done.stderr


@pytest.mark.parametrize("edits", range(3))
def test_the_tutorials_bot_plays_every_table_of_both_editions(edits):
    bot = tutorial.bot_class(edits)
    for edition in ("classic", "2019"):
        for players in range(2, 7):
            bots = {f"seat {seat}": bot for seat in range(players)}
            assert play_games(bots, 6, seed="legal", edition=edition, tokens=1)


def test_the_tutorial_starts_below_greedy_and_ends_above():
    (first, first_margin), (last, last_margin) = (
        win_rate(edits, 100) for edits in (0, len(tutorial.EDITS))
    )
    assert first + first_margin < 0.5 < last - last_margin


@pytest.mark.parametrize("taken", ["mine/notes.txt", "mine"])
def test_new_overwrites_nothing(arena, taken):
    file = arena.folder / taken
    file.parent.mkdir(exist_ok=True)
    file.write_text("precious")
    assert "exists already" in arena("bot", "new", "mine", code=2).stderr
    assert [path for path in arena.folder.rglob("*") if path.is_file()] == [file]
    assert file.read_text() == "precious"


@pytest.mark.parametrize("name", ["greedy", "human", "", "mine.py", "a\x1b[2J", "x" * 300])
def test_new_refuses_a_name_that_would_not_name_the_bot(arena, name):
    assert "\x1b" not in arena("bot", "new", name, code=2).stderr
    assert not any(arena.folder.iterdir())


@pytest.mark.parametrize(
    ("slip", "cure"),
    [
        ({"hand": [Card.GUARD, Card.BARON]}, "one string"),
        ({"discards": {1: ["guard"]}}, "one string"),
        ({"protected": 1}, "lists of seats"),
        ({"out": 1}, "lists of seats"),
    ],
)
def test_a_slip_in_a_bots_own_test_is_told_its_cure(slip, cure):
    with pytest.raises(TypeError, match=cure):
        make_view(**{"hand": "guard baron", **slip})


def test_comparing_a_folder_with_itself_under_two_names_says_so(arena, warm):
    arena("bot", "new", "mine")
    done = arena("compare", "./mine", "mine", "--games", 2, "--tokens", 1)
    assert "./mine and mine are the same files" in done.stderr
