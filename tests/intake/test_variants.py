"""`mine.py,care=0.3`: which bot that names, and what the bot then sees."""

import dataclasses
import os
from unittest import mock

import pytest

from arena.errors import BadInput
from arena.intake import snapshot, variants
from arena.intake.find import find_bot
from arena.tournament import run
from arena.tournament.config import read_config
from arena_sdk import Bot, Card
from arena_sdk._runtime import parameters
from tests.support import write_bot

TUNED = {"more": "care = 0.5\ndepth = 1", "play": "return view.legal_moves[-int(self.care)]"}


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_bot(tmp_path / "mine.py", **TUNED)


def told(word, stored=None):
    bot = find_bot(word, stored or {})
    return bot.name, dict(variants.variables(bot.files))


def test_a_variant_is_a_version_of_its_own_whatever_the_order_of_its_values():
    words = ["mine.py,depth=2,care=0.3", "mine.py, care = 0.3,depth=2", "mine.py,care=1", "mine.py"]
    one, same, other, plain = (find_bot(word, {}) for word in words)
    assert one == same
    assert len({one.digest, other.digest, plain.digest}) == 3
    values = {"ARENA_PARAM_CARE": "0.3", "ARENA_PARAM_DEPTH": "2"}
    assert told(words[0]) == ("mine,care=0.3,depth=2", values)


@pytest.mark.parametrize(
    ("default", "spellings", "versions"),
    [
        ("0.5  # how careful", "care=0.3 care=.30 CARE=3e-1", 1),
        ("0.5", "care=1 care=1.0", 1),
        ("2", "care=7 care=07 care=+7", 1),
        ("False", "care=yes care=1 care=True", 1),
        ("1 / 2", "care=0.3 care=.30", 1),
        ("'v1'", "care=1.1 care=1.10", 2),
    ],
)
def test_values_that_the_bot_reads_alike_are_one_variant(mine, default, spellings, versions):
    write_bot(mine, more=f"care = {default}", play="care = 'a local'")
    found = [find_bot(f"mine.py,{each}", {}) for each in spellings.split()]
    assert len({bot.name for bot in found}) == len({bot.digest for bot in found}) == versions


def test_a_path_that_holds_a_comma_is_that_path(tmp_path):
    write_bot(tmp_path / "Li, Wei.py")
    write_bot(tmp_path / "mine.py,care=1" / "bot.py")
    assert told("Li, Wei.py,care=2") == ("Li, Wei,care=2", {"ARENA_PARAM_CARE": "2"})
    assert told("mine.py,care=1") == ("mine.py,care=1", {})
    assert told("mine.py,care=1,depth=2")[1] == {"ARENA_PARAM_DEPTH": "2"}


def test_stored_bots_and_built_ins_have_variants_and_files_come_first(tmp_path):
    stored = {"mine,care=1": lambda: find_bot("mine.py,care=1", {})}
    assert told("mine,care=1", stored) == ("mine,care=1", {"ARENA_PARAM_CARE": "1"})
    assert told("mine,care=1,care=2,a=b", stored)[0] == "mine,a=b,care=2"
    assert told("search,care=1")[0] == "search,care=1"
    write_bot(tmp_path / "mine" / "bot.py")
    assert "bot.py" in find_bot("mine,care=1", stored).files


def test_a_config_file_names_variants_of_the_bots_beside_it(tmp_path):
    beside = write_bot(tmp_path / "league" / "mine.py")
    config = beside.with_name("league.toml")
    config.write_text('bots = ["mine.py,care=1", "*.py,care=2", "search,care=3"]')
    assert read_config(config)["bots"] == [f"{beside},care=1", f"{beside},care=2", "search,care=3"]


@pytest.mark.parametrize(
    ("word", "words"),
    [
        ("mien.py,care=1", "no bot 'mien.py'. Did you mean 'mine.py'"),
        ("mine.py,care", "like mine.py,care=0.3"),
        ("mine.py,care=0,3", "like mine.py,care=0.3"),
        ("care=1", "like mine.py,care=0.3"),
        ("mine.py,care=1,CARE=2", "set twice"),
        ("mine.py,care=1\ndepth=2", "printable"),
        ("mine.py" + "".join(f",p{n}=1" for n in range(101)), "100 parameters at most"),
    ],
    ids=lambda text: text[:20],
)
def test_a_slip_in_naming_a_variant_is_told_its_cure(word, words):
    with pytest.raises(BadInput, match=words):
        find_bot(word, {})


def applied(**values):
    @dataclasses.dataclass
    class Base(Bot):
        care: float = 0.5

    class Tuned(Base):
        DEPTH, bold, style, fears, table = 1, False, "calm", Card.GUARD, None

        def play(self, view): ...

    with mock.patch.dict(os.environ, {f"ARENA_PARAM_{k.upper()}": v for k, v in values.items()}):
        parameters.apply(Tuned)
    return Tuned()


def test_a_value_takes_the_type_of_its_default():
    bot = applied(care="1", depth="2", bold="True", style="3", fears="king")
    assert repr((bot.care, bot.DEPTH, bot.bold, bot.style, bot.fears)) == repr(
        (1.0, 2, True, "3", Card.KING)
    )


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"cair": "1"}, "no parameter 'cair'. Its parameters: DEPTH, bold, care, fears, style$"),
        ({"play": "1"}, "no parameter 'play'"),
        ({"depth": "0.5"}, "make its default 1.0"),
        ({"care": ""}, "must be a number"),
        ({"bold": "maybe"}, "true or false"),
        ({"fears": "queen"}, "one of spy, guard"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(values, words):
    with pytest.raises(SystemExit, match=words):
        applied(**values)


def test_an_unknown_parameter_stops_a_tournament_before_anything_is_stored(arena, tournament):
    with pytest.raises(BadInput, match=r"no parameter 'cair'. Its parameters: care, depth"):
        tournament("mine.py,cair=1", "random", "cautious")
    assert arena.json("tournament", "list") == []


def test_a_variant_keeps_its_values_when_stored_uploaded_and_debugged(arena, tournament, mine):
    sent = find_bot("mine.py,care=1", {})
    assert snapshot.from_files(sent.name, sent.files) == sent
    number = tournament.create("mine.py,care=1", "cautious", games=2, tokens=2)
    mine.unlink()
    run.play(tournament.db, number, tournament.workers)
    game = tournament.games()[0]
    seat, replay = game.seats.index("mine,care=1"), game.replay()
    for move in replay:
        assert replay.game.round.turn != seat or move == replay.game.round.legal_moves[-1]
    assert "It made the same" in arena("bot", "debug", "mine,care=1", game.id).stdout
    assert "It parts from" in arena("bot", "debug", "mine,care=1,care=0", game.id).stdout
