"""/mine: an owner's own pages. They read through `competition.own_bots` alone."""

import contextlib
from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from arena.competition import own_bots, parcels
from arena.competition.parcels import Parcel
from arena.competition.uploads import Announce
from arena.model import Refused, Snapshot, reasons, short_version
from arena.replay.commentary import position_at
from arena.store import browsing, competition
from arena.store.tournaments import MOST
from arena.text import slug
from arena.textfiles.decoding import decode
from arena.web.entry import guards
from arena.web.entry.downloads import download, zipped
from arena.web.entry.venue import Hosted, page
from arena.web.queries.statuses import statuses
from arena.web.requests import Reading
from arena.web.routes import links_for

_MOST_FAULTS, _IN_A_MENU = 5, 20
_SHOWN_FILES, _SHOWN_BYTES = 100, 200 << 10
router = APIRouter(include_in_schema=False)


@router.get("/mine")
def mine(
    request: Request,
    venue: Hosted,
    session: Reading,
    bearer: guards.SignedIn,
    bot: str = "",
    tournament: Annotated[int | None, Query(ge=1, le=MOST)] = None,
) -> Response:
    owner, proof = bearer.owner, guards.proof_for(request)
    own = competition.versions_of(session, owner)
    names = {slug(each.name): each.name for each in own}
    if bot and bot not in names:
        raise Refused(reasons.NOT_YOUR_BOT(name=bot))
    if not names:
        return page(request, "no_bots", owner=owner, proof=proof)
    name, output = names[bot] if bot else own[0].name, None
    with contextlib.suppress(Refused):  # it has yet to finish a tournament
        output = own_bots.output(session, owner, name, tournament)
    versions = browsing.versions(session)
    played = [each for each in browsing.appearances(session, name) if each.finished]
    in_play = {each.id for each in competition.on_ladder(session)}
    faults = own_bots.faults(session, owner, name, tournament, _MOST_FAULTS)
    stored = {each.id: each for each in versions}
    return page(
        request,
        "mine",
        owner=owner,
        proof=proof,
        name=name,
        names=list(names.values()),
        statuses=statuses(session, versions, name),
        versions=[stored[each.id] for each in own if each.name == name],
        in_play=in_play,
        tournament=tournament,
        played=played[:_IN_A_MENU],
        version_in={each.tournament: stored[each.version] for each in played},
        faults=[(each, position_at(each.game, each.fault)) for each in faults],
        more_faults=len(faults) >= _MOST_FAULTS,
        output=output,
        server=venue.services(request),
        closed=competition.is_closed(session, owner),
    )


@router.get("/mine/versions/{version}")
def source(request: Request, session: Reading, bearer: guards.SignedIn, version: str) -> Response:
    bot = own_bots.source(session, bearer.owner, version=version)
    in_play = {(each.name, each.digest) for each in competition.on_ladder(session)}
    return page(
        request,
        "source",
        owner=bearer.owner,
        proof=guards.proof_for(request),
        name=bot.name,
        version=short_version(bot.digest),
        files=list(_readable(bot)),
        unlisted=max(0, len(bot.files) - _SHOWN_FILES),
        playing=(bot.name, bot.digest) in in_play,
        closed=competition.is_closed(session, bearer.owner),
    )


@router.get("/mine/versions/{version}/files")
def files(session: Reading, bearer: guards.SignedIn, version: str) -> Response:
    bot = own_bots.source(session, bearer.owner, version=version)
    return download(f"{slug(bot.name)}.zip", zipped(bot.files))


@router.post("/mine/versions/{version}")
async def go_back(
    request: Request, venue: Hosted, _: guards.OurForm, bearer: guards.SignedIn, version: str
) -> Response:
    async def receive(_: Announce) -> Parcel:
        return parcels.sent_before(request.app.state.db, bearer, version)

    await venue.uploads.hand_in(bearer, receive)
    return RedirectResponse(links_for(request).submit(), 303)


def _readable(bot: Snapshot) -> Iterator[tuple[str, int, list[str] | None]]:
    """Each file's path and size, and its lines if it is text for which the page has room."""
    room = _SHOWN_BYTES
    for path in sorted(bot.files, key=lambda path: (path.count("/"), path))[:_SHOWN_FILES]:
        content = bot.files[path]
        if len(content) > room or "\0" in (text := decode(content)):
            yield path, len(content), None
        else:
            room -= len(content)
            yield path, len(content), text.removesuffix("\n").split("\n")
