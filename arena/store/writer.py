"""Writes tournaments: each unit once, in order, and whole."""

from __future__ import annotations

import contextlib
import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import func, insert
from sqlmodel import Session, SQLModel, col, select

from arena import text
from arena.errors import BadInput, Failure
from arena.model import (
    Action,
    Fault,
    Order,
    Plan,
    Purpose,
    Settings,
    Snapshot,
    Unit,
    UnitResult,
    Withdrawal,
)
from arena.model.aliases import is_alias
from arena.store import bots, corrections, ladders, postgres, runners, schema, sqlite, tournaments
from arena.store.database import Database

_OF_THE_PLAN = ("tables", "deals", "block", "newcomers", "groups")
_LOG_LENGTH = 64_000
# A transaction costs more than a quick unit, so several units share one.
_QUEUE_SECONDS = 1


def create(
    db: Database,
    name: str,
    seed: str,
    settings: Settings,
    plan: Plan,
    trueskill: Mapping[str, float],
    field: Mapping[str, Snapshot],
    withdrawn: Sequence[Withdrawal],
    *,
    purpose: Purpose = Purpose.TOURNAMENT,
    unrated: bool = False,
    extends: int | None = None,
    anonymous: bool = False,
    final: bool = False,
    contenders: Sequence[str] = (),
) -> int:
    """Store a tournament with no games yet, and return its id.

    It `extends` the last part of a series, and raises `BadInput` if that is no longer the last.
    """
    now = time.time()
    next_game = func.max(schema.TournamentRow.first_game + schema.TournamentRow.planned_games)
    with db.write() as session:
        series = _series_ending_with(session, extends) if extends else []
        row = schema.TournamentRow(
            # Not from a sequence, in which a transaction that fails leaves a gap.
            id=(session.exec(select(func.max(schema.TournamentRow.id))).one() or 0) + 1,
            name=text.one_line(name, 200),
            seed=seed,
            **asdict(settings.rules),
            settings=settings.model_dump(exclude={"rules"}),
            plan={key: getattr(plan, key) for key in _OF_THE_PLAN},
            trueskill=dict(trueskill),
            rating_order=Order.for_table(settings.rules.players).value,
            first_game=session.exec(select(next_game)).one() or 1,
            planned_games=plan.games,
            created=now,
            updated=now,
            purpose=purpose.value,
            extends=series[0].id if series else None,
            anonymous=series[0].anonymous if series else anonymous,
            final=series[0].final if series else final,
            contenders=sorted(contenders) or None,
            featured=now if final else None,
        )
        session.add(row)
        session.flush()
        if unrated:
            corrections.make(session, row.id)
        for bot, reason in {
            b: why for each in series for b, why in each.disqualified.items()
        }.items():
            if bot in field:  # it was disqualified while this part was being prepared
                corrections.make(session, row.id, bot, reason)
        carried = {each.version_ids[bot.name] for each in series for bot in each.rated_entrants}
        out = {withdrawal.bot: withdrawal for withdrawal in withdrawn}
        for bot in sorted({*field, *out}):
            version = bots.keep(session, field[bot]).id if bot in field else None
            if (
                bot in field
                and purpose.permits(Action.PUBLISH)
                and not unrated
                and version not in carried
            ):
                bots.enter(session, field[bot])
            entrant = schema.EntrantRow(
                tournament_id=row.id,
                name=bot,
                version_id=version,
                scheduled=bot not in out,
                carried=version in carried,
            )
            session.add(entrant)
            session.flush()
            session.add(schema.ActivityRow(entrant_id=entrant.id))
            if bot in out:
                _withdraw(session, entrant.id, out[bot])
                said = "" if is_alias(bot) else f"[arena] It {out[bot].reason}"
                _log(session, entrant.id, out[bot].output or said)
        ladders.refresh(session)
        return row.id


def _series_ending_with(session: Session, last: int) -> list[tournaments.StoredTournament]:
    series = tournaments.series(session, tournaments.load(session, last))
    if series[-1].id != last:
        raise BadInput(
            f"The series changed while this part was being prepared, and now ends with tournament "
            f"{series[-1].id}. Nothing was played. Once that has finished, run this again."
        )
    return series


@contextlib.contextmanager
def claim(db: Database, tournament_id: int, sandbox: bool | None = None) -> Iterator[Claim]:
    """The sole right to play an unfinished tournament.

    Its bots play with this `sandbox`. The stored one is only a record, and is never inherited.
    """
    with runners.mark(db.local) as runner:
        with db.write() as session:
            tournament = tournaments.load(session, tournament_id)
            row = session.get_one(schema.TournamentRow, tournament_id)
            if tournament.status is not tournaments.Status.INTERRUPTED:
                raise _not_free(row, tournament.status)
            row.runner, row.updated = runner, time.time()
            if sandbox is False:
                row.settings = tournament.settings.with_sandbox(False).model_dump(exclude={"rules"})
        settings = tournament.settings.with_sandbox(sandbox)
        claimed = Claim(db, replace(tournament, settings=settings), runner)
        try:
            try:
                yield claimed
            finally:
                claimed.flush()
        except Exception:
            # A process that ends needs no release, and one that was interrupted has no time for it.
            with contextlib.suppress(Failure), claimed.write() as session:
                session.get_one(schema.TournamentRow, tournament_id).runner = None
            raise


def _not_free(row: schema.TournamentRow, status: tournaments.Status) -> Failure:
    if machine := runners.other_machine(row.runner):
        minutes = math.ceil((row.updated + runners.SILENCE_SECONDS - time.time()) / 60)
        return Failure(
            f"Tournament {row.id} is running already, on {machine}. If it was stopped there, "
            f"resume it there, or here in {text.counted(minutes, 'minute')}."
        )
    error = Failure(f"Tournament {row.id} is {status} already.")
    return error.suggest("See it", "tournament", "show", row.id)


