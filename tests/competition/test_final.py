"""What a final plays by, and when it may start."""

import contextlib

import pytest

from arena.competition.admissions import Admissions
from arena.launch import probe
from arena.model import Limits
from arena.store import servers, tournaments
from arena.store.database import open_database
from arena.tournament.workers import interface
from arena_sdk.rules import Rules
from tests.made_up import MadeUpWorkers, bot
from tests.server.support import issue, put_in_play, quick_hosting

FINAL = ("tournament", "run", "--submitted", "--games", 4)


@pytest.fixture
def db(arena, monkeypatch):
    monkeypatch.setattr(probe, "problem", lambda: None)
    workers = contextlib.nullcontext(MadeUpWorkers())
    monkeypatch.setattr(interface, "open_workers", lambda *_, **__: workers)
    with contextlib.closing(open_database(str(arena.folder / "arena.db"), writing=True)) as made:
        for name in ("aces", "dukes", "larks"):
            issue(made, name)
            put_in_play(made, name, bot(f"{name}_bot"))
        yield made


def played_by(arena, db, *flags):
    number = arena.json(*FINAL, *flags)["id"]
    with db.read() as session:
        return tournaments.load(session, number).settings


def test_a_final_takes_the_servers_rules_and_limits_but_for_its_own_flags(arena, db):
    with servers.claim(db, "", Rules(2, "2019", 2), Limits(move_time=5, sandbox=False)):
        assert "2019, 2 players, first to 2, with --move-time 5s" in arena(*FINAL).stderr
    settings = played_by(arena, db, "--players", 3, "--time-bank", "3s")
    assert settings.rules == Rules(3, "2019", 2)
    assert settings.limits == Limits(move_time=5, time_bank=3, sandbox=True)
    settings = played_by(arena, db, "--edition", "classic", "--move-time", "1s")
    assert (settings.rules, settings.limits.move_time) == (Rules(2, "classic", 2), 1)
    with servers.claim(db, "", Rules(), Limits()):
        assert played_by(arena, db, "--players", 3).rules == Rules(3)


def test_a_final_waits_for_every_check_and_extension_and_names_the_owner(arena, db):
    admissions = Admissions(db, quick_hosting())
    admissions.enter_remote(admissions.identify(issue(db, "far")), "", "1")
    attempt = admissions.begin_upload(admissions.identify(issue(db, "slow")))
    closed = arena("submissions", "close").stderr
    assert "not in the final: far." in closed and "the upload of slow" in closed
    assert "An upload from slow is still being checked" in arena(*FINAL, code=2).stderr
    admissions.settle(attempt)
    arena("submissions", "open", "--owner", "far", "--until", "2999-01-01 12:00")
    refusal = arena(*FINAL, code=2).stderr
    assert "still running for far" in refusal
    arena(*refusal.partition("end it: arena")[2].split())
    said = arena(*FINAL).stderr
    assert "no upload in play: far and slow" in said and "arena bot similar --submitted" in said
