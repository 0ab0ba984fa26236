"""Real tournaments, written to each kind of database and read back."""

import json
import time
from itertools import combinations

import pytest
from sqlalchemy import update

from arena.errors import BadInput, Failure
from arena.export.write import export_lines
from arena.model import Cause, Fault, FaultKind, Snapshot, reasons, schedule
from arena.store import bots, games, schema, tournaments, writer
from arena.store.tournaments import Status
from arena.tournament import run
from tests import made_up
from tests.support import write_bot

ODD = "a\0b\ud800c \N{LOVE LETTER} '; %s %(x)s \\N"
SPELLED_OUT = "a\\x00b\\ud800c \N{LOVE LETTER} '; %s %(x)s \\N"


def load(db, number):
    with db.read() as session:
        return tournaments.load(session, number)


def test_a_tournament_is_read_back_as_it_was_played_and_counted_once_on_the_ladder(tournament, db):
    first = tournament("random", "cautious", "greedy", games=20, tokens=1)
    ladder = tournament.ladder()
    again = tournament("greedy", "cautious", "random", games=20, tokens=1)
    assert (first["id"], again["id"], first["games"]) == (1, 2, 60)
    assert first["standings"] == again["standings"] == ladder["standings"]
    assert tournament.ladder()["standings"] == ladder["standings"]
    stored = load(db, 1)
    unit = next(schedule.units(stored.plan, stored.settings, stored.seed))
    transcripts = {game.id: game.transcript for game in tournament.games(tournament=1)}
    assert list(transcripts) == list(range(1, 61))
    for game in tournament.workers.play(unit).result().games:
        position = stored.plan.position(game.deal, unit.table, unit.rotation)
        assert transcripts[1 + position] == game.transcript


def test_a_large_field_resumes_in_the_order_in_which_it_began_also_from_format_2(db):
    def order():
        stored = load(db, number)
        units = schedule.units(stored.plan, stored.settings, stored.seed)
        return [(unit.rotation, stored.plan.tables[unit.table]) for unit in units]

    number = made_up.create(db, *(made_up.bot(f"{n:02}") for n in range(18)), games=2)
    assert order()[65:67] == [(0, (10, 11)), (1, (0, 1))]
    with db.write() as session:
        row = session.get_one(schema.TournamentRow, number)
        row.plan = {key: value for key, value in row.plan.items() if key != "groups"}
    first_sixteen = list(combinations(range(16), 2))
    tables = [*first_sixteen, *(t for t in combinations(range(18), 2) if t not in first_sixteen)]
    assert order() == [(rotation, table) for rotation in (0, 1) for table in tables]


def test_what_a_bot_prints_and_raises_is_stored_whatever_it_holds(tournament, tmp_path):
    play = f"""
        if self.rng.random() < 0.3:
            os.write(1, b"raw \\0 \\xff")
            raise ValueError({ODD!a})
        return view.legal_moves[0]
    """
    tournament(write_bot(tmp_path / "Zoë's.py", play), "random", games=8, tokens=1)
    (fault,) = tournament.games(bot="Zoë's", faults=True)[0].faults
    assert "ValueError: a\\x00b" in fault.cause.message
    assert "raw \\x00" in tournament.log("Zoë's")


def test_text_that_no_database_takes_is_spelled_out_when_stored_and_when_looked_up(tournament, db):
    number = tournament.create("random", "cautious", games=2, tokens=1)
    with writer.claim(db, number) as claimed:
        stored = claimed.tournament
        unit = next(schedule.units(stored.plan, stored.settings, stored.seed))
        result = tournament.workers.play(unit).result()
        fault = Fault(0, 1, Cause(reasons.quoted(FaultKind.ERROR, ODD), ODD))
        played = (result.games[0]._replace(faults=(fault,)),)
        claimed.store(unit, type(result)(played, result.activities), [], 0)
    with db.write() as session:
        bots.enter(session, Snapshot(ODD, {"bot.py": b"\0\xff"}))
    cause = tournament.games(faults=True)[0].faults[0].cause
    assert (cause.message, cause.detail) == (SPELLED_OUT, SPELLED_OUT)
    assert bots.by_name(db)[SPELLED_OUT]().files == {"bot.py": b"\0\xff"}
    assert tournament.games(bot=ODD) == []


def test_numbers_past_32_bits_are_stored_and_ids_past_any_size_are_merely_missing(tournament, db):
    tournament.create("random", "cautious", games=2, tokens=1)
    with db.write() as session:
        session.exec(update(schema.TournamentRow).values(planned_games=2**40))
    tournament("random", "cautious", games=2, tokens=1)
    assert [game.id for game in tournament.games(limit=2**70)] == [2**40 + 1, 2**40 + 2]
    with db.read() as session:
        assert len(list(export_lines(session, tournaments.load(session, 2)))) == 3
        for number in (-(2**70), 0, 2**31, 2**63, 2**70):
            assert list(games.find(session, tournament=number)) == []
            assert tournaments.summaries(session, abs(number), abs(number)) == []
            for kind in (games, tournaments):
                with pytest.raises(BadInput, match="There is no"):
                    kind.load(session, number)


def test_a_creation_that_fails_leaves_no_gap_in_the_ids(tournament, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(bots, "enter", None)
        tournament.create("random", "cautious")
    assert tournament.create("random", "cautious") == 1


def test_a_tournament_has_one_runner_at_a_time(tournament, db):
    number = tournament.create("random", "cautious", games=2, tokens=1)
    with writer.claim(db, number):
        assert load(db, number).status is Status.RUNNING
        with pytest.raises(Failure, match="running already"), writer.claim(db, number):
            pass
    run.play(db, number, tournament.workers)
    with pytest.raises(Failure, match="finished already"), writer.claim(db, number):
        pass


def test_a_runner_on_another_machine_is_replaced_once_silent_and_then_stores_no_more(
    tournament, db
):
    def mark(silent_for):
        values = {"runner": json.dumps(["far", 1, 0.0]), "updated": time.time() - silent_for}
        with db.write() as session:
            session.exec(update(schema.TournamentRow).values(**values))

    number = tournament.create("random", "cautious")
    mark(silent_for=630)
    with pytest.raises(Failure, match=r"on far\..*here in 5 minutes"), writer.claim(db, number):
        pass
    mark(silent_for=901)
    with writer.claim(db, number) as claimed:
        mark(silent_for=0)
        with pytest.raises(Failure, match="taken over"), claimed.write():
            pass
