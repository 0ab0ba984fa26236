"""An entrant's side of CompetitionService. The token is ARENA_TOKEN's."""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

import grpc

from arena.competition.stored_bots import BotLog
from arena.competition.uploads import Receipt
from arena.errors import BadInput, Failure
from arena.intake import snapshot
from arena.intake.find import find_bot
from arena.intake.names import bot_name
from arena.model import CannotStart, Snapshot, StoredGame
from arena.notes import note
from arena.quantities import size
from arena.replay.listing import Listing, Wanted
from arena.server.messages import SERVICE, pieces_of, read_game
from arena.standings.documents import Combined, LadderDocument, Published, TournamentDocument
from arena.text import counted, one_line, printable
from arena.workbench.check import Step
from arena_sdk._wire import channels
from arena_sdk.v1 import competition_pb2 as pb

_LOOKUP_SECONDS = 120
_OUR_MISTAKES = (
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.NOT_FOUND,
)


def submit_named(server: str, word: str | None, name: str | None, version: str | None) -> Receipt:
    """Send the bot that `word` names, or enter an earlier `version` again, maybe under `name`."""
    if (word is None) == (not version):
        raise BadInput("Name the bot to send, or give --version to go back to an earlier one.")
    if name is not None and not name.strip():
        raise BadInput("--name is empty. Give a name, or leave the flag out.")
    name = bot_name(name) if name else ""
    if word is None:
        note(f"Asking {server} to check version {version} again.")
        return _submit(server, [pb.SubmitRequest(name=name, version=one_line(version or ""))])
    bot = find_bot(word, {})
    bot = replace(bot, name=name or bot.name)
    amount = f"{counted(len(bot.files), 'file')}, {size(sum(map(len, bot.files.values())))}"
    note(f"Sending {bot.name} ({amount}) to {server}, which will check it.")
    return submit(server, bot)


def submit(server: str, bot: Snapshot) -> Receipt:
    pieces = (pb.SubmitRequest(pieces=[piece]) for piece in pieces_of(bot))
    return _submit(server, chain([pb.SubmitRequest(name=bot.name)], pieces))


def _submit(server: str, parts: Iterable[pb.SubmitRequest]) -> Receipt:
    sent = (part.SerializeToString() for part in chain(parts, [pb.SubmitRequest(last=True)]))
    with _calling(server, "Submit") as (channel, path, metadata):
        reply = channel.stream_unary(path, None, pb.SubmitResponse.FromString)(sent, None, metadata)
    steps = [Step.of(step) for step in reply.steps]
    page = page_from_here(one_line(reply.page), server)
    replaced, closes = list(reply.replaced), reply.closes or None
    flags = list(map(one_line, reply.check_flags))
    return Receipt.of(
        reply,
        check_flags=flags,
        bot=reply.name,
        replaced=replaced,
        steps=steps,
        page=page,
        closes=closes,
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


def fetch_source(server: str, bot: str, version: str | None) -> Snapshot:
    """One of the caller's uploads: the bot's last, unless a `version` is given."""
    asked = pb.GetSourceRequest(bot=one_line(bot), version=one_line(version or ""))
    files: dict[str, bytearray] = {}
    for part in _call_for_parts(server, "GetSource", asked, pb.GetSourceResponse):
        bot = part.name
        files.setdefault(part.piece.path, bytearray()).extend(part.piece.content)
    found = Snapshot(bot_name(bot), {path: bytes(content) for path, content in files.items()})
    try:
        snapshot.check_paths(found.files)
    except CannotStart as error:
        raise Failure(f"What {server} sent {error}. Nothing was written.") from None
    return found


def fetch_ratings(
    server: str, tournaments: Collection[int], rules: Mapping[str, Any]
) -> tuple[Published, str]:
    """Those of `tournaments` together, or else of a ladder, and their verdict."""
    numbers = {_number("tournament", each, 32) or 0 for each in tournaments}
    asked = pb.GetRatingsRequest(tournaments=numbers, **rules)
    reply = _call(server, "GetRatings", asked, pb.GetRatingsResponse)
    kind: Any = {0: LadderDocument, 1: TournamentDocument}.get(len(numbers), Combined)
    return kind.model_validate_json(reply.json), reply.verdict


def fetch_export(server: str, tournament: int) -> Iterator[str]:
    """Its lines, as they arrive."""
    asked = pb.GetExportRequest(tournament=_number("tournament", tournament, 32) or 0)
    for part in _call_for_parts(server, "GetExport", asked, pb.GetExportResponse):
        yield from printable(part.lines).splitlines()


def _number(noun: str, number: int | None, bits: int) -> int | None:
    if number is not None and not 0 < number < 2**bits:
        raise BadInput(f"There is no {noun} {number}.")
    return number


def _call(server: str, method: str, request: Any, response: Any) -> Any:
    with _calling(server, method) as (channel, path, metadata):
        lookup = channel.unary_unary(path, None, response.FromString)
        return lookup(request.SerializeToString(), _LOOKUP_SECONDS, metadata)


def _call_for_parts(server: str, method: str, request: Any, response: Any) -> Iterator[Any]:
    with _calling(server, method) as (channel, path, metadata):
        lookup = channel.unary_stream(path, None, response.FromString)
        yield from lookup(request.SerializeToString(), None, metadata)


@contextlib.contextmanager
def _calling(server: str, method: str) -> Iterator[tuple[Any, str, Any]]:
    """A channel, the method's path, and the metadata that carries the token."""
    try:
        token, channel = channels.own_token(), channels.open_channel(server)
    except ValueError as error:
        raise BadInput(str(error)) from None
    with channel:
        try:
            yield channel, f"/{SERVICE}/{method}", (("authorization", f"Bearer {token}"),)
        except grpc.RpcError as error:
            raise _explained(server, error) from None


def _explained(server: str, error: grpc.RpcError) -> Failure:
    code, details = error.code(), one_line(error.details() or "", 1000).rstrip(".")
    if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
        return Failure(f"Cannot reach {server}: {channels.why_unreachable(server, details)}.")
    return (BadInput if code in _OUR_MISTAKES else Failure)(f"{server} refused: {details}.")
