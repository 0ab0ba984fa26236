"""/submit, and POST /api/submissions. Both hand the file to `competition.uploads`."""

import contextlib
import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from sqlmodel import Session
from starlette.datastructures import UploadFile

from arena.competition import parcels
from arena.competition.admissions import Bearer
from arena.competition.parcels import Parcel
from arena.competition.uploads import Announce, Receipt
from arena.model import Refused, reasons
from arena.store import browsing, competition
from arena.web.api import Problem
from arena.web.entry import guards
from arena.web.entry.bodies import SMALL_BYTES, form_of
from arena.web.entry.refusals import sentence
from arena.web.entry.venue import Hosted, Venue, page
from arena.web.links import ServerLinks
from arena.web.queries.statuses import statuses
from arena.web.requests import Reading

_FIELDS = {
    "file": {"type": "string", "format": "binary", "description": "A .py, an .ipynb or a .zip."},
    "name": {"type": "string", "description": "Its name on the ladder, if not its own."},
}
_FORM = {"schema": {"type": "object", "required": ["file"], "properties": _FIELDS}}
_PROBLEMS = {
    400: "No file came, or it holds no bot.",
    401: "The token is missing, wrong or revoked.",
    403: "Submissions are closed, or the connection is not encrypted.",
    413: "It is past a limit on size.",
    429: "Too many uploads, or too many wrong tokens. See the Retry-After header.",
}
router = APIRouter()
log = logging.getLogger(__name__)


@router.post(
    "/api/submissions",
    responses={code: {"model": Problem, "description": why} for code, why in _PROBLEMS.items()},
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": _FORM}}},
)
async def submissions(request: Request, venue: Hosted, bearer: guards.ByToken) -> Receipt:
    """Enter a multipart `file`, with any `name`, and `Authorization: Bearer TOKEN`.

    It answers when the check has ended, as `arena submit --format json` does.
    """
    with _logged(bearer):
        receipt = await venue.uploads.submit(bearer, partial(_receive, request, venue))
    return receipt.model_copy(update={"page": ServerLinks(venue.site(request)).bot(receipt.bot)})


@router.post("/submit", include_in_schema=False, dependencies=[guards.FROM_OUR_SCRIPT])
async def hand_in(request: Request, venue: Hosted, bearer: guards.SignedIn) -> Response:
    with _logged(bearer):
        await venue.uploads.hand_in(bearer, partial(_receive, request, venue))
    return Response(status_code=202)


@router.get("/submit", include_in_schema=False)
def submit(
    request: Request, venue: Hosted, session: Reading, bearer: guards.MaybeSignedIn
) -> Response:
    owner = bearer.owner if bearer else None
    # A sole bot keeps its name, and so its page, whatever its next file is called.
    sole = (
        competition.versions_of(session, owner)
        if owner and venue.hosting.bots_per_owner == 1
        else []
    )
    return page(
        request,
        "submit",
        owner=owner,
        name=sole[0].name if sole else "",
        proof=guards.proof_for(request),
        private=guards.is_private(request),
        closes=competition.closing_time(session, owner),
        closed=competition.is_closed(session, owner),
        too_large=sentence(parcels.too_large(venue.uploads.limit)),
        **_latest(session, venue, bearer),
    )


@router.get("/submit/latest", include_in_schema=False)
def latest(request: Request, venue: Hosted, session: Reading, bearer: guards.SignedIn) -> Response:
    """The part of /submit that changes while a bot is checked and rated."""
    return page(request, "delivery", **_latest(session, venue, bearer))


def _latest(session: Session, venue: Venue, bearer: Bearer | None) -> dict[str, Any]:
    delivery = venue.uploads.latest(bearer.owner) if bearer else None
    receipt = delivery.receipt if delivery else None
    found = statuses(session, browsing.versions(session), receipt.bot) if receipt else []
    own = (e for e in found if receipt and e.version and e.version.version == receipt.version)
    refusal = sentence(delivery.refusal) if delivery and delivery.refusal else ""
    return {"delivery": delivery, "receipt": receipt, "status": next(own, None), "refusal": refusal}


async def _receive(request: Request, venue: Venue, _: Announce) -> Parcel:
    limit = venue.uploads.limit
    async with form_of(request, limit + SMALL_BYTES, parcels.too_large(limit)) as form:
        file, name = form.get("file"), form.get("name", "")
        if not (isinstance(file, UploadFile) and file.filename and isinstance(name, str)):
            raise Refused(reasons.NO_FILE)
        parcels.check_size(1, file.size or 0, limit)
        return parcels.one_file(file.filename, await file.read(), name)


@contextlib.contextmanager
def _logged(bearer: Bearer) -> Iterator[None]:
    try:
        yield
    except Refused as error:
        log.info("Refused an upload from %s: %s.", bearer.owner.name, error.reason)
        raise
