"""The one way in for an upload, however it was sent: it arrives, is checked, and is put in play."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Awaitable, Callable
from enum import StrEnum, auto

from pydantic import AwareDatetime, Field

from arena.competition.admissions import Admissions, Bearer
from arena.competition.excerpts import Excerpt, failing_line
from arena.competition.hosting import Hosting
from arena.competition.parcels import Parcel, unpack
from arena.errors import Failure
from arena.launch.launched import Lag
from arena.launch.launcher import launching
from arena.launch.threads import in_background
from arena.model import Refused, Snapshot, reasons, short_version
from arena.model.document import Document
from arena.model.reasons import Reason, RefusalKind, Rejection
from arena.store.schema import Owner
from arena.workbench.check import Report, Step, check_bot

Announce = Callable[[str], Awaitable[None]]
Receive = Callable[[Announce], Awaitable[Parcel]]
"""Reads an upload from its sender. It may announce the bot's name before the files have come."""

_UPLOAD_SECONDS = 600
_TOKEN_SECONDS = 1
_FAILED_AT = {
    "starts": Rejection.NOT_STARTED,
    "connects": Rejection.NOT_CONNECTED,
    "time": Rejection.TOO_SLOW,
}
_REFUSED_AS = {
    RefusalKind.INVALID_ARGUMENT: Rejection.BAD_FILES,
    RefusalKind.RESOURCE_EXHAUSTED: Rejection.TOO_LARGE,
}
log = logging.getLogger(__name__)


class Receipt(Document):
    """What came of an upload. `replaced` are the owner's bots of other names that it put out."""

    bot: str
    version: str
    accepted: bool
    replaced: list[str]
    steps: list[Step]
    page: str = ""
    closes: AwareDatetime | None
    check_flags: list[str] = Field(default=[], exclude=True)


class Phase(StrEnum):
    ARRIVING = auto()
    WAITING = auto()
    CHECKING = auto()
    OVER = auto()


class Delivery:
    """One upload, as far as it has got. Once it is over, it has a `receipt` or a `refusal`."""

    def __init__(self) -> None:
        self.phase, self.name = Phase.ARRIVING, ""
        self.steps: list[Step] = []
        self.receipt: Receipt | None = None
        self.refusal: Reason[RefusalKind] | None = None
        self.excerpt: Excerpt | None = None
        self.arrived, self.over = asyncio.Event(), asyncio.Event()


