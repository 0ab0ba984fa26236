"""Receives an upload, has it checked in the sandbox, and puts it in play if it passes."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from arena.competition.admissions import Admissions
from arena.competition.hosting import Hosting
from arena.errors import Failure
from arena.intake import snapshot
from arena.launch.launched import Lag
from arena.launch.launcher import launching
from arena.launch.threads import in_background
from arena.model import CannotStart, Refused, Snapshot, reasons, short_version
from arena.model.reasons import RefusalKind, Rejection
from arena.store.schema import Owner
from arena.web.links import ServerLinks
from arena.workbench.check import Report, check_bot
from arena_sdk.v1 import competition_pb2 as pb

Read = Callable[[], Awaitable[object]]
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


class Uploads:
    """Each owner has one at a time, so nobody can fill the queue. Use it on the referee thread."""

    def __init__(self, admissions: Admissions, hosting: Hosting, lag: Lag, site: str) -> None:
        self._links = ServerLinks(site)
        self._admissions, self._hosting, self._lag = admissions, hosting, lag
        self._checks = asyncio.Semaphore(hosting.workers)
        self._under_way: dict[int, asyncio.Task[pb.SubmitResponse]] = {}

    async def submit(self, token: str, owner: Owner, read: Read) -> pb.SubmitResponse:
        """An upload that has arrived whole is seen through, even if its sender stops waiting."""
        if owner.id in self._under_way:
            raise Refused(reasons.STILL_CHECKING)
        task = self._under_way[owner.id] = asyncio.create_task(self._submit(token, owner, read))
        task.add_done_callback(lambda _: self._done(owner))
        while not (await asyncio.wait([task], timeout=_TOKEN_SECONDS))[0]:
            await asyncio.to_thread(self._admissions.identify, token)
        return task.result()

    def _done(self, owner: Owner) -> None:
        task = self._under_way.pop(owner.id)
        if not task.cancelled():
            task.exception()  # it is reported by `submit`, if anybody is still there to hear

    async def _submit(self, token: str, owner: Owner, read: Read) -> pb.SubmitResponse:
        attempt = await asyncio.to_thread(self._admissions.begin_upload, owner)
        rejection: Rejection | None = Rejection.UNCHECKED
        try:
            announce = partial(self._admissions.announce, attempt, owner)
            name, files = await self._receive(read, announce)
            bot = await asyncio.to_thread(self._vet, owner, name, files)
            async with self._checks:
                report = await asyncio.wrap_future(in_background(lambda: self._check(bot)))
            replaced: list[str] = []
            if report.passed:
                bot, replaced = await asyncio.to_thread(self._admissions.accept, token, bot)
                rejection = None
            else:
                rejection = _FAILED_AT.get(report.steps[-1].name, Rejection.FORFEITED)
        except Refused as refusal:
            rejection = _REFUSED_AS.get(refusal.reason.kind, Rejection.NOT_ALLOWED)
            raise
        finally:
            with contextlib.suppress(Failure):
                await asyncio.to_thread(self._admissions.settle, attempt, rejection)
        version, outcome = short_version(bot.digest), "accepted" if report.passed else "failed"
        log.info("%s submitted %s, version %s: %s.", owner.name, bot.name, version, outcome)
        steps = [pb.CheckStep(**step.model_dump()) for step in report.steps]
        closes = await asyncio.to_thread(self._admissions.closing_time, owner)
        return pb.SubmitResponse(
            accepted=report.passed,
            name=bot.name,
            version=version,
            steps=steps,
            replaced=replaced,
            page=self._links.bot(bot.name),
            closes=closes.isoformat() if closes else "",
        )

    async def _receive(
        self, read: Read, announce: Callable[[str], None]
    ) -> tuple[str, dict[str, bytearray]]:
        name, received = "", 0
        files: dict[str, bytearray] = {}
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_UPLOAD_SECONDS):
                while isinstance(part := await read(), pb.SubmitRequest):
                    if part.name and not name:
                        await asyncio.to_thread(announce, name := part.name)
                    for piece in part.pieces:
                        received += len(piece.content) + len(piece.path) * (piece.path not in files)
                        files.setdefault(piece.path, bytearray()).extend(piece.content)
                        self._check_amount(len(files), received)
                    if part.last:
                        return name, files
        # To gRPC, a sender that was killed and a message that is too large both look like an end.
        raise Refused(reasons.CUT_SHORT(minutes=_UPLOAD_SECONDS // 60))

    def _check_amount(self, files: int, received: int) -> None:
        if received > self._hosting.max_upload or files > snapshot.MAX_FILES:
            raise Refused(
                reasons.UPLOAD_TOO_LARGE(size=self._hosting.max_upload, files=snapshot.MAX_FILES)
            )

    def _vet(self, owner: Owner, name: str, files: dict[str, bytearray]) -> Snapshot:
        try:
            bot = snapshot.from_files(name, {path: bytes(files.pop(path)) for path in list(files)})
        except CannotStart as error:
            raise Refused(reasons.BAD_UPLOAD(how=error.reason)) from None
        return self._admissions.vet(owner, Snapshot(name, bot.files))

    def _check(self, bot: Snapshot) -> Report:
        # On workers of its own, it waits for no tournament, and leaves nothing behind if it fails.
        settings = self._hosting.settings
        with launching(lag=self._lag) as workers:
            return check_bot(bot, settings.limits, workers, settings.rules)
