"""CompetitionService. Every call passes through `_guarded`, so none can forget the token."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from sqlmodel import Session

from arena.competition.admissions import Admissions
from arena.errors import Failure
from arena.model import Refused, StoredGame, reasons
from arena.referee.grpc_transport import refuse
from arena.server.messages import SERVICE, pack_game
from arena.server.uploads import Uploads
from arena.store import bots, competition, games, tournaments
from arena.store.database import Database
from arena.store.schema import Owner
from arena.text import one_line
from arena_sdk.v1 import competition_pb2 as pb

Context = grpc.aio.ServicerContext[Any, Any]
Method = Callable[[str, Owner, Any, Context], Awaitable[Any]]
_MOST_GAMES = 1000
log = logging.getLogger(__name__)


def competition_handler(
    db: Database, admissions: Admissions, uploads: Uploads
) -> grpc.GenericRpcHandler:
    async def submit(token: str, owner: Owner, _: object, context: Context) -> pb.SubmitResponse:
        async def read() -> object:
            data = await context.read()
            return _parsed(pb.SubmitRequest, data) if isinstance(data, bytes) else data

        return await uploads.submit(token, owner, read)

    def lookup(kind: Any, answer: Callable[[Session, Owner, Any], Any]) -> Method:
        def read(owner: Owner, data: bytes) -> Any:
            with db.read() as session:
                return answer(session, owner, _parsed(kind, data))

        return lambda _token, owner, request, _context: asyncio.to_thread(read, owner, request)

    one, many = grpc.unary_unary_rpc_method_handler, grpc.stream_unary_rpc_method_handler
    methods: dict[str, tuple[Any, Method]] = {
        "Submit": (many, submit),
        "ListGames": (one, lookup(pb.ListGamesRequest, _list_games)),
        "GetGame": (one, lookup(pb.GetGameRequest, _get_game)),
        "GetLog": (one, lookup(pb.GetLogRequest, _get_log)),
    }
    return grpc.method_handlers_generic_handler(
        SERVICE,
        {
            name: kind(
                _guarded(name, method, admissions), None, lambda reply: reply.SerializeToString()
            )
            for name, (kind, method) in methods.items()
        },
    )


def _guarded(
    name: str, method: Method, admissions: Admissions
) -> Callable[[Any, Context], Awaitable[Any]]:
    async def call(request: Any, context: Context) -> Any:
        caller = context.peer()
        try:
            token = _token(context)
            owner = await asyncio.to_thread(admissions.identify, token)
            caller = owner.name
            return await method(token, owner, request, context)
        except Refused as refusal:
            log.info("Refused %s from %s: %s.", name, caller, refusal)
            reason = refusal.reason
        except Exception as error:
            # gRPC would send the exception's own text, which may quote SQL or a path.
            unexpected = not isinstance(error, Failure)
            log.error("%s from %s failed: %s", name, caller, error, exc_info=unexpected)
            reason = reasons.OUR_FAULT
        return await refuse(context, reason)

    return call


def _parsed(kind: Any, data: bytes) -> Any:
    """Left to gRPC, a failure would be told as our own, and before the token was checked."""
    try:
        return kind.FromString(data)
    except DecodeError:
        raise Refused(reasons.NOT_PROTOBUF(message=kind.DESCRIPTOR.name)) from None


def _token(context: Context) -> str:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization":
            scheme, _, token = str(value).partition(" ")
            return token.strip() if scheme.lower() == "bearer" else ""
    return ""


def _list_games(session: Session, owner: Owner, asked: pb.ListGamesRequest) -> pb.ListGamesResponse:
    bot = _own_bot(session, owner, asked.bot) if asked.bot else None
    limit = min(asked.limit or _MOST_GAMES, _MOST_GAMES)
    found = list(games.find(session, _tournament(asked), bot, asked.faults, limit + 1, owner))
    return pb.ListGamesResponse(games=_own(session, owner, found[:limit]), more=len(found) > limit)


def _get_game(session: Session, owner: Owner, asked: pb.GetGameRequest) -> pb.GetGameResponse:
    for game in _own(session, owner, games.load_many(session, [asked.id])):
        return pb.GetGameResponse(game=game)
    raise Refused(reasons.NOT_YOUR_GAME(id=asked.id))


def _get_log(session: Session, owner: Owner, asked: pb.GetLogRequest) -> pb.GetLogResponse:
    bot, tournament = _own_bot(session, owner, asked.bot), _tournament(asked)
    if found := bots.latest_log(session, bot, tournament, owner):
        return pb.GetLogResponse(tournament=found[0], output=found[1])
    reason = reasons.NO_LOG if tournament is None else reasons.NO_LOG_THERE
    raise Refused(reason(name=bot, tournament=asked.tournament))


def _tournament(asked: pb.ListGamesRequest | pb.GetLogRequest) -> int | None:
    return min(asked.tournament, tournaments.MOST) if asked.HasField("tournament") else None


def _own_bot(session: Session, owner: Owner, name: str) -> str:
    entry = competition.find(session, one_line(name, 100))
    if entry is None or entry.owner_id != owner.id:
        raise Refused(reasons.NOT_YOUR_BOT(name=name))
    return entry.name


def _own(session: Session, owner: Owner, found: list[StoredGame]) -> list[pb.PlayedGame]:
    seats = games.own_seats(session, owner, [game.id for game in found])
    seeds = {each: tournaments.load(session, each).seed for each in {g.tournament for g in found}}
    return [
        pack_game(
            game, {seat: game.bot_seed(seeds[game.tournament], seat) for seat in seats[game.id]}
        )
        for game in found
        if game.id in seats
    ]
