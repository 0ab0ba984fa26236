"""Owners, names and places, on both kinds of database."""

import pytest

from arena.competition.admissions import Desk
from arena.competition.final import submitted_field
from arena.model.games import Snapshot
from arena.referee.grpc_transport import Refused
from arena.store import bots, competition, entries, owned
from tests.server.support import issue, put_in_play, quick_terms


def version(name, code="1"):
    return Snapshot(name, {"bot.py": code.encode()})


def in_play(db):
    with db.read() as session:
        found = {(each.bot.name, each.bot.digest) for each in entries.on_ladder(session)}
        shown = {(v.name, v.digest) for v in bots.versions(session) if v.current and not v.retired}
    assert found == shown
    return found


def keys(*versions):
    return {(each.name, each.digest) for each in versions}


def test_an_owner_decides_their_bot_and_no_tournament_undoes_it(db):
    issue(db, "ada")
    first, second, renamed = version("a"), version("a", "2"), version("b")
    for bot in (first, first, second):
        assert put_in_play(db, "ada", bot) == []
    with db.write() as session:
        assert len(bots.versions(session)) == 2
        bots.enter(session, first)
        bots.enter(session, version("a", "the organiser's"))
    assert in_play(db) == keys(second)

    assert put_in_play(db, "ada", renamed) == ["a"]
    assert list(submitted_field(db).bots) == ["b"]
    with db.write() as session:
        entries.retire(session, "b", True)
        bots.enter(session, renamed)
        bots.enter(session, second)
    assert in_play(db) == set()
    with db.write() as session:
        assert [entries.retire(session, name, False) for name in "ab"] == [True, False]
    assert in_play(db) == keys(renamed)

    assert put_in_play(db, "ada", version("c"), places=2) == []
    assert put_in_play(db, "ada", version("d"), places=2) == ["b"]


def test_a_remote_bot_takes_its_owners_place_on_the_ladder_but_not_in_the_final(db):
    desk = Desk(db, quick_terms())
    ada = desk.identify(issue(db, "ada"))
    put_in_play(db, "ada", version("a"))
    remote, replaced = desk.enter_remote(ada, "far", "1")
    assert (in_play(db), replaced) == (keys(remote), ["a"])
    assert list(submitted_field(db).bots) == ["a"]
    with db.write() as session:
        entries.retire(session, "far", True)
    with pytest.raises(Refused, match="retired"):
        desk.enter_remote(ada, "far", "1")


def test_storage_and_rate_are_limited_for_each_owner(db):
    desk = Desk(db, quick_terms(max_stored=150, max_per_hour=2))
    ada, wei = (desk.identify(issue(db, name)) for name in ("ada", "wei"))
    stored = version("a", "x" * 100)
    put_in_play(db, "ada", stored)
    desk.vet(ada, stored)
    desk.vet(wei, version("w", "y" * 100))
    with pytest.raises(Refused, match="limit of 150 bytes"):
        desk.vet(ada, version("a", "y" * 100))
    desk.settle(desk.begin_upload(ada))
    desk.begin_upload(ada)
    with pytest.raises(Refused, match=r"2 submissions an hour.*60 minutes"):
        desk.begin_upload(ada)
    desk.begin_upload(wei)
    with db.write() as session:
        assert competition.pending(session) == 2
        competition.open_round(session, "a seed")
        assert competition.unfinished_rounds(session) == []
        assert owned.game_ids(session, ada, "a", 1, True, 10) == []
        assert owned.seats(session, ada, [1]) == {}
        assert owned.latest_log(session, ada, "a", None) is None
