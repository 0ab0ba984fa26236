"""Shows how a tournament is going, on standard error."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import timedelta
from functools import partial
from time import monotonic

from rich import progress

from arena.cli.render.output import console
from arena.errors import BadInput, Failure
from arena.model import Withdrawal
from arena.notes import note
from arena.shell import command
from arena.store.tournaments import Status, StoredTournament
from arena.text import counted
from arena.tournament import start
from arena.tournament.player import Progress

_LINE_SECONDS = 10


def watching(db: str) -> start.Watch:
    @contextlib.contextmanager
    def watch(tournament: StoredTournament) -> Iterator[Progress]:
        _announce(tournament)
        with _resumable(tournament, db), _counting(tournament.plan.games) as progress:
            yield progress

    return watch


def watching_stages(db: str) -> Callable[..., AbstractContextManager[Progress]]:
    """For a grading."""

    @contextlib.contextmanager
    def watch(
        grading: StoredTournament, deals: range, playing: int, tables: int
    ) -> Iterator[Progress]:
        each = len(deals) * grading.rules.players
        games, where = counted(each, "game"), counted(playing, "table")
        first = f"Grading {grading.id}: {games} at each of {where}."
        note(f"Still close at {where}: another {games} each." if deals.start else first)
        with _resumable(grading, db), _counting(each * tables) as progress:
            yield progress

    return watch


@contextlib.contextmanager
def _resumable(tournament: StoredTournament, db: str) -> Iterator[None]:
    """Says how to go on, if the block is cut short."""
    how = f"To continue: {command('tournament', 'resume', tournament.id, db=db)}"
    try:
        yield
    except KeyboardInterrupt:
        note(f"Stopped. {how}")
        raise
    except Failure as error:
        if tournament.status is Status.RUNNING or isinstance(error, BadInput):
            raise
        raise Failure(f"{error}\n{how}") from None


@contextlib.contextmanager
def _counting(games: int) -> Iterator[Progress]:
    """A bar on a terminal; elsewhere, a plain line now and then."""
    if not sys.stderr.isatty():
        yield partial(_tell, _lines(games))
        return
    with progress.Progress(
        progress.BarColumn(),
        progress.TextColumn("{task.completed:,.0f} of {task.total:,} games,"),
        progress.TimeRemainingColumn(compact=True),
        progress.TextColumn("left"),
        console=console(stderr=True),
        transient=True,
        refresh_per_second=4,
        speed_estimate_period=600,
        redirect_stdout=False,
    ) as bar:
        yield partial(_tell, partial(bar.advance, bar.add_task("", total=games)))


def _announce(tournament: StoredTournament) -> None:
    plan = tournament.plan
    bots, tables = len(plan.entrants), len(plan.tables)
    if not tables:
        return
    note(
        f"Tournament {tournament.id}: {counted(bots, 'bot')} at {counted(tables, 'table')}, "
        f"{counted(plan.games, 'game')}.\nSeed hash: {tournament.seed_hash}"
    )
    if tables < (possible := math.comb(bots, plan.rules.players)) and not tournament.extends:
        note(
            f"Playing {tables:,} of the {possible:,} possible tables, chosen so that all pairs "
            "meet about equally often. --max-tables allows more."
        )
    _tell(lambda _: None, 0, tournament.withdrawn)


def _tell(advance: Callable[[int], None], games: int, withdrawals: Sequence[Withdrawal]) -> None:
    for withdrawal in withdrawals:
        note(f"Withdrawn: {withdrawal.bot} {withdrawal.reason}")
    advance(games)


def _lines(total: int) -> Callable[[int], None]:
    done, before = 0, None
    started = shown = monotonic()

    def advance(games: int) -> None:
        nonlocal done, before, shown
        done += games
        if before is None:
            before = done
        elif monotonic() - shown > _LINE_SECONDS:
            shown = monotonic()
            left = timedelta(seconds=round((shown - started) / (done - before) * (total - done)))
            note(f"{done:,} of {total:,} games, {left} left")

    return advance
