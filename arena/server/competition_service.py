"""CompetitionService. Every call passes through `_guarded`, so none can forget the token."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from sqlmodel import Session

from arena.competition.admissions import Desk
from arena.errors import Failure
from arena.referee.grpc_transport import Refused
from arena.server import lookups
from arena.server.messages import SERVICE
from arena.server.uploads import Uploads
from arena.store.database import Database
from arena.store.owners import Owner
from arena_sdk.v1 import competition_pb2 as pb

Context = grpc.aio.ServicerContext[Any, Any]
Method = Callable[[str, Owner, Any, Context], Awaitable[Any]]
_OUR_FAULT = "it had a trouble of its own. Try again, and if that fails, tell the organiser"
log = logging.getLogger(__name__)


def competition_handler(db: Database, desk: Desk, uploads: Uploads) -> grpc.GenericRpcHandler:
    async def submit(token: str, owner: Owner, _: object, context: Context) -> pb.SubmitResponse:
        return await uploads.submit(token, owner, context.read)

    def lookup(answer: Callable[[Session, Owner, Any], Any]) -> Method:
        def read(owner: Owner, request: object) -> Any:
            with db.read() as session:
                return answer(session, owner, request)

        return lambda _token, owner, request, _context: asyncio.to_thread(read, owner, request)

    one, many = grpc.unary_unary_rpc_method_handler, grpc.stream_unary_rpc_method_handler
    methods: dict[str, tuple[Any, Any, Method]] = {
        "Submit": (many, pb.SubmitRequest, submit),
        "ListGames": (one, pb.ListGamesRequest, lookup(lookups.list_games)),
        "GetGame": (one, pb.GetGameRequest, lookup(lookups.get_game)),
        "GetLog": (one, pb.GetLogRequest, lookup(lookups.get_log)),
    }
    return grpc.method_handlers_generic_handler(
        SERVICE,
        {
            name: kind(_guarded(name, method, desk), request.FromString, _serialize)
            for name, (kind, request, method) in methods.items()
        },
    )


def _serialize(response: Any) -> Any:
    return response.SerializeToString()


def _guarded(name: str, method: Method, desk: Desk) -> Callable[[Any, Context], Awaitable[Any]]:
    async def call(request: Any, context: Context) -> Any:
        caller = context.peer()
        try:
            token = _token(context)
            owner = await asyncio.to_thread(desk.identify, token)
            caller = owner.name
            return await method(token, owner, request, context)
        except Refused as refusal:
            log.info("Refused %s from %s: %s.", name, caller, refusal)
            code, reason = refusal.code, str(refusal)
        except Exception as error:
            # gRPC would send the exception's own text, which may quote SQL or a path.
            unexpected = not isinstance(error, Failure)
            log.error("%s from %s failed: %s", name, caller, error, exc_info=unexpected)
            code, reason = grpc.StatusCode.INTERNAL, _OUR_FAULT
        return await context.abort(code, reason)

    return call


def _token(context: Context) -> str:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization":
            scheme, _, token = str(value).partition(" ")
            return token.strip() if scheme.lower() == "bearer" else ""
    return ""
