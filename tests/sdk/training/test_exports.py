"""Reading an export's decisions."""

import gzip
import json
from collections import Counter

import pytest

from arena_sdk.testing import play_games
from arena_sdk.training import read_export
from example_bots.cautious_bot import Cautious
from example_bots.random_bot import Random
from tests.support import ROOT

RELEASED = gzip.decompress((ROOT / "tests/released/1/export.jsonl.gz").read_bytes()).decode()
HEADER, GAME, *_ = RELEASED.splitlines()


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "games.jsonl").write_bytes(text.encode(encoding))
        return path

    return save


def test_the_decisions_are_those_that_the_bot_saw_and_made(tournament, saved):
    decisions = []

    class Recorder(Cautious):
        def __init__(self):
            self.made = []

        def play(self, view):
            self.made.append((view, super().play(view)))
            return self.made[-1][1]

        def game_over(self, result):
            decisions.extend((view, move, result) for view, move in self.made)

    tournament("cautious", "random", games=6, seed="imitate", edition="2019")
    play_games({"cautious": Recorder, "random": Random}, 6, seed="imitate", edition="2019")
    path = saved("\n".join(map(json.dumps, tournament.export(1))))
    assert Counter(read_export(path, bot="cautious")) == Counter(decisions)
    assert any(move.keep is not None for _, move, _ in decisions)


def test_every_move_of_a_released_export_is_read_and_no_forfeit(saved):
    games = [json.loads(line) for line in RELEASED.splitlines()[1:]]
    moves = [(game, move) for game in games for each in game["rounds"] for move in each["moves"]]
    expected = Counter(
        (move["seat"], move["card"], tuple(game["ranks"]))
        for game, move in moves
        if "forfeit" not in move
    )
    assert expected.total() < len(moves)
    assert expected == Counter(
        (view.seat, move.card.name.lower(), outcome.ranks)
        for view, move, outcome in read_export(str(saved(RELEASED)))
        if move.keep is None
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_saved_on_windows_reads_the_same(saved, encoding):
    clean = list(read_export(saved(f"{HEADER}\n{GAME}")))
    assert list(read_export(saved(f"{HEADER}\r\n{GAME}\r\n\r\n", encoding))) == clean != []


def changed(change):
    game = json.loads(GAME)
    change(game["rounds"])
    return f"{HEADER}\n{json.dumps(game)}"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "not a tournament's export"),
        (GAME, "not a tournament's export"),
        ("[" * 100_000, "not a tournament's export"),
        ('{"format": 99}', "format 99, from a newer arena"),
        (f"{HEADER}\n{GAME}\n{GAME[:200]}", "line 3 of .* arena tournament verify"),
        (changed(lambda rounds: rounds.pop()), "line 2"),
        (changed(lambda rounds: rounds[-1]["moves"].pop()), "line 2"),
        (changed(lambda rounds: rounds[0]["deck"].append("king")), "line 2"),
        (changed(lambda rounds: rounds[0]["moves"][0].update(target=9)), "line 2"),
        (changed(lambda rounds: rounds[0]["moves"][0].update(seat=1)), "line 2"),
    ],
    ids=range(10),
)
def test_a_damaged_file_is_refused_with_its_line(saved, text, complaint):
    with pytest.raises(ValueError, match=complaint):
        list(read_export(saved(text)))


def test_an_unknown_bot_is_refused_with_those_that_played(saved):
    with pytest.raises(ValueError, match=r"no bot 'gredy'; its bots are .*'greedy'"):
        list(read_export(saved(RELEASED), "gredy"))
