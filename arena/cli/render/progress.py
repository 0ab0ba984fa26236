"""Shows how a tournament is going, on standard error."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from datetime import timedelta
from time import monotonic

from rich import progress

from arena.cli.render.output import console, note
from arena.model.games import Withdrawal
from arena.tournament.run import Watcher

_LINE_SECONDS = 10


@contextlib.contextmanager
def watching(games: int) -> Iterator[Watcher]:
    """A bar on a terminal; elsewhere, a plain line now and then."""
    if not sys.stderr.isatty():
        yield _Lines(games)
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
        yield _Bar(bar, games)


class _Shown(Watcher):
    def withdrew(self, withdrawal: Withdrawal) -> None:
        note(f"Withdrawn: {withdrawal.bot} {withdrawal.reason}")


class _Bar(_Shown):
    def __init__(self, bar: progress.Progress, games: int) -> None:
        self._bar, self._task = bar, bar.add_task("", total=games)

    def advanced(self, games: int) -> None:
        self._bar.advance(self._task, games)


class _Lines(_Shown):
    def __init__(self, games: int) -> None:
        self._total, self._done = games, 0
        self._done_before: int | None = None
        self._started = self._shown = monotonic()

    def advanced(self, games: int) -> None:
        self._done += games
        if self._done_before is None:
            self._done_before = self._done
        elif (now := monotonic()) - self._shown > _LINE_SECONDS:
            self._shown = now
            pace = (now - self._started) / (self._done - self._done_before)
            left = timedelta(seconds=round(pace * (self._total - self._done)))
            note(f"{self._done:,} of {self._total:,} games, {left} left")
