"""Excluding, disqualifying and extending, as an organiser does it."""

import contextlib
import json

import pytest

from arena.tournament import start
from arena.tournament.workers import interface
from benchmarks.warnings import plotters
from tests.direct import direct_workers  # noqa: F401
from tests.recompute import combined, figures, recomputed
from tests.support import write_bot

QUICK = ("--games", 8, "--tokens", 1, "--sandbox", "off")


@pytest.fixture
def cli(arena, workers, monkeypatch):
    """`arena tournament ...`, with the bots in this process."""
    for module in (start, interface):
        monkeypatch.setattr(
            module, "open_workers", lambda *_, **__: contextlib.nullcontext(workers)
        )
    return lambda *words, **options: arena("tournament", *words, **options)


def as_json(cli, *words):
    return json.loads(cli(*words, "--format", "json").stdout)


def export(cli, number):
    return list(map(json.loads, cli("export", number).stdout.splitlines()))


def test_a_match_is_won_by_its_score_and_the_command_that_would_settle_it_is_given(cli):
    said = cli("run", "cautious", "greedy", *QUICK, "--games", 20, "--seed", 14).stdout
    assert "greedy wins on rating" in said and "60.0%" in said
    assert said.endswith("To play them: arena tournament extend 1 --games 200\n")


@pytest.mark.parametrize("players", [2, 3])
def test_with_a_bot_disqualified_the_standings_are_those_without_it(cli, arena, players):
    field = ("random", "greedy", "counting", *QUICK, "--players", players, "--seed", "s")
    before, without = as_json(cli, "run", "cautious", *field), as_json(cli, "run", *field)
    cli("disqualify", 1, "cautious", "--reason", "copied\x1b[2J")
    now = as_json(cli, "show", 1)
    assert (now["standings"], now["games"]) == (without["standings"], before["games"])
    assert "Disqualified: cautious (copied\\x1b[2J)" in cli("show", 1).stdout
    assert "Disqualified in tournament 1: cautious" in arena("ratings").stdout

    lines = export(cli, 1)
    assert all(game["rated"] == ("cautious" not in game["seats"]) for game in lines[1:])
    assert figures(now) == recomputed(lines)
    (arena.folder / "e").write_text("\n".join(map(json.dumps, lines)))
    assert "Taken on trust as disqualified: cautious" in cli("verify", "e").stdout
    (arena.folder / "e").write_text("\n".join(map(json.dumps, lines[:-1])))
    assert "is missing" in cli("verify", "e", code=1).stderr

    cli("disqualify", 1, "cautious", "--undo")
    now = as_json(cli, "show", 1)
    assert (now["standings"], now["disqualified"]) == (before["standings"], [])
    assert now["corrections"][0]["undone"]


def test_a_trial_changes_no_row_and_no_current_version_until_it_is_counted(cli, arena):
    def state():
        return arena.json("ratings")["standings"], arena.json("bot", "list")[0]["version"]

    cli("run", write_bot(arena.folder / "mine.py"), "random", *QUICK)
    before = state()
    write_bot(arena.folder / "mine.py", top="# another")
    (arena.folder / "trial.toml").write_text("unrated = true")
    for how in (["--unrated"], ["--config", "trial.toml"]):
        assert "not count for the ladder" in cli("run", "mine.py", "random", *QUICK, *how).stdout
    assert state() == before
    assert "Not counted: tournaments 3 and 2." in arena("ratings").stdout
    cli("exclude", 2, "--undo")
    assert state()[1] != before[1]
    assert "is now off" in cli("exclude", 2).stderr and "already" in cli("exclude", 2).stderr
    assert state() == before


def test_a_ladder_with_only_trials_says_that_they_do_not_count(cli, arena):
    cli("run", "greedy", "random", *QUICK, "--unrated")
    said = arena("ratings").stdout
    assert "Not counted: tournament 1." in said and "exclude ID --undo" in said


def test_a_combined_table_with_faults_says_where_to_read_them(cli, arena):
    cli("run", "greedy", "random", *QUICK)
    late = write_bot(arena.folder / "late.py", "raise KeyError")
    assert "Faults: arena games --faults\n" in cli("extend", 1, late).stdout
    assert "KeyError" in arena("games", "--faults").stdout