class Uploads:
    """Each owner has one at a time, so nobody can fill the queue. Any event loop may use it.

    An upload that has arrived whole is seen through, even if its sender stops waiting.
    """

    def __init__(self, admissions: Admissions, hosting: Hosting, lag: Lag) -> None:
        self._admissions, self._hosting, self._lag = admissions, hosting, lag
        self._checks = threading.Semaphore(hosting.workers)
        self._beginning, self._unpacking = threading.Lock(), threading.Lock()
        self._latest: dict[int, Delivery] = {}
        self._tasks: dict[int, asyncio.Task[None]] = {}  # a loop holds its tasks only weakly

    @property
    def limit(self) -> int:
        """In bytes, for what arrives and again for what that holds."""
        return self._hosting.max_upload

    def latest(self, owner: Owner) -> Delivery | None:
        """The owner's last since the server started."""
        return self._latest.get(owner.id)

    async def hand_in(self, bearer: Bearer, receive: Receive) -> Delivery:
        """Returns as soon as the upload waits for its check. Raises `Refused`."""
        delivery = self._begin(bearer, receive)
        await self._wait(delivery.arrived, bearer)
        if delivery.refusal:
            raise Refused(delivery.refusal)
        return delivery

    async def submit(self, bearer: Bearer, receive: Receive) -> Receipt:
        """Returns when the check has ended. Raises `Refused`."""
        delivery = await self.hand_in(bearer, receive)
        await self._wait(delivery.over, bearer)
        if delivery.receipt is None:
            raise Refused(delivery.refusal or reasons.OUR_FAULT)
        return delivery.receipt

    async def _wait(self, event: asyncio.Event, bearer: Bearer) -> None:
        """Raises `Refused` if the token is revoked meanwhile."""
        while not event.is_set():
            try:
                await asyncio.wait_for(event.wait(), _TOKEN_SECONDS)
            except TimeoutError:
                await asyncio.to_thread(self._admissions.recognise, bearer.token_digest)

    def _begin(self, bearer: Bearer, receive: Receive) -> Delivery:
        owner = bearer.owner
        with self._beginning:
            if (last := self.latest(owner)) and last.phase is not Phase.OVER:
                raise Refused(reasons.STILL_CHECKING(wait=1))
            delivery = self._latest[owner.id] = Delivery()
        self._tasks[owner.id] = asyncio.create_task(self._see_through(delivery, bearer, receive))
        return delivery

    async def _see_through(self, delivery: Delivery, bearer: Bearer, receive: Receive) -> None:
        owner, attempt = bearer.owner, None
        rejection: Rejection | None = Rejection.UNCHECKED
        try:
            attempt = await asyncio.to_thread(self._admissions.begin_upload, owner)
            bot = await self._arrival(attempt, owner, receive)
            delivery.phase, delivery.name = Phase.WAITING, bot.name
            delivery.arrived.set()
            report = await asyncio.wrap_future(in_background(lambda: self._check(bot, delivery)))
            delivery.receipt = await asyncio.to_thread(self._decide, bearer, bot, report)
            failed_at = _FAILED_AT.get(report.steps[-1].name, Rejection.FORFEITED)
            rejection = None if report.passed else failed_at
        except Refused as error:
            delivery.refusal = error.reason
            rejection = _REFUSED_AS.get(error.reason.kind, Rejection.NOT_ALLOWED)
        except Exception as error:
            unexpected = not isinstance(error, Failure)
            log.error("An upload from %s failed: %s", owner.name, error, exc_info=unexpected)
            delivery.refusal = reasons.OUR_FAULT
        finally:
            try:
                with contextlib.suppress(Failure):
                    if attempt is not None:
                        await asyncio.to_thread(self._admissions.settle, attempt, rejection)
            finally:
                delivery.phase = Phase.OVER
                delivery.arrived.set()
                delivery.over.set()

    async def _arrival(self, attempt: int, owner: Owner, receive: Receive) -> Snapshot:
        async def announce(name: str) -> None:
            await asyncio.to_thread(self._admissions.announce, attempt, owner, name)

        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                parcel = await receive(announce)
        except TimeoutError:
            raise Refused(reasons.UPLOAD_TOO_SLOW(minutes=_UPLOAD_SECONDS // 60)) from None
        bot = await asyncio.wrap_future(in_background(lambda: self._unpack(parcel)))
        await announce(bot.name)
        return await asyncio.to_thread(self._admissions.vet, owner, bot)

    def _unpack(self, parcel: Parcel) -> Snapshot:
        with self._unpacking:  # one at a time, since a small zip can take much memory
            return unpack(parcel, self.limit)

    def _check(self, bot: Snapshot, delivery: Delivery) -> Report:
        # On workers of its own, it waits for no tournament, and leaves nothing behind if it fails.
        settings = self._hosting.settings
        with self._checks, launching(lag=self._lag) as workers:
            delivery.phase = Phase.CHECKING
            report = check_bot(bot, settings.limits, workers, settings.rules, delivery.steps.append)
        if not report.passed:
            delivery.excerpt = failing_line(bot, report.steps[-1].detail)
        return report

    def _decide(self, bearer: Bearer, bot: Snapshot, report: Report) -> Receipt:
        replaced: list[str] = []
        if report.passed:
            bot, replaced = self._admissions.accept(bearer.token_digest, bot)
        version, outcome = short_version(bot.digest), "accepted" if report.passed else "failed"
        log.info("%s submitted %s, version %s: %s.", bearer.owner.name, bot.name, version, outcome)
        return Receipt(
            bot=bot.name,
            version=version,
            accepted=report.passed,
            replaced=replaced,
            steps=report.steps,
            check_flags=self._hosting.settings.as_flags(for_others=True),
            closes=self._admissions.closing_time(bearer.owner),
        )
