"""Which games a ladder counts, and which version holds each row."""

import pytest

from arena.competition.corrections import set_disqualified, set_excluded
from arena.model import short_version
from arena.store import bots, competition
from arena.web.queries import profiles
from arena.web.queries.public import Scope
from benchmarks.ladder import four_students, lift, new_database
from tests.made_up import bot, create, ladder, play, rows

A, B, C, D = (bot(name, skill) for name, skill in zip("abcd", [0.5, 0.2, 0, -0.3], strict=True))
NEW_A = bot("a", 1, version=2)


def version(snapshot):
    return short_version(snapshot.digest)


def current(db, name):
    with db.read() as session:
        return next(v.version for v in bots.versions(session) if v.current and v.name == name)


@pytest.mark.parametrize("players", [2, 3])
def test_after_one_tournament_the_ladder_is_its_table(db, players):
    assert play(db, A, B, C, D, games=30, players=players).standings == ladder(db).standings


def test_the_same_tournaments_in_another_order_give_the_same_ladder(db):
    played = [((D, B), "1", 20), ((A, B, C), "2", 40), ((C, D, A), "3", 10), ((D, B), "1", 60)]
    with new_database() as other:
        for database, order in ((db, played), (other, played[::-1])):
            for field, seed, games in order:
                play(database, *field, seed=seed, games=games)
        assert ladder(db) == ladder(other)
    assert rows(db)["d"].games == 80


def test_a_bot_keeps_its_row_until_its_new_version_has_enough_games(db, monkeypatch):
    # Made-up games have no moves.
    monkeypatch.setattr(profiles, "_study", lambda _: profiles.study([]))
    before = play(db, A, B).standings
    create(db, NEW_A, B, seed="never played")
    play(db, NEW_A, B, games=198)
    assert (rows(db)["a"].version, rows(db)["a"].waiting) == (version(A), version(NEW_A))
    assert [row.model_copy(update={"waiting": None}) for row in ladder(db).standings] == before
    play(db, NEW_A, B, games=2, seed="enough")
    assert (rows(db)["a"].version, rows(db)["a"].waiting) == (version(NEW_A), None)
    assert [row.games for row in ladder(db).standings] == [200, 200]
    with db.read() as session:
        old = profiles.profile(session, None, "a", Scope(version=version(A))).record
    assert (old.rank, old.games, [each.bot for each in old.opponents]) == (None, 200, ["b"])


def test_a_new_version_needs_no_more_games_than_the_old_one_has(db):
    play(db, A, B, games=10)
    play(db, NEW_A, B, games=10)
    assert rows(db)["a"].version == version(NEW_A)


def test_a_bot_whose_opponents_are_gone_keeps_its_rating_and_is_not_ranked_in_silence(db):
    play(db, A, B, games=20)
    before = rows(db)["b"]
    play(db, NEW_A, C, games=20)
    (warning,) = ladder(db).warnings
    assert (warning.kind, warning.bots) == ("unconnected", ["b"])
    assert rows(db)["b"].rank_range == (1, 3)
    assert (rows(db)["b"].mu, rows(db)["b"].win_rate_interval) == (
        before.mu,
        before.win_rate_interval,
    )
    play(db, B, C, games=2)
    assert (ladder(db).warnings, rows(db)["b"].games) == ([], 2)


def test_wins_over_helpers_that_were_replaced_lift_nobody(db):
    with new_database() as other:
        assert lift(db, True) == lift(other, False)


def test_a_retired_bots_games_count_again_once_it_is_back(db):
    play(db, A, B, C, games=20)
    before = ladder(db)
    with db.write() as session:
        competition.retire(session, "c", True)
    assert {row.bot: row.games for row in ladder(db).standings} == {"a": 20, "b": 20}
    with db.write() as session:
        competition.retire(session, "c", False)
    assert ladder(db) == before


def test_an_excluded_tournament_leaves_the_ladder_and_the_current_versions_as_they_were(db):
    def exclude(number, excluded):
        with db.write() as session:
            assert set_excluded(session, number, excluded)
        return ladder(db).standings, current(db, "a")

    before = play(db, A, B, games=20).standings, version(A)
    play(db, NEW_A, B, C, games=20)
    after = ladder(db).standings, version(NEW_A)
    assert play(db, NEW_A, B, games=2, players=2, seed="trial", unrated=True).excluded
    assert exclude(2, True) == before
    assert [(each.tournament, each.bot) for each in ladder(db).corrections] == [
        (3, None),
        (2, None),
    ]
    assert exclude(2, False) == after
    exclude(1, True), exclude(2, True)
    assert ladder(db).rules is None


def test_a_disqualified_bots_games_leave_the_ladder(db):
    before = play(db, A, B, C, games=20).standings
    with db.write() as session:
        set_disqualified(session, 1, "c", "copied")
    assert {row.bot: row.games for row in ladder(db).standings} == {"a": 20, "b": 20}
    assert [(each.bot, each.reason) for each in ladder(db).corrections] == [("c", "copied")]
    with db.write() as session:
        set_disqualified(session, 1, "c", None)
    assert (ladder(db).standings, ladder(db).corrections) == (before, [])


@pytest.mark.parametrize("run", [0, 1], ids=["tokens as they come", "tokens beforehand"])
def test_the_server_leaves_equal_bots_with_equal_games_whenever_they_came(db, run):
    students, _ = four_students(db, run, ladder_games=420, versions=2)
    games = [row.games for row in students]
    assert min(games) >= 420 and max(games) <= 1.05 * min(games)
