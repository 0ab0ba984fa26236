"""Receives an upload, has it checked in the sandbox, and puts it in play if it passes."""

from __future__ import annotations

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

from grpc import StatusCode

from arena.competition.admissions import Desk
from arena.errors import CannotStart, Failure
from arena.intake import snapshot
from arena.model.games import Snapshot, short_version
from arena.quantities import size
from arena.referee.grpc_transport import Refused
from arena.server.in_process import in_background, in_process_workers
from arena.server.lag import Pulse
from arena.server.terms import Terms
from arena.store.owners import Owner
from arena.text import printable
from arena.workbench.check import Report, check_bot
from arena_sdk.v1 import competition_pb2 as pb

Read = Callable[[], Awaitable[object]]
_UPLOAD_SECONDS = 600
_TOKEN_SECONDS = 1
log = logging.getLogger(__name__)


class Uploads:
    """Each owner has one at a time, so nobody can fill the queue. Use it on the referee thread."""

    def __init__(self, desk: Desk, terms: Terms, scratch: Path, pulse: Pulse) -> None:
        self._desk, self._terms, self._scratch, self._pulse = desk, terms, scratch, pulse
        self._checks = asyncio.Semaphore(terms.workers)
        self._under_way: dict[Owner, asyncio.Task[pb.SubmitResponse]] = {}

    async def submit(self, token: str, owner: Owner, read: Read) -> pb.SubmitResponse:
        """An upload that has arrived whole is seen through, even if its sender stops waiting."""
        if owner in self._under_way:
            reason = "your last upload is still being checked. Try again when it is done"
            raise Refused(StatusCode.RESOURCE_EXHAUSTED, reason)
        task = self._under_way[owner] = asyncio.create_task(self._submit(token, owner, read))
        task.add_done_callback(lambda _: self._done(owner))
        while not (await asyncio.wait([task], timeout=_TOKEN_SECONDS))[0]:
            await asyncio.to_thread(self._desk.identify, token)
        return task.result()

    def _done(self, owner: Owner) -> None:
        task = self._under_way.pop(owner)
        if not task.cancelled():
            task.exception()  # it is reported by `submit`, if anybody is still there to hear

    async def _submit(self, token: str, owner: Owner, read: Read) -> pb.SubmitResponse:
        attempt = await asyncio.to_thread(self._desk.begin_upload, owner)
        try:
            name, files = await self._receive(read)
            bot = await asyncio.to_thread(self._vet, owner, name, files)
            async with self._checks:
                report = await asyncio.wrap_future(in_background(lambda: self._check(bot)))
            replaced = []
            if report.passed:
                replaced = await asyncio.to_thread(self._desk.accept, token, bot)
        finally:
            with contextlib.suppress(Failure):
                await asyncio.to_thread(self._desk.settle, attempt)
        version, outcome = short_version(bot.digest), "accepted" if report.passed else "failed"
        log.info("%s submitted %s, version %s: %s.", owner.name, bot.name, version, outcome)
        steps = [
            pb.CheckStep(
                name=step.name,
                verdict=step.verdict.value,
                message=printable(step.message),
                detail=printable(step.detail),
            )
            for step in report.steps
        ]
        return pb.SubmitResponse(
            accepted=report.passed, name=bot.name, version=version, steps=steps, replaced=replaced
        )

    async def _receive(self, read: Read) -> tuple[str, dict[str, bytearray]]:
        name, received = "", 0
        files: dict[str, bytearray] = {}
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_UPLOAD_SECONDS):
                while isinstance(part := await read(), pb.SubmitRequest):
                    name = name or part.name
                    for piece in part.pieces:
                        received += len(piece.content) + len(piece.path) * (piece.path not in files)
                        files.setdefault(piece.path, bytearray()).extend(piece.content)
                        self._check_amount(len(files), received)
                    if part.last:
                        return name, files
        # To gRPC, a sender that was killed and a message that is too large both look like an end.
        raise Refused(
            StatusCode.INVALID_ARGUMENT,
            f"the upload was cut short. Send it within {_UPLOAD_SECONDS // 60} minutes, in "
            "messages of up to 1 MiB, and set `last` in the last",
        )

    def _check_amount(self, files: int, received: int) -> None:
        if received > self._terms.max_upload or files > snapshot.MAX_FILES:
            raise Refused(
                StatusCode.RESOURCE_EXHAUSTED,
                f"it is past this server's limit of {size(self._terms.max_upload)} and "
                f"{snapshot.MAX_FILES:,} files. Leave out what it does not need to play",
            )

    def _vet(self, owner: Owner, name: str, files: dict[str, bytearray]) -> Snapshot:
        try:
            bot = snapshot.from_files(name, {path: bytes(files.pop(path)) for path in list(files)})
        except CannotStart as error:
            raise Refused(StatusCode.INVALID_ARGUMENT, f"it {error.reason.rstrip('.')}") from None
        return self._desk.vet(owner, Snapshot(name, bot.files))

    def _check(self, bot: Snapshot) -> Report:
        # On workers of its own, it waits for no round, and leaves nothing behind if it fails.
        settings = self._terms.settings
        with in_process_workers(self._scratch, self._pulse) as workers:
            return check_bot(bot, settings.limits, workers, settings.rules)
