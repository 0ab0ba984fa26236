"""The command itself, as a user meets it."""

import json
import subprocess
import sys

import pytest

from arena.cli.app import COMMANDS
from arena.intake.find import find_field
from tests.support import configured

PROXY = {"http_proxy": "http://127.0.0.1:1"}  # must divert nothing


def test_a_run_prints_a_table_that_fits_80_columns_and_can_be_read_again(arena):
    words = ("random", "greedy", "--games", 20, "--seed", 1)
    done = arena("tournament", "run", *words, env=PROXY, fresh=True)
    assert "Seed hash" in done.stderr
    verdict = ("greedy wins", "random wins")  # which is prose
    assert all(len(line) <= 80 or line.startswith(verdict) for line in done.stdout.splitlines())
    assert "\x1b" not in done.stdout
    assert all(title in done.stdout for title in ("Rank", "mu ± sigma", "Time/move", "Faults"))
    assert arena("ratings", "--tournament", 1).stdout == done.stdout
    header, *games = map(json.loads, arena("tournament", "export", 1).stdout.splitlines())
    assert len(games) == 20
    assert arena.json("ratings")["standings"] == header["tournament"]["standings"]
    assert [each["status"] for each in arena.json("tournament", "list")] == ["finished"]
    assert [each["bot"] for each in arena.json("bot", "list")] == ["greedy", "random"]


def test_the_version_is_shown(arena):
    assert arena("--version").stdout.startswith("arena 1.")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gredy", "random"], "Did you mean 'greedy'?"),
        (["--submitted", "--seed", "42"], "leave --seed out"),
        (["--submitted"], "There is no database at"),
        (["--players", "5"], "A table seats 5, and there are only 4"),
        (["--db", "notes.txt"], "not an arena database"),
        (["--db", "no/such/folder.db"], "there is no folder no/such"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(arena, words, message):
    (arena.folder / "notes.txt").write_text("not a database, though long enough to be one\n" * 9)
    done = arena("tournament", "run", *words, code=2)
    assert message in done.stderr.splitlines()[-1]
    assert done.stdout == ""
    assert [path.name for path in arena.folder.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    "flags",
    [
        {"games": 0},
        {"players": 7},
        {"tokens": 0},
        {"edition": "2012"},
        {"move_time": "fast"},
        {"move_time": "0s"},
        {"move_time": "nan"},
        {"time_bank": "-1s"},
        {"memory": "512"},
        {"concurrency": -1},
        {"seed": ""},
    ],
    ids=str,
)
def test_a_nonsensical_value_is_refused_by_its_flags_name(arena, flags):
    ((name, value),) = flags.items()
    flag = "--" + name.replace("_", "-")
    assert arena("tournament", "run", flag, value, code=2).stderr.startswith(
        f"Error: {flag} must be"
    )


def test_durations_and_sizes_are_read_as_people_write_them():
    limits = configured(
        move_time="250ms", time_bank="1.5 S", start_time="2m", memory="1.5GB"
    ).limits
    assert (limits.move_time, limits.time_bank, limits.start_time) == (0.25, 1.5, 120)
    assert limits.memory == 3 << 29


def test_bots_that_share_a_name_are_told_apart_whatever_their_order(tmp_path):
    paths = [tmp_path / folder / "mine.py" for folder in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text(f"# {path.parent.name}")
    field = find_field([str(path) for path in paths], {}).bots
    assert list(field) == ["mine", "mine#2"]
    assert find_field([str(path) for path in reversed(paths)], {}).bots == field


@pytest.mark.parametrize("words", COMMANDS)
def test_every_command_loads_and_opens_its_help_with_its_summary(arena, words):
    assert COMMANDS[words][1] in " ".join(arena(*words.split(), "--help").stdout.split())


def test_help_gives_each_settings_declared_default(arena):
    said = " ".join(arena("tournament", "run", "--help").stdout.split())
    assert "Time for each move. [default: 1s]" in said and "[default: 1GB]" in said
    assert "How to print the result. [default: table]" in said


def test_listing_the_commands_loads_none_of_them():
    code = "import sys, arena.cli.app as a; a._tree(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"arena.cli.commands", "sqlmodel", "grpc", "pydantic"} & set(loaded)
