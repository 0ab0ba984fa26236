"""Standings and exports over gRPC. They are what the site shows to anybody, and no more."""

import contextlib
from collections.abc import Iterator

from sqlmodel import Session

from arena.errors import BadInput
from arena.model import Refused, reasons
from arena.standings.documents import Rated
from arena.standings.ranking import ladder_standings, verdict
from arena.standings.series import combine
from arena.store.database import Database
from arena.store.schema import Owner
from arena.web.queries import public
from arena.web.rationing import Rations, TooOften, rationed_export
from arena_sdk.v1 import competition_pb2 as pb

_MOST_TOURNAMENTS = 100


def get_ratings(
    live: public.LiveStandings, session: Session, _: Owner, asked: pb.GetRatingsRequest
) -> pb.GetRatingsResponse:
    with _refusing():
        document, words = _ratings(live, session, asked)
    return pb.GetRatingsResponse(json=document.model_dump_json(), verdict=words)


def _ratings(
    live: public.LiveStandings, session: Session, asked: pb.GetRatingsRequest
) -> tuple[Rated, str]:
    numbers = sorted(set(asked.tournaments))
    if len(numbers) > _MOST_TOURNAMENTS:
        raise BadInput(f"A server combines {_MOST_TOURNAMENTS} tournaments at most.")
    shown = [public.tournament(session, number) for number in numbers]
    if not shown:
        rules = {field.name: value for field, value in asked.ListFields()}
        ladder, standings = ladder_standings(session, **rules)
        return ladder, verdict(standings, final=False)
    if len(shown) == 1:
        return live.published(session, shown[0])
    combined = combine(session, shown)
    return combined.document, combined.verdict


def get_export(
    db: Database, rations: Rations, session: Session, owner: Owner, asked: pb.GetExportRequest
) -> Iterator[pb.GetExportResponse]:
    with _refusing():
        public.check_open(session, asked.tournament)
        pieces = rationed_export(db, rations, f"owner {owner.id}", asked.tournament)
    return (pb.GetExportResponse(lines=piece) for piece in pieces)


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise Refused(reasons.NOT_PUBLISHED(why=str(error))) from None
    except TooOften as error:
        raise Refused(reasons.RATIONED(why=str(error))) from None
