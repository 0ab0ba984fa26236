"""Tournament tables for many watchers, who share the work of rating one that is under way."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, replace

from sqlmodel import Session

from arena.results import public
from arena.results.standings import TournamentTable, tournament_table
from arena.store.tournaments import Status, StoredTournament

# Rating afresh takes at most a tenth of the server's time, however many are watching.
_REST = 9


@dataclass(frozen=True)
class _Kept:
    table: TournamentTable
    fresh_until: float

    def serves(self, now: StoredTournament) -> bool:
        then = self.table.tournament
        if then.withdrawn != now.withdrawn:
            return False
        return then.games == now.games or time.monotonic() < self.fresh_until


class LiveTables:
    def __init__(self) -> None:
        self._kept: dict[int, _Kept] = {}
        self._lock = threading.Lock()

    def table(self, session: Session, tournament_id: int) -> TournamentTable:
        """Its progress is always the latest. It holds only what `public.tournament` does."""
        shown = public.tournament(session, tournament_id)
        if shown.status is Status.FINISHED:
            self._kept.pop(shown.id, None)
            return replace(tournament_table(session, shown.id), tournament=shown)
        with self._lock:
            kept = self._kept.get(shown.id)
            if kept is None or not kept.serves(shown):
                started = time.monotonic()
                table = replace(tournament_table(session, shown.id), tournament=shown)
                ended = time.monotonic()
                kept = self._kept[shown.id] = _Kept(table, ended + _REST * (ended - started))
        return replace(kept.table, tournament=shown)
