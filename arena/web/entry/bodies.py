"""Reads a request's form, and stops as soon as it is too large or too slow."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from fastapi import Request
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartException
from starlette.requests import ClientDisconnect
from starlette.types import Message

from arena.model import Refused, reasons
from arena.model.reasons import Reason, RefusalKind

SILENCE_SECONDS = 30
SMALL_BYTES = 16 << 10
"""Room for all that a form holds besides a file."""
_MOST_FIELDS = 10


@contextlib.asynccontextmanager
async def form_of(
    request: Request, most: int, too_large: Reason[RefusalKind]
) -> AsyncIterator[FormData]:
    """Raises `Refused`. A file in the form is deleted when the block ends."""
    received = 0

    async def receive() -> Message:
        nonlocal received
        try:
            message = await asyncio.wait_for(request.receive(), SILENCE_SECONDS)
        except TimeoutError:
            raise ClientDisconnect from None
        if (received := received + len(message.get("body", b""))) > most:
            raise Refused(too_large)
        return message

    if int(request.headers.get("content-length", 0)) > most:
        raise Refused(too_large)
    # Outside an application, Starlette raises its parser's own error.
    scope = {key: value for key, value in request.scope.items() if key != "app"}
    try:
        form = await Request(scope, receive).form(max_files=1, max_fields=_MOST_FIELDS)
    except ClientDisconnect:
        raise Refused(reasons.BROKEN_OFF) from None
    except (MultiPartException, ValueError) as error:
        raise Refused(reasons.BAD_FORM(problem=getattr(error, "message", str(error)))) from None
    try:
        yield form
    finally:
        await form.close()


async def small_form(request: Request) -> dict[str, str]:
    """One with no file. Anybody may send it, so it has little time in all."""
    try:
        async with (
            asyncio.timeout(SILENCE_SECONDS),
            form_of(request, SMALL_BYTES, reasons.FORM_TOO_LARGE) as form,
        ):
            return {name: value for name, value in form.items() if isinstance(value, str)}
    except TimeoutError:
        raise Refused(reasons.BROKEN_OFF) from None
