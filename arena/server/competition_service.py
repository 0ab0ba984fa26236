"""CompetitionService. Every call passes through `_guarded`, so none can forget the token."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from sqlmodel import Session

from arena.competition import own_bots, parcels
from arena.competition.admissions import Admissions, Bearer
from arena.competition.parcels import Parcel
from arena.competition.uploads import Announce, Uploads
from arena.errors import Failure
from arena.model import Refused, StoredGame, reasons
from arena.referee.grpc_transport import refuse
from arena.server.messages import SERVICE, pack_game, pack_receipt, pieces_of
from arena.server.published import get_export, get_ratings
from arena.store import games, tournaments
from arena.store.database import Database
from arena.store.schema import Owner
from arena.web.links import ServerLinks
from arena.web.queries.public import LiveStandings
from arena.web.rationing import Rations
from arena_sdk.v1 import competition_pb2 as pb

Context = grpc.aio.ServicerContext[Any, Any]
Method = Callable[[Bearer, Any, Context], Awaitable[Any]]
_MOST_GAMES = 1000
log = logging.getLogger(__name__)


def competition_handler(
    db: Database, admissions: Admissions, uploads: Uploads, links: ServerLinks, rations: Rations
) -> grpc.GenericRpcHandler:
    async def submit(bearer: Bearer, _: object, context: Context) -> pb.SubmitResponse:
        receive = partial(
            _receive, context, uploads.limit, partial(parcels.sent_before, db, bearer)
        )
        receipt = await uploads.submit(bearer, receive)
        return pack_receipt(receipt, links.bot(receipt.bot))

    def lookup(kind: Any, answer: Callable[[Session, Owner, Any], Any]) -> Method:
        def read(owner: Owner, data: bytes) -> Any:
            with db.read() as session:
                return answer(session, owner, _parsed(kind, data))

        return lambda bearer, request, _context: asyncio.to_thread(read, bearer.owner, request)

    def in_parts(method: Method) -> Method:
        """For a `method` that answers with an iterator, which may wait on the database."""

        async def send(bearer: Bearer, request: Any, context: Context) -> None:
            parts = await method(bearer, request, context)
            while (part := await asyncio.to_thread(next, parts, None)) is not None:
                await context.write(part)

        return send

    one, many = grpc.unary_unary_rpc_method_handler, grpc.stream_unary_rpc_method_handler
    export = partial(get_export, db, rations)
    long = grpc.unary_stream_rpc_method_handler
    methods: dict[str, tuple[Any, Method]] = {
        "Submit": (many, submit),
        "ListGames": (one, lookup(pb.ListGamesRequest, _list_games)),
        "GetGame": (one, lookup(pb.GetGameRequest, _get_game)),
        "GetLog": (one, lookup(pb.GetLogRequest, _get_log)),
        "GetSource": (long, in_parts(lookup(pb.GetSourceRequest, _get_source))),
        "GetRatings": (one, lookup(pb.GetRatingsRequest, partial(get_ratings, LiveStandings()))),
        "GetExport": (
            long,
            in_parts(lookup(pb.GetExportRequest, export)),
        ),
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
            bearer = await asyncio.to_thread(admissions.bearer_of, _token(context))
            caller = bearer.owner.name
            return await method(bearer, request, context)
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


async def _receive(
    context: Context, limit: int, sent_before: Callable[[str, str], Parcel], announce: Announce
) -> Parcel:
    name, version, received = "", "", 0
    files: dict[str, bytearray] = {}
    while isinstance(data := await context.read(), bytes):
        part = _parsed(pb.SubmitRequest, data)
        version = version or part.version
        if part.name and not name:
            await announce(name := part.name)
        for piece in part.pieces:
            received += len(piece.content) + len(piece.path) * (piece.path not in files)
            files.setdefault(piece.path, bytearray()).extend(piece.content)
            parcels.check_size(len(files), received, limit)
        if part.last:
            return sent_before(version, name) if version else parcels.loose_files(name, files)
    # To gRPC, a sender that was killed and a message that is too large both look like an end.
    raise Refused(reasons.CUT_SHORT)


def _list_games(session: Session, owner: Owner, asked: pb.ListGamesRequest) -> pb.ListGamesResponse:
    bot = own_bots.name_of(session, owner, asked.bot) if asked.bot else None
    limit = min(asked.limit or _MOST_GAMES, _MOST_GAMES)
    found = list(games.find(session, _tournament(asked), bot, asked.faults, limit + 1, owner))
    return pb.ListGamesResponse(games=_own(session, owner, found[:limit]), more=len(found) > limit)


def _get_game(session: Session, owner: Owner, asked: pb.GetGameRequest) -> pb.GetGameResponse:
    for game in _own(session, owner, games.load_many(session, [asked.id])):
        return pb.GetGameResponse(game=game)
    raise Refused(reasons.NOT_YOUR_GAME(id=asked.id))


def _get_log(session: Session, owner: Owner, asked: pb.GetLogRequest) -> pb.GetLogResponse:
    found = own_bots.output(session, owner, asked.bot, _tournament(asked))
    return pb.GetLogResponse(tournament=found.tournament, output=found.output)


def _get_source(
    session: Session, owner: Owner, asked: pb.GetSourceRequest
) -> Iterator[pb.GetSourceResponse]:
    bot = own_bots.source(session, owner, asked.bot, asked.version)
    return (pb.GetSourceResponse(name=bot.name, piece=piece) for piece in pieces_of(bot))


def _tournament(asked: pb.ListGamesRequest | pb.GetLogRequest) -> int | None:
    return min(asked.tournament, tournaments.MOST) if asked.HasField("tournament") else None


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