def test_a_series_of_late_entries_and_more_games_adds_up_to_a_round_robin(cli, arena):
    first = as_json(cli, "run", write_bot(arena.folder / "mine.py"), "random", *QUICK)
    cli("run", write_bot(arena.folder / "mine.py", top="# newer"), "random", *QUICK)
    newer = arena.json("bot", "list")[0]["version"]
    late = as_json(cli, "extend", 1, "greedy")
    assert (late["id"], late["extends"], late["games"]) == (3, 1, 16)
    assert late["seed"] != first["seed"]
    assert all("greedy" in game["seats"] for game in export(cli, 3)[1:])
    said = cli("extend", 3, "--games", 4).stdout
    assert "Tournaments 1, 3 and 4 together" in said and "holds for one look" in said
    cli("extend", 1, "cautious")

    whole = arena.json("ratings", *(f"--tournament={number}" for number in (1, 3, 4, 5)))
    assert {met["games"] for row in whole["head_to_head"].values() for met in row.values()} == {12}
    assert figures(whole) == combined(*(export(cli, number) for number in (1, 3, 4, 5)))
    assert {each["bot"]: each["version"] for each in arena.json("bot", "list")}["mine"] == newer
    both = arena.json("ratings", "--tournament", 1, "--tournament", 2)
    assert f"mine@{newer}" in figures(both)
    cli("exclude", 5)
    assert "cautious" not in cli("extend", 1, "--games", 2).stdout


def test_a_bot_that_could_not_start_may_come_back_late_but_not_one_that_was_disqualified(
    cli, arena
):
    cli("run", write_bot(arena.folder / "mine.py", top="1 / 0"), "random", "greedy", *QUICK)
    cli("disqualify", 1, "greedy", "--reason", "a test")
    assert "too few bots left" in cli("extend", 1, code=2).stderr
    assert {*figures(as_json(cli, "extend", 1, write_bot(arena.folder / "mine.py")))} == {
        "mine",
        "random",
    }


def test_a_late_bot_in_a_large_field_gets_as_many_tables_as_the_others_had(cli, arena):
    field = [write_bot(arena.folder / f"{name}.py", top=f"# {name}") for name in "abcdefg"]
    cli("run", *field[:6], *QUICK, "--games", 2, "--max-tables", 6)
    assert as_json(cli, "extend", 1, field[6])["games"] == 4


def test_a_mistake_is_named_and_changes_nothing(cli, arena):
    for flags in ([], [], ["--tokens", 2]):
        cli("run", "random", "greedy", *QUICK, "--seed", "s", *flags)
    for words, cure in [
        ("tournament exclude 9", "no tournament 9"),
        ("tournament disqualify 1 greedy", "--reason"),
        ("tournament disqualify 1 greedy --reason=", "1 to 500"),
        ("tournament disqualify 1 gredy --reason x", "Did you mean 'greedy'?"),
        ("tournament extend 1 greedy", "has greedy already"),
        ("tournament extend 1 --games 0", "--games"),
        ("ratings --tournament 1 --tournament 2", "the same deals"),
        ("ratings --tournament 1 --tournament 3", "the same rules"),
    ]:
        assert cure in arena(*words.split(), code=2).stderr
    assert (len(as_json(cli, "list")), as_json(cli, "show", 1)["corrections"]) == (3, [])


def test_a_retired_bot_that_enters_again_gets_a_warning(cli, arena):
    assert "Warning" not in cli("run", "random", "greedy", *QUICK).stderr
    arena("bot", "retire", "greedy")
    assert "Warning: greedy is retired" in cli("run", "random", "greedy", *QUICK).stderr


def test_identical_files_are_named_in_every_format(cli, arena):
    twins = [write_bot(arena.folder / name) for name in ("one.py", "other.py")]
    (warning,) = as_json(cli, "run", *twins, "greedy", *QUICK)["warnings"]
    assert (warning["kind"], warning["bots"]) == ("identical", ["one", "other"])
    assert warning["message"] in arena("ratings").stdout
    assert warning["message"] in cli("show", 1, "--format", "csv").stderr


def test_a_helper_that_throws_its_games_to_a_signal_is_pointed_out(tournament, tmp_path):
    result = tournament("cautious", "greedy", "counting", "random", *plotters(tmp_path), games=60)
    assert [each["bots"] for each in result["warnings"]] == [["boss", "helper"]]
