"""Owners, names and places, on both kinds of database."""

import pytest

from arena.competition.admissions import Admissions
from arena.competition.final import submitted_field
from arena.model import Refused, Snapshot
from arena.store import bots, competition, games, owners
from tests import made_up
from tests.server.support import issue, put_in_play, quick_hosting


def version(name, code="1"):
    return Snapshot(name, {"bot.py": code.encode()})


def in_play(db):
    with db.read() as session:
        found = {(each.bot.name, each.bot.digest) for each in competition.on_ladder(session)}
        shown = {(v.name, v.digest) for v in bots.versions(session) if v.current and not v.retired}
    assert found == shown
    return found


def keys(*versions):
    return {(each.name, each.digest) for each in versions}


def test_an_owner_decides_their_bot_and_no_tournament_undoes_it(db):
    issue(db, "ada")
    first, second, renamed = version("a"), version("a", "2"), version("b", "3")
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
        competition.retire(session, "b", True)
        bots.enter(session, renamed)
        bots.enter(session, second)
    assert in_play(db) == set()
    with db.write() as session:
        assert [competition.retire(session, name, False) for name in "ab"] == [True, False]
    assert in_play(db) == keys(renamed)

    assert put_in_play(db, "ada", version("c", "4"), places=2) == []
    assert put_in_play(db, "ada", version("d", "5"), places=2) == ["b"]


def test_a_remote_bot_takes_its_owners_place_on_the_ladder_but_not_in_the_final(db):
    admissions = Admissions(db, quick_hosting())
    ada = admissions.identify(issue(db, "ada"))
    put_in_play(db, "ada", version("a"))
    remote, replaced = admissions.enter_remote(ada, "far", "1")
    assert (in_play(db), replaced) == (keys(remote), ["a"])
    assert list(submitted_field(db).bots) == ["a"]
    with db.write() as session:
        competition.retire(session, "far", True)
    with pytest.raises(Refused, match="retired"):
        admissions.enter_remote(ada, "far", "1")


def test_storage_and_rate_are_limited_for_each_owner(db):
    admissions = Admissions(db, quick_hosting(max_stored=150, max_per_hour=2))
    ada, wei = (admissions.identify(issue(db, name)) for name in ("ada", "wei"))
    stored = version("a", "x" * 100)
    put_in_play(db, "ada", stored)
    admissions.vet(ada, stored)
    admissions.vet(wei, version("w", "y" * 100))
    with pytest.raises(Refused, match="limit of 150 bytes"):
        admissions.vet(ada, version("a", "y" * 100))
    admissions.settle(admissions.begin_upload(ada))
    admissions.begin_upload(ada)
    with pytest.raises(Refused, match=r"2 submissions an hour.*60 minutes"):
        admissions.begin_upload(ada)
    admissions.begin_upload(wei)
    with db.write() as session:
        assert competition.pending(session) == 2
        competition.mark_as_ladders(session, "a seed")
        assert competition.unfinished_on_ladder(session) == []
        assert list(games.find(session, 1, "a", True, 10, ada)) == []
        assert games.own_seats(session, ada, [1]) == {}
        assert bots.latest_log(session, "a", None, ada) is None


def test_an_entry_whose_name_is_taken_or_says_nothing_is_named_after_its_owner(db):
    admissions = Admissions(db, quick_hosting())
    tokens = {name: issue(db, name) for name in ("dukes", "larks", "greedy")}
    larks = admissions.identify(tokens["larks"])
    checking = admissions.vet(larks, version("mine"))
    assert admissions.accept(owners.digest_of(tokens["dukes"]), version("mine"))[0].name == "mine"
    assert admissions.accept(owners.digest_of(tokens["larks"]), checking)[0].name == "larks"
    for wanted in ("MI\u200bNE", "Greedy", "dukes", "bot", "Untitled3", "main (1)", " "):
        assert admissions.vet(larks, version(wanted)).name == "larks"
    assert admissions.vet(larks, version("botany")).name == "botany"
    assert admissions.enter_remote(larks, "mine", "1")[0].name == "larks"
    for code in "12":
        assert (
            admissions.accept(owners.digest_of(tokens["greedy"]), version("bot", code))[0].name
            == "greedy-2"
        )
    several = Admissions(db, quick_hosting(bots_per_owner=2))
    assert several.vet(larks, version("mine")).name == "larks-mine"


@pytest.mark.parametrize("places", [1, 2])
def test_the_same_files_under_a_new_name_keep_their_games_and_their_rating(db, places):
    issue(db, "ada")
    old, new = made_up.bot("first", version=1), made_up.bot("first", version=2)
    for each in (old, new):
        put_in_play(db, "ada", each, places)
    made_up.play(db, new, made_up.bot("rival"), games=20)
    before = made_up.rows(db)["first"]
    for former, name in [("first", "second"), ("second", "third")]:
        assert put_in_play(db, "ada", Snapshot(name, new.files), places) == [former]
    after = made_up.rows(db)
    assert after.keys() == {"third", "rival"}
    assert (after["third"].games, after["third"].rating) == (20, before.rating)
    assert list(submitted_field(db).bots) == ["third"]
    with db.read() as session:
        assert competition.former_names(session) == {"first": "third", "second": "third"}
        assert [each.name for each in bots.versions(session)] == ["rival", "third", "third"]
    put_in_play(db, "ada", new, places)
    assert made_up.rows(db)["first"].games == 20