class Claim:
    def __init__(self, db: Database, tournament: tournaments.StoredTournament, runner: str) -> None:
        self.tournament = tournament
        self._db, self._runner = db, runner
        self._queue: list[tuple[Unit, UnitResult, Sequence[Withdrawal], int]] = []
        self._flushed = -math.inf

    @contextlib.contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction, provided that nobody has taken the tournament over."""
        self.flush()
        with self._db.write() as session:
            row = session.get_one(schema.TournamentRow, self.tournament.id)
            if row.runner != self._runner:
                raise Failure(f"Another process has taken over tournament {row.id}.")
            row.updated = time.time()
            yield session

    def store(
        self, unit: Unit, result: UnitResult, withdrawals: Sequence[Withdrawal], skipped: int
    ) -> None:
        """Queue the next unit that was played, which comes after `skipped` that were not."""
        self._queue.append((unit, result, withdrawals, skipped))
        self.flush_if_due()

    def log(self, printed: Sequence[tuple[str, str]]) -> None:
        """Add to the logs of bots, by name."""
        ids = self.tournament.entrant_ids
        with self.write() as session:
            for name, output in printed:
                if name in ids:  # or it played another tournament with the same seed
                    _log(session, ids[name], output)

    def flush_if_due(self) -> None:
        if time.monotonic() - self._flushed > _QUEUE_SECONDS:
            self.flush()

    def flush(self) -> None:
        queue, self._queue = self._queue, []
        if not queue:
            return
        ids, activities = self.tournament.entrant_ids, defaultdict(list)
        with self.write() as session:
            row = session.get_one(schema.TournamentRow, self.tournament.id)
            row.units_done += sum(skipped + 1 for *_, skipped in queue)
            row.games += sum(len(result.games) for _, result, *_ in queue)
            row.decisions += sum(game.decisions for _, each, *_ in queue for game in each.games)
            self._insert_games(session, [(unit, result) for unit, result, *_ in queue])
            for unit, result, withdrawals, _ in queue:
                for entrant, activity in zip(unit.entrants, result.activities, strict=True):
                    activities[ids[entrant.name]].append(activity)
                for withdrawal in withdrawals:
                    _withdraw(session, ids[withdrawal.bot], withdrawal)
            totals = select(schema.ActivityRow).where(
                col(schema.ActivityRow.entrant_id).in_(activities)
            )
            for total in session.exec(totals).all():
                own = activities[total.entrant_id]
                total.moves += sum(each.moves for each in own)
                total.seconds += sum(each.seconds for each in own)
                _log(session, total.entrant_id, "".join(each.output for each in own))
        self._flushed = time.monotonic()

    def _insert_games(self, session: Session, played: list[tuple[Unit, UnitResult]]) -> None:
        tournament, faults = self.tournament, []
        games: list[tuple[Any, ...]] = []
        seats: list[tuple[Any, ...]] = []
        for unit, result in played:
            entrants = [tournament.entrant_ids[entrant.name] for entrant in unit.entrants]
            for game in result.games:
                position = tournament.plan.position(game.deal, unit.table, unit.rotation)
                number = tournament.first_game + position
                games.append((number, tournament.id, unit.cards_of(game.deal), game.transcript))
                for seat, bot in enumerate(game.seats):
                    seats.append((number, seat, entrants[bot], game.ranks[seat], game.tokens[seat]))
                for fault in game.faults:
                    faults.append(_fault_row(number, entrants[game.seats[fault.seat]], fault))
        _bulk_insert(session, schema.GameRow, games)
        _bulk_insert(session, schema.SeatRow, seats)
        session.add_all(faults)


def _fault_row(game: int, entrant: int, fault: Fault) -> schema.FaultRow:
    return schema.FaultRow(
        game_id=game,
        seat=fault.seat,
        entrant_id=entrant,
        move=fault.move,
        kind=fault.cause.kind,
        message=fault.cause.message,
        detail=fault.cause.detail,
        restarted=fault.cause.restarted,
    )


def mark_finished(session: Session, tournament_id: int) -> None:
    row = session.get_one(schema.TournamentRow, tournament_id)
    row.finished, row.runner = time.time(), None


def _bulk_insert(session: Session, table: type[SQLModel], rows: list[tuple[Any, ...]]) -> None:
    """Rows with no text, in the order of the table's columns. The ORM is too slow for these."""
    connection, target = session.connection(), insert(table).table
    backend = postgres if connection.dialect.name == "postgresql" else sqlite
    rows.sort()  # or each rotation would split the pages that the last had filled
    backend.insert_many(connection, target.name, target.columns.keys(), rows)


def _withdraw(session: Session, entrant: int, withdrawal: Withdrawal) -> None:
    row, reason = session.get_one(schema.EntrantRow, entrant), withdrawal.reason
    if is_alias(row.name):  # its own words may name its author, so only its log has them
        _log(session, entrant, f"[arena] It {reason}\n")
        reason = withdrawal.in_general_words.reason
    row.withdrawn, row.withdrawn_kind = text.one_line(str(reason), 1000), reason.kind.name


def _log(session: Session, entrant: int, output: str) -> None:
    if output:
        log = session.get(schema.LogRow, entrant) or schema.LogRow(entrant_id=entrant, text="")
        log.text = text.shortened(log.text + text.printable(output), _LOG_LENGTH)
        session.add(log)
