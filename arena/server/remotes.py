"""The remote bots that are online: lets them in, seats them, and sends them away."""

from __future__ import annotations

import asyncio
import itertools
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field

from grpc import StatusCode

from arena.competition.admissions import Desk
from arena.errors import CannotStart, Failure
from arena.model.games import Cause, Entrant, FaultKind, Usage, short_version
from arena.referee.grpc_transport import Refused, check_version
from arena.referee.transport import Link
from arena.server.lag import Pulse
from arena.store import entries, owners
from arena.store.database import Database
from arena.text import listed
from arena_sdk.v1 import referee_pb2 as pb

GAMES_IN_FLIGHT = 8
"""The most that one drop can forfeit."""

_WATCH_SECONDS = 0.5
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Visit:
    """One stream of a remote bot, as the referee's contestant. No two have the same `number`."""

    number: int
    link: Link
    pulse: Pulse
    token_digest: str = field(repr=False)

    async def connect(self) -> Link:
        if not self.link.open:
            raise CannotStart("is offline")
        return self.link

    async def stop(self, breach: Cause | None) -> Cause:
        if breach is None:
            self.link.close()
            return Cause(FaultKind.DISCONNECT, "lost its connection")
        self.dismiss(f"Your bot {breach.message}, and forfeits its open games.", final=False)
        if breach.kind is FaultKind.ILLEGAL:
            return breach
        # From here, a frozen bot and a broken network look the same.
        return Cause(FaultKind.DISCONNECT, f"was cut off: it {breach.message}")

    def usage(self) -> Usage:
        return Usage(running=0, waiting=self.pulse.stalled(), runnable=False)

    def take_output(self) -> str:
        return ""

    def tell(self, text: str, final: bool = False) -> None:
        notice = pb.Notice(text=text, final=final)
        self.link.send(pb.PlayResponse(notice=notice).SerializeToString())

    def dismiss(self, text: str, final: bool) -> None:
        if self.link.open:
            self.tell(text, final)
            self.link.close()
            self.link.heard(None)  # its table, if it has one, forfeits what is open


class Remotes:
    """Use it on the referee thread; only `online` may be called from another."""

    def __init__(self, db: Database, desk: Desk, pulse: Pulse) -> None:
        self._db, self._desk, self._pulse = db, desk, pulse
        self._visits: dict[Entrant, Visit] = {}
        self._numbers = itertools.count(1)

    def online(self) -> Mapping[Entrant, Visit]:
        return {bot: visit for bot, visit in self._visits.copy().items() if visit.link.open}

    async def admit(self, hello: pb.Hello, link: Link) -> None:
        try:
            owner = await asyncio.to_thread(self._desk.identify, hello.token)
            check_version(hello)
            bot, replaced = await asyncio.to_thread(
                self._desk.enter_remote, owner, hello.name, hello.version
            )
        except Refused as refusal:
            log.info("Refused a remote bot: %s.", refusal)
            raise
        except Failure as error:
            log.error("%s", error)
            raise Refused(StatusCode.UNAVAILABLE, "the server cannot use its database") from None
        if earlier := self._visits.get(bot):
            earlier.dismiss(f"Another copy of {bot.name} has connected in its place.", final=True)
        link.concurrency = min(link.concurrency, GAMES_IN_FLIGHT)
        visit = Visit(next(self._numbers), link, self._pulse, owners.digest_of(hello.token))
        self._visits[bot] = visit
        version = short_version(bot.digest)
        visit.tell(f"{bot.name} is on the ladder as version {version}, and waits for games.")
        if replaced:
            visit.tell(f"It replaces {listed(replaced)} there. Your last upload plays any final.")
        log.info("%s's remote bot %s, version %s, is online.", owner.name, bot.name, version)

    async def watch(self) -> None:
        """End streams as tokens are revoked and bots replaced, which other processes may do."""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if visits := self._visits.copy():  # taken first: later ones are news to the query
                try:
                    self._sweep(visits, *await asyncio.to_thread(self._standing))
                except Failure as error:
                    log.error("%s", error)
                    await asyncio.sleep(10)

    def _standing(self) -> tuple[set[str], set[Entrant]]:
        with self._db.read() as session:
            in_play = {each.bot for each in entries.on_ladder(session)}
            return owners.working_digests(session), in_play

    def _sweep(self, visits: dict[Entrant, Visit], tokens: set[str], in_play: set[Entrant]) -> None:
        for bot, visit in visits.items():
            if visit.token_digest not in tokens:
                visit.dismiss("Your token has been revoked.", final=True)
            elif bot not in in_play:
                visit.dismiss(f"This version of {bot.name} was replaced or retired.", final=True)
            if not visit.link.open and self._visits.get(bot) is visit:
                del self._visits[bot]
                log.info("The remote bot %s is offline.", bot.name)
