"""Answers an owner's questions about their own bots, and about no others."""

from __future__ import annotations

from grpc import StatusCode
from sqlmodel import Session

from arena.referee.grpc_transport import Refused
from arena.results.replay.seats import bot_seed
from arena.server.messages import pack_game
from arena.store import entries, games, owned, tournaments
from arena.store.owners import Owner
from arena.text import one_line
from arena_sdk.v1 import competition_pb2 as pb

_MOST_GAMES = 1000


def list_games(session: Session, owner: Owner, asked: pb.ListGamesRequest) -> pb.ListGamesResponse:
    bot = _own_bot(session, owner, asked.bot) if asked.bot else None
    limit = min(asked.limit or _MOST_GAMES, _MOST_GAMES)
    ids = owned.game_ids(session, owner, bot, _tournament(asked), asked.faults, limit + 1)
    return pb.ListGamesResponse(games=_games(session, owner, ids[:limit]), more=len(ids) > limit)


def get_game(session: Session, owner: Owner, asked: pb.GetGameRequest) -> pb.GetGameResponse:
    for game in _games(session, owner, [asked.id] if asked.id < 2**63 else []):
        return pb.GetGameResponse(game=game)
    raise Refused(
        StatusCode.PERMISSION_DENIED,
        f"game {asked.id} is not one that your bots played in a finished tournament",
    )


def get_log(session: Session, owner: Owner, asked: pb.GetLogRequest) -> pb.GetLogResponse:
    bot, tournament = _own_bot(session, owner, asked.bot), _tournament(asked)
    found = owned.latest_log(session, owner, bot, tournament)
    if found is None:
        which = "" if tournament is None else f" {asked.tournament}"
        raise Refused(StatusCode.NOT_FOUND, f"{bot} has been in no finished tournament{which}")
    return pb.GetLogResponse(tournament=found[0], output=found[1])


def _tournament(asked: pb.ListGamesRequest | pb.GetLogRequest) -> int | None:
    return min(asked.tournament, 2**31 - 1) if asked.HasField("tournament") else None


def _own_bot(session: Session, owner: Owner, name: str) -> str:
    name = one_line(name, 100)
    entry = entries.find(session, name)
    if entry is None or entry.owner_id != owner.id:
        raise Refused(StatusCode.PERMISSION_DENIED, f"'{name}' is not one of your bots")
    return entry.name


def _games(session: Session, owner: Owner, ids: list[int]) -> list[pb.PlayedGame]:
    seats = owned.seats(session, owner, ids)
    found = games.load_many(session, [game_id for game_id in ids if game_id in seats])
    played_in = {each: tournaments.load(session, each) for each in {g.tournament for g in found}}
    return [
        pack_game(
            game,
            {seat: bot_seed(played_in[game.tournament], game, seat) for seat in seats[game.id]},
        )
        for game in found
    ]
