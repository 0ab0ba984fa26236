"""Who may enter what: tokens, names, limits and the closing of submissions.

Everything here waits on the database, so none of it may run on the referee thread.
"""

from __future__ import annotations

import math
import time

from grpc import StatusCode
from sqlmodel import Session

from arena.intake.snapshot import BUILT_IN, bot_name
from arena.model.games import Entrant, Snapshot
from arena.quantities import size
from arena.referee.grpc_transport import Refused
from arena.server.terms import Terms
from arena.store import bots, competition, entries, owners
from arena.store.database import Database
from arena.store.owners import Owner, key_of
from arena.text import counted

_HOUR = 3600
_LONGEST_VERSION = 200


class Desk:
    """Each method raises `Refused`, in words for the entrant."""

    def __init__(self, db: Database, terms: Terms) -> None:
        self._db, self._terms = db, terms

    def identify(self, token: str) -> Owner:
        with self._db.read() as session:
            return _holder(session, token)

    def begin_upload(self, owner: Owner) -> int:
        """Count an attempt, which is pending until it is settled."""
        if self._terms.unsafe:
            raise Refused(
                StatusCode.FAILED_PRECONDITION,
                "this server has no working sandbox, so it takes no uploads. Tell the organiser, "
                "who can mend that or pass --sandbox off",
            )
        with self._db.write() as session:
            return self._attempt(session, owner, pending=True)

    def settle(self, attempt: int) -> None:
        with self._db.write() as session:
            competition.settle(session, attempt)

    def vet(self, owner: Owner, bot: Snapshot) -> Snapshot:
        """`bot` under the name that it would play by, if there is room for it."""
        with self._db.read() as session:
            return self._vetted(session, owner, bot)

    def accept(self, token: str, bot: Snapshot) -> list[str]:
        """Put a bot that has passed its check in play, and return those that it replaces."""
        with self._db.write() as session:
            owner = _holder(session, token)  # much may have changed during the check
            bot = self._vetted(session, owner, bot)
            return entries.place(session, owner, bot, self._terms.bots_per_owner)

    def enter_remote(self, owner: Owner, name: str, version: str) -> tuple[Entrant, list[str]]:
        """A remote bot as the ladder knows it, and those that it replaces."""
        if len(version) > _LONGEST_VERSION:
            reason = f"a version is {_LONGEST_VERSION} characters at most"
            raise Refused(StatusCode.INVALID_ARGUMENT, reason)
        with self._db.write() as session:
            name = _claimable(session, owner, name or owner.name, "ARENA_BOT_NAME")
            bot = Snapshot(name, {"version": version.encode()}, remote=True)
            entrant = Entrant(name, bot.digest, remote=True)
            if any(each.bot == entrant for each in entries.on_ladder(session)):
                return entrant, []
            entry = entries.find(session, name)
            if entry and entry.barred and entries.is_stored(session, owner, bot):
                reason = "the organiser has retired it. Only a new version can take its place"
                raise Refused(StatusCode.FAILED_PRECONDITION, reason)
            self._attempt(session, owner, pending=False)
            return entrant, entries.place(session, owner, bot, self._terms.bots_per_owner)

    def _attempt(self, session: Session, owner: Owner, pending: bool) -> int:
        if competition.is_closed(session):
            reason = "submissions are closed. The version that was accepted last stays in play"
            raise Refused(StatusCode.FAILED_PRECONDITION, reason)
        now, most = time.time(), self._terms.max_per_hour
        recent = competition.attempts(session, owner, now - _HOUR)
        if len(recent) >= most:
            wait = counted(math.ceil((recent[-most] + _HOUR - now) / 60), "minute")
            raise Refused(
                StatusCode.RESOURCE_EXHAUSTED,
                f"you have reached the limit of {counted(most, 'submission')} an hour. "
                f"The next can be made in {wait}",
            )
        return competition.note_attempt(session, owner, pending)

    def _vetted(self, session: Session, owner: Owner, bot: Snapshot) -> Snapshot:
        name = _claimable(session, owner, bot.name, "--name")
        stored = entries.stored_bytes(session, owner)
        used, more = sum(stored.values()), sum(len(p) + len(c) for p, c in bot.files.items())
        if bot.digest not in stored and used + more > self._terms.max_stored:
            raise Refused(
                StatusCode.RESOURCE_EXHAUSTED,
                f"your versions hold {size(used)}, and this one's {size(more)} would pass the "
                f"limit of {size(self._terms.max_stored)}. Make it smaller, or ask the organiser "
                "to raise --max-stored",
            )
        return bot if name == bot.name else Snapshot(name, bot.files)


def _holder(session: Session, token: str) -> Owner:
    if not token:
        reason = "there is no token. Set ARENA_TOKEN, or send 'authorization: Bearer TOKEN'"
        raise Refused(StatusCode.UNAUTHENTICATED, reason)
    if owner := owners.holder(session, token):
        return owner
    reason = "the token is wrong, or has been revoked. Ask the organiser for another"
    raise Refused(StatusCode.UNAUTHENTICATED, reason)


def _claimable(session: Session, owner: Owner, wanted: str, cure: str) -> str:
    """The name as it is spelled here, if it is the owner's or nobody's."""
    name = bot_name(wanted)
    key, entry = key_of(name), entries.find(session, name)
    if not key_of(wanted):
        raise Refused(StatusCode.INVALID_ARGUMENT, f"the bot has no name. Give it one with {cure}")
    if entry and entry.owner_id == owner.id:
        return entry.name
    if key in BUILT_IN:
        whose = "a built-in bot"
    elif entry:
        whose = "another owner"
    elif key in map(key_of, bots.entrant_names(session)):
        whose = "one of the organiser's bots"
    else:
        return name
    reason = f"the name '{name}' belongs to {whose}. Choose another with {cure}"
    raise Refused(StatusCode.PERMISSION_DENIED, reason)
