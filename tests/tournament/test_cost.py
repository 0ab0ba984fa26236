"""A large field is told how many games `--games` makes, before they are played."""

import contextlib
import logging

from arena.builtins.bots import built_in
from arena.competition.hosting import Hosting
from arena.competition.ladder import LadderKeeper
from arena.intake.find import Field
from arena.model.schedule import cost_of
from arena.model.settings import Machines
from arena.store import bots, owners
from arena.tournament.config import Request, RunOptions
from arena.tournament.start import play_field
from tests.made_up import MadeUpWorkers, bot
from tests.support import configured


def test_a_small_field_is_told_nothing_and_a_sampled_one_counts_its_own_tables():
    assert cost_of(6, configured(games=200)) is None
    assert cost_of(30, configured(players=6, games=200)).endswith("makes 102,000 games.")


def test_a_run_says_so_before_it_plays(tmp_path, capsys):
    def watch(tournament):
        assert "7 bots play at 35 tables, so --games 5 makes 280 games." in capsys.readouterr().err
        return contextlib.nullcontext(lambda *_: None)

    settings = configured(players=4, games=5, sandbox="off")
    request = Request([], settings, RunOptions(), Machines(), str(tmp_path / "arena.db"))
    field = Field({name: bot(name) for name in "abcdefg"})
    assert play_field(field, request, MadeUpWorkers(), watch).stored.games == 280


def test_a_server_says_so_once(db, caplog):
    with db.write() as session:
        for number in range(12):
            owners.issue(session, f"team {number}")
    ladder = LadderKeeper(db, Hosting(settings=configured(games=200)), dict, None, None)
    with caplog.at_level(logging.INFO, "arena"):
        ladder.tell_cost()
        ladder.tell_cost()
    (said,) = caplog.messages
    assert "tables, so --games 200 makes " in said


def test_a_server_does_not_count_a_built_in_that_is_retired(db, caplog):
    ladder = LadderKeeper(db, Hosting(settings=configured(games=200)), dict, None, None)
    with db.write() as session:
        for number in range(12):
            owners.issue(session, f"team {number}")
    with caplog.at_level(logging.INFO, "arena"):
        ladder.tell_cost()
        with db.write() as session:
            bots.enter(session, built_in("random"))
            bots.set_retired(session, "random", True)
        ladder.tell_cost()
    before, after = (int(said.split()[5]) for said in caplog.messages)
    assert after == before - 1
