"""A ladder is rebuilt and corrected alike on both kinds of database."""

from arena.competition.corrections import set_disqualified, set_excluded
from arena.store import ladders
from tests.made_up import bot, ladder, play


def test_a_ladder_that_was_kept_up_step_by_step_equals_one_built_afresh(db):
    a, b, c, newer = bot("a"), bot("b"), bot("c"), bot("a", version=2)
    for number, field in enumerate([(a, b), (newer, c), (a, b, c), (bot("c", version=2), b)]):
        play(db, *field, games=6 - number, seed=str(number))
    with db.write() as session:
        set_excluded(session, 3, True)
        set_disqualified(session, 4, "c", "copied")
    kept_up = ladder(db)
    with db.write() as session:
        ladders.rebuild(session)
    assert ladder(db) == kept_up
    assert {row.bot: (row.games, bool(row.waiting)) for row in kept_up.standings} == {
        "a": (6, False),
        "b": (6, False),
        "c": (6, True),
    }
