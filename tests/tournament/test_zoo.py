"""Small misbehaving bots. Each one's docstring is its verdict, and words of the reason."""

import ast
import shutil

import pytest

from tests.support import ROOT

ZOO = ROOT / "tests" / "zoo"
BEASTS = [
    path
    for kind in ("start", "time", "protocol", "death")
    for path in sorted(ZOO.glob(f"{kind}/*.py"))
]


def cage(beast, folder):
    home = folder / beast.stem
    home.mkdir()
    shutil.copy(beast, home / "bot.py")
    shutil.copy(ZOO / "raw.py", home)
    return home


@pytest.mark.parametrize("beast", BEASTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_misbehaving_bot_gets_its_verdict_and_costs_its_opponent_nothing(
    tournament, tmp_path, beast
):
    verdict, words = ast.get_docstring(ast.parse(beast.read_text())).split(": ", 1)
    waits = {"start_time": "2s"} if "Hello" in words else {}
    result = tournament(cage(beast, tmp_path), "cautious", games=2, move_time="200ms", **waits)
    faults = [(game, fault) for game in tournament.games() for fault in game.faults]
    if verdict == "withdrawn":
        (withdrawn,) = result["withdrawn"]
        assert (withdrawn["bot"], result["games"]) == (beast.stem, 0)
        assert words in withdrawn["reason"]
    elif verdict == "plays":
        assert (result["games"], faults) == (2, [])
        assert words in tournament.log(beast.stem)
    else:
        assert len(faults) == result["games"] == 2
        for game, fault in faults:
            assert (game.seats[fault.seat], game.ranks[fault.seat]) == (beast.stem, 2)
            assert fault.cause.kind == verdict
            assert words in fault.cause.message


def test_when_two_bots_fail_they_share_last_place_and_the_third_wins(tournament, tmp_path):
    beasts = [cage(ZOO / name, tmp_path) for name in ("death/exception.py", "death/exits.py")]
    tournament(*beasts, "cautious", players=3, games=3)
    for game in tournament.games():
        places = dict(zip(game.seats, game.ranks, strict=True))
        assert places == {"cautious": 1, "exception": 2, "exits": 2}


def test_a_bot_whose_command_is_missing_is_withdrawn(tournament, tmp_path):
    (tmp_path / "lost").mkdir()
    (tmp_path / "lost" / "bot.toml").write_text('command = "no-such-runtime bot.xyz"')
    (withdrawn,) = tournament(tmp_path / "lost", "cautious", games=2)["withdrawn"]
    assert "no-such-runtime" in withdrawn["reason"]
