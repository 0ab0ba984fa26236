import pytest

from arena.builtins.bots import built_in
from arena.competition.built_ins import on_ladder
from arena.model import Snapshot
from arena.store import bots
from arena_sdk.rules import Rules


def joins(db, rules):
    return built_in("nash") in on_ladder(db, rules)


def test_nash_joins_only_two_player_classic_ladders(db):
    assert joins(db, Rules(tokens=1))
    assert not joins(db, Rules(3))
    assert not joins(db, Rules(2, "2019"))


@pytest.mark.parametrize(
    ("stored", "joining"), [(built_in("nash"), True), (Snapshot("Nash", {"bot.py": b""}), False)]
)
def test_nash_leaves_its_name_to_somebody_elses_bot(db, stored, joining):
    with db.write() as session:
        bots.keep(session, stored)
    assert joins(db, Rules()) == joining
