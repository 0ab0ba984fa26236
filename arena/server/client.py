"""An entrant's side of CompetitionService. The token is ARENA_TOKEN's."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import grpc
from pydantic import AwareDatetime

from arena.competition.stored_bots import BotLog
from arena.errors import BadInput, Failure
from arena.intake.find import find_bot
from arena.intake.names import bot_name
from arena.model import Snapshot, StoredGame
from arena.notes import note
from arena.quantities import size
from arena.replay.listing import Listing, Wanted
from arena.server.messages import SERVICE, read_game
from arena.standings.documents import Document
from arena.text import counted, one_line
from arena.workbench.check import Step
from arena_sdk._wire import channels
from arena_sdk.v1 import competition_pb2 as pb

_PIECE_BYTES = 1 << 19
_LOOKUP_SECONDS = 120
_OUR_MISTAKES = (
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.NOT_FOUND,
)


class Receipt(Document):
    """What came of an upload. `replaced` are the owner's bots of other names that it put out."""

    bot: str
    version: str
    accepted: bool
    replaced: list[str]
    steps: list[Step]
    page: str
    closes: AwareDatetime | None


def submit_named(server: str, word: str, name: str | None) -> Receipt:
    """Send the bot that `word` names, under its own name or under `name`."""
    bot = find_bot(word, {})
    if name is not None:
        if not name.strip():
            raise BadInput("--name is empty. Give a name, or leave the flag out.")
        bot = replace(bot, name=bot_name(name))
    amount = f"{counted(len(bot.files), 'file')}, {size(sum(map(len, bot.files.values())))}"
    note(f"Sending {bot.name} ({amount}) to {server}, which will check it.")
    return submit(server, bot)


def submit(server: str, bot: Snapshot) -> Receipt:
    reply = _call(server, "Submit", _parts(bot), pb.SubmitResponse)
    steps = [Step.of(step) for step in reply.steps]
    page = page_from_here(one_line(reply.page), server)
    replaced, closes = list(reply.replaced), reply.closes or None
    return Receipt.of(
        reply, bot=reply.name, replaced=replaced, steps=steps, page=page, closes=closes
    )


def page_from_here(page: str, server: str) -> str:
    """A server names its site by where it listens, which may mean nothing to another machine."""
    url, host = urlsplit(page), server.rpartition(":")[0] or server
    if url.hostname in ("0.0.0.0", "::"):
        return url._replace(netloc=f"{host}:{url.port}").geturl()
    if channels.is_loopback(url.hostname or "") and not channels.is_loopback(host):
        return url.path
    return page


def list_games(server: str, wanted: Wanted) -> Listing:
    """The caller's own. A server cannot filter by opponent or result, so that is done here."""
    limit = None if wanted.by_outcome else wanted.limit
    asked = pb.ListGamesRequest(
        bot=one_line(wanted.bot or ""),
        tournament=_number("tournament", wanted.tournament, 32),
        faults=wanted.faults,
        limit=min(limit or 0, 2**32 - 1),
    )
    reply = _call(server, "ListGames", asked, pb.ListGamesResponse)
    sent = [read_game(game) for game in reply.games]
    if capped := reply.more and len(sent) != limit:
        note(f"A server lists {len(sent):,} games at most. Narrow the list with --tournament.")
    own = {game.seats[seat] for game, seeds in sent for seat in seeds}
    meant = own & {wanted.bot} or own  # an owner's other bots may sit at its table
    found = [game for game, _ in sent if wanted.fits(game, meant)]
    shown = found[: wanted.limit]
    return Listing(shown, own, (reply.more and not capped) or len(found) > len(shown))


def fetch_game(server: str, game_id: int) -> tuple[StoredGame, dict[int, int]]:
    """One of the caller's games, and by each of the caller's seats, the seed of its `rng`."""
    asked = pb.GetGameRequest(id=_number("game", game_id, 64) or 0)
    return read_game(_call(server, "GetGame", asked, pb.GetGameResponse).game)


def fetch_log(server: str, bot: str, tournament: int | None) -> BotLog:
    """A tournament that `bot` entered, the latest unless one is given, and what it printed."""
    asked = pb.GetLogRequest(bot=one_line(bot), tournament=_number("tournament", tournament, 32))
    reply = _call(server, "GetLog", asked, pb.GetLogResponse)
    return BotLog(bot=bot, tournament=reply.tournament, output=reply.output)


def _number(noun: str, number: int | None, bits: int) -> int | None:
    if number is not None and not 0 < number < 2**bits:
        raise BadInput(f"There is no {noun} {number}.")
    return number


def _parts(bot: Snapshot) -> Iterator[bytes]:
    yield pb.SubmitRequest(name=bot.name).SerializeToString()
    for path, content in bot.files.items():
        for start in range(0, len(content) or 1, _PIECE_BYTES):
            piece = pb.FilePiece(path=path, content=content[start : start + _PIECE_BYTES])
            yield pb.SubmitRequest(pieces=[piece]).SerializeToString()
    yield pb.SubmitRequest(last=True).SerializeToString()


def _call(server: str, method: str, request: Any, response: Any) -> Any:
    try:
        token, channel = channels.own_token(), channels.open_channel(server)
    except ValueError as error:
        raise BadInput(str(error)) from None
    path, metadata = f"/{SERVICE}/{method}", (("authorization", f"Bearer {token}"),)
    with channel:
        try:
            if isinstance(request, Iterator):
                upload: Any = channel.stream_unary(path, None, response.FromString)
                return upload(request, metadata=metadata)
            lookup: Any = channel.unary_unary(path, None, response.FromString)
            return lookup(request.SerializeToString(), _LOOKUP_SECONDS, metadata)
        except grpc.RpcError as error:
            raise _explained(server, error) from None


def _explained(server: str, error: grpc.RpcError) -> Failure:
    code, details = error.code(), one_line(error.details() or "", 1000).rstrip(".")
    if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
        return Failure(f"Cannot reach {server}: {channels.why_unreachable(server, details)}.")
    return (BadInput if code in _OUR_MISTAKES else Failure)(f"{server} refused: {details}.")
