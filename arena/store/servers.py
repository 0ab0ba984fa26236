"""Which `arena serve` has a database, so that no second one plays its ladder too."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import asdict

from sqlmodel import Session, select

from arena.errors import Failure
from arena.model import Limits
from arena.store import runners, schema
from arena.store.database import Database
from arena_sdk.rules import Rules

# A server on another machine cannot be looked for, so each says now and then that it is there.
_BEAT_SECONDS, _SILENCE_SECONDS = 20, 60


def rules(session: Session) -> Rules | None:
    """Those of the ladder that the last server played."""
    row = session.exec(select(schema.ServerRow)).first()
    return row.rules if row else None


def limits(session: Session) -> Limits | None:
    """Those of the last server, unless it was of a release that did not store them."""
    row = session.exec(select(schema.ServerRow)).first()
    return Limits(**row.limits) if row and row.limits else None


@contextlib.contextmanager
def claim(db: Database, site: str, own: Rules, own_limits: Limits | None = None) -> Iterator[None]:
    """The sole right to serve a database. Raises `Failure`, naming the server that has it."""
    with runners.mark(db.local) as runner:
        # A database that cannot be written is only shown, and any number may do that.
        with contextlib.suppress(Failure), db.write() as session:
            if _other(session) is None:
                session.merge(
                    schema.ServerRow(
                        **asdict(own),
                        runner=runner,
                        site=site,
                        process=os.getpid(),
                        updated=time.time(),
                        limits=own_limits.model_dump() if own_limits else None,
                    )
                )
        check_free(db, runner)
        stopped = threading.Event()

        def sign(mark: str | None) -> None:
            with contextlib.suppress(Failure), db.write() as session:
                if row := session.exec(select(schema.ServerRow).filter_by(runner=runner)).first():
                    row.runner, row.updated = mark, time.time()

        def beat() -> None:
            while not stopped.wait(_BEAT_SECONDS):
                sign(runner)

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
            sign(None)


def check_free(db: Database, ours: str | None = None) -> None:
    with db.read() as session:
        other = _other(session, ours)
    if other:
        raise Failure(f"{db.label} is served already, at {other} Stop that, or use another --db.")


def _other(session: Session, ours: str | None = None) -> str | None:
    row = session.exec(select(schema.ServerRow)).first()
    if row is None or row.runner is None or row.runner == ours:
        return None
    if machine := runners.other_machine(row.runner):
        heard = time.time() - row.updated < _SILENCE_SECONDS
        return f"{row.site} on {machine}, as of the last minute." if heard else None
    alive = runners.is_alive(row.runner, row.updated)
    return f"{row.site} by process {row.process}." if alive else None
