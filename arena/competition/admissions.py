"""Who may enter what: tokens, names, limits, and the closing of submissions.

Everything here waits on the database, so none of it may run on the referee thread.
"""

import math
import time
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from arena.competition.hosting import Hosting
from arena.competition.naming import name_for
from arena.model import Entrant, Refused, Snapshot, reasons
from arena.model.moments import show_moment
from arena.model.reasons import Rejection
from arena.store import competition, owners
from arena.store.database import Database
from arena.store.schema import Owner

_HOUR = 3600
_LONGEST_VERSION = 200


@dataclass(frozen=True)
class Bearer:
    """An owner, and the hash of the token that they have shown."""

    owner: Owner
    token_digest: str


class Admissions:
    """Each method raises `Refused`, in words for the entrant."""

    def __init__(self, db: Database, hosting: Hosting) -> None:
        self._db, self._hosting, self._places = db, hosting, hosting.bots_per_owner

    def identify(self, token: str) -> Owner:
        return self.bearer_of(token).owner

    def bearer_of(self, token: str) -> Bearer:
        if not token:
            raise Refused(reasons.NO_TOKEN)
        return self.recognise(owners.digest_of(token))

    def recognise(self, token_digest: str) -> Bearer:
        """Somebody who showed their token earlier, if it still works."""
        with self._db.read() as session:
            return Bearer(_holder(session, token_digest), token_digest)

    def begin_upload(self, owner: Owner) -> int:
        """Count an attempt, which is pending until it is settled."""
        if self._hosting.unsafe:
            raise Refused(reasons.NO_SANDBOX)
        with self._db.write() as session:
            return self._attempt(session, owner, pending=True)

    def closing_time(self, owner: Owner) -> datetime | None:
        with self._db.read() as session:
            return competition.closing_time(session, owner)

    def announce(self, attempt: int, owner: Owner, wanted: str) -> None:
        """Show an upload on the page of the name that it would play by."""
        _check_no_token(wanted)
        with self._db.write() as session:
            competition.name_attempt(
                session, attempt, name_for(session, owner, wanted, self._places)
            )

    def settle(self, attempt: int, rejection: Rejection | None = None) -> None:
        with self._db.write() as session:
            competition.settle(session, rejection, attempt)

    def vet(self, owner: Owner, bot: Snapshot) -> Snapshot:
        """`bot` under the name that it would play by, if there is room for it."""
        with self._db.read() as session:
            return self._vetted(session, owner, bot)

    def accept(self, token_digest: str, bot: Snapshot) -> tuple[Snapshot, list[str]]:
        """Put a bot that has passed its check in play. Returns it as named, and those replaced."""
        with self._db.write() as session:
            owner = _holder(session, token_digest)  # much may have changed during the check
            bot = self._vetted(session, owner, bot)
            return bot, competition.place(session, owner, bot, self._places)

    def enter_remote(self, owner: Owner, name: str, version: str) -> tuple[Entrant, list[str]]:
        """A remote bot as the ladder knows it, and those that it replaces."""
        if len(version) > _LONGEST_VERSION:
            raise Refused(reasons.LONG_VERSION(limit=_LONGEST_VERSION))
        _check_no_token(name)
        with self._db.write() as session:
            name = name_for(session, owner, name, self._places)
            bot = Snapshot(name, {"version": version.encode()}, remote=True)
            entrant = Entrant(name, bot.digest, remote=True)
            if any(each.bot == entrant for each in competition.on_ladder(session)):
                return entrant, []
            entry = competition.find(session, name)
            if entry and entry.barred and competition.is_stored(session, owner, bot):
                raise Refused(reasons.RETIRED)
            self._attempt(session, owner, pending=False)
            return entrant, competition.place(session, owner, bot, self._places)

    def _attempt(self, session: Session, owner: Owner, pending: bool) -> int:
        now, most = time.time(), self._hosting.max_per_hour
        if (closing := competition.closing_time(session, owner)) and closing.timestamp() <= now:
            raise Refused(reasons.CLOSED(time=show_moment(closing)))
        recent = competition.attempts(session, owner, now - _HOUR)
        if len(recent) >= most:
            wait = math.ceil((recent[-most] + _HOUR - now) / 60)
            raise Refused(reasons.TOO_OFTEN(limit=most, wait=wait))
        return competition.note_attempt(session, owner, pending)

    def _vetted(self, session: Session, owner: Owner, bot: Snapshot) -> Snapshot:
        name = name_for(session, owner, bot.name, self._places)
        stored = competition.stored_bytes(session, owner)
        used, more = sum(stored.values()), sum(len(p) + len(c) for p, c in bot.files.items())
        if bot.digest not in stored and used + more > self._hosting.max_stored:
            raise Refused(reasons.STORE_FULL(used=used, more=more, limit=self._hosting.max_stored))
        return bot if name == bot.name else Snapshot(name, bot.files)


def _check_no_token(name: str) -> None:
    """A name is public, and stands in the address of its page."""
    if owners.TOKEN.search(name):
        raise Refused(reasons.TOKEN_AS_NAME)


def _holder(session: Session, token_digest: str) -> Owner:
    if owner := owners.holder_by_digest(session, token_digest):
        return owner
    raise Refused(reasons.BAD_TOKEN)
