"""What was written against a release keeps working, and what it stored keeps opening.

The numbered folders are never changed. If one of these fails, mend the arena.
"""

import gzip
import json
import os
from pathlib import Path

import pytest

from arena.model import Settings
from arena.store import bots, owners
from arena.store.database import open_database
from arena.tournament.config import read_config
from tests.recompute import by_wins, combined, figures
from tests.released.surface import surface

RELEASES = sorted(path for path in Path(__file__).parent.iterdir() if path.name.isdigit())
ANONYMOUS = "tournament show 7"
LADDERS = ("ratings", "ratings --players 3")
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@pytest.fixture
def expected(release, arena):
    """With the release's database and export unpacked in the arena's folder."""
    for packed in release.glob("*.gz"):
        (arena.folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    return json.loads((arena.folder / "expected.json").read_text())


def as_then(now, then):
    """`now` without the keys that were added since, and with floats that are close made equal."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_then(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return then if isinstance(then, float) and now == pytest.approx(then) else now


def test_its_database_reads_as_it_did(arena, expected):
    for words, then in expected["printed"].items():
        if words == ANONYMOUS:
            (gone,) = then["withdrawn"]
            assert gone["reason"] in arena("bot", "logs", gone["bot"]).stdout
            gone["reason"] = "could not start"  # the rest names the student, so only the log has it
        if words not in LADDERS:
            assert as_then(arena.json(*words.split()), then) == then, words


def test_its_ladder_differs_only_in_ratings_which_follow_from_the_same_games(arena, expected):
    def unrated(ladder):
        rated = ("rating", "mu", "sigma", "rank", "rank_range")
        rows = {row["bot"]: row | dict.fromkeys(rated) for row in ladder["standings"]}
        return ladder | {"standings": rows}

    (words,) = expected["printed"].keys() & LADDERS
    now, then = arena.json(*words.split()), unrated(expected["printed"][words])
    assert as_then(unrated(now), then) == then
    export = list(map(json.loads, (arena.folder / "export.jsonl").read_text().splitlines()))
    assert figures(now) == by_wins(export)
    best_first = sorted(now["standings"], key=lambda row: 3 * row["sigma"] - row["mu"])
    assert [row["rank"] for row in best_first] == list(range(1, len(best_first) + 1))


def test_its_tournament_is_as_it_was_once_a_disqualification_is_undone(arena, expected):
    arena("tournament", "disqualify", 1, "flawed", "--reason", "a test")
    (arena.folder / "new.jsonl").write_text(arena("tournament", "export", 1).stdout)
    assert arena.json("tournament", "verify", "new.jsonl")["unrated_games"] == 9
    arena("tournament", "disqualify", 1, "flawed", "--undo")
    then = expected["printed"]["tournament show 1"]
    then.pop("corrections", None)  # which now tell of the one that was undone
    assert as_then(arena.json("tournament", "show", 1), then) == then


def test_its_database_is_read_where_it_cannot_be_written(arena, expected, monkeypatch):
    before = {path: path.read_bytes() for path in arena.folder.iterdir()}
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)  # root may write anywhere
    then = expected["printed"]["tournament show 1"]
    assert as_then(arena.json("tournament", "show", 1), then) == then
    assert "read-only" in arena("bot", "retire", "flawed", code=1).stderr
    assert {path: path.read_bytes() for path in arena.folder.iterdir()} == before


def test_its_games_replay_to_the_same_export_which_verifies(arena, expected):
    then = list(map(json.loads, (arena.folder / "export.jsonl").read_text().splitlines()))
    now = list(map(json.loads, arena("tournament", "export", 1).stdout.splitlines()))
    assert any(game["faults"] for game in then[1:])
    assert as_then(now, then) == then
    for export in arena.folder.glob("*.jsonl"):
        arena("tournament", "verify", export)


def test_the_manuals_script_recomputes_each_of_its_exports(arena, expected):
    for path in arena.folder.glob("*.jsonl"):
        export = list(map(json.loads, path.read_text().splitlines()))
        assert figures(export[0]["tournament"]) == combined(export)


def test_a_new_part_makes_its_series_rank_by_wins_and_leaves_its_own_table(arena, expected):
    new = arena.json("tournament", "extend", 1, "--games", 3, "--workers", 1)["id"]
    exports = [
        list(map(json.loads, arena("tournament", "export", each).stdout.splitlines()))
        for each in (1, new)
    ]
    old, whole = (
        exports[0][0]["tournament"],
        arena.json("ratings", "--tournament", 1, "--tournament", new),
    )
    assert (old["ranked_by"], whole["ranked_by"]) == ("places", "wins")
    assert figures(whole) == combined(*exports)
    then = expected["printed"]["tournament show 1"]["standings"]
    assert as_then(old["standings"], then) == then


def test_its_unfinished_tournament_resumes_to_the_same_standings(arena, expected):
    assert arena.json("tournament", "show", 2)["status"] == "interrupted"
    standings = arena.json("tournament", "resume", 2, "--workers", 1)["standings"]
    assert as_then(standings, expected["resumed"]) == expected["resumed"]


def test_its_grades_are_the_same(arena, expected):
    if "grades" not in expected:
        pytest.skip("This release did not grade.")
    assert arena("tournament", "show", 6, "--format", "csv").stdout == expected["grades"]


def test_a_renamed_copy_of_one_of_its_bots_is_noticed(arena, expected, tournament):
    (source,) = bots.by_name(tournament.db)["flawed"]().files.values()
    (arena.folder / "copy.py").write_bytes(source)
    number = tournament.create("flawed", arena.folder / "copy.py")
    assert arena.json("tournament", "show", number)["warnings"][0]["bots"] == ["copy", "flawed"]


def test_its_token_still_opens_the_door(arena, expected):
    db = open_database(str(arena.folder / "arena.db"), writing=False)
    with db.read() as session:
        assert owners.holder(session, expected["token"]).name == "Team Ä"
    db.close()


def test_its_bots_play_unchanged(release, tournament):
    result = tournament(release / "bots", edition="2019", games=6, move_time="5s")
    assert len(result["standings"]) == len(list((release / "bots").iterdir()))
    assert (result["withdrawn"], tournament.games(faults=True)) == ([], [])


def test_its_config_file_is_read(release):
    assert Settings.read(read_config(release / "config.toml")).rules.players == 3


def test_nothing_that_it_offered_is_gone(release):
    assert set((release / "surface.txt").read_text().splitlines()) - surface() == set()
