"""The remote bots that are online: lets them in, seats them, and sends them away."""

import asyncio
import itertools
import logging
from collections.abc import Mapping

from arena.competition.admissions import Admissions
from arena.competition.routing import Visit
from arena.errors import Failure
from arena.launch.launched import Lag
from arena.model import Entrant, Refused, reasons, short_version
from arena.referee.grpc_transport import check_version
from arena.referee.transport import Transport
from arena.store import competition, owners
from arena.store.database import Database
from arena.text import listed
from arena_sdk.v1 import referee_pb2 as pb

GAMES_IN_FLIGHT = 8
"""The most that one drop can forfeit."""

_WATCH_SECONDS = 0.5
log = logging.getLogger(__name__)


class Remotes:
    """Use it on the referee thread; only `online` may be called from another."""

    def __init__(self, db: Database, admissions: Admissions, lag: Lag) -> None:
        self._db, self._admissions, self._lag = db, admissions, lag
        self._visits: dict[Entrant, Visit] = {}
        self._numbers = itertools.count(1)

    def online(self) -> Mapping[Entrant, Visit]:
        return {bot: visit for bot, visit in self._visits.copy().items() if visit.transport.open}

    async def admit(self, hello: pb.Hello, transport: Transport) -> None:
        try:
            owner = await asyncio.to_thread(self._admissions.identify, hello.token)
            check_version(hello)
            bot, replaced = await asyncio.to_thread(
                self._admissions.enter_remote, owner, hello.name, hello.version
            )
        except Refused as refusal:
            log.info("Refused a remote bot: %s.", refusal)
            raise
        except Failure as error:
            log.error("%s", error)
            raise Refused(reasons.NO_DATABASE) from None
        if earlier := self._visits.get(bot):
            earlier.dismiss(f"Another copy of {bot.name} has connected in its place.", final=True)
        transport.concurrency = min(transport.concurrency, GAMES_IN_FLIGHT)
        visit = Visit(transport, next(self._numbers), self._lag, owners.digest_of(hello.token))
        self._visits[bot] = visit
        version = short_version(bot.digest)
        transport.tell(f"{bot.name} is on the ladder as version {version}, and waits for games.")
        if replaced:
            transport.tell(
                f"It replaces {listed(replaced)} there. Your last upload plays any final."
            )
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
            in_play = {each.bot for each in competition.on_ladder(session)}
            return set(owners.working_tokens(session)), in_play

    def _sweep(self, visits: dict[Entrant, Visit], tokens: set[str], in_play: set[Entrant]) -> None:
        for bot, visit in visits.items():
            if visit.token_digest not in tokens:
                visit.dismiss("Your token has been revoked.", final=True)
            elif bot not in in_play:
                visit.dismiss(f"This version of {bot.name} was replaced or retired.", final=True)
            if not visit.transport.open and self._visits.get(bot) is visit:
                del self._visits[bot]
                log.info("The remote bot %s is offline.", bot.name)
