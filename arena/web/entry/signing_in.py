"""/sign-in and /sign-out"""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from arena.model import Refused, reasons
from arena.web.entry import guards
from arena.web.entry.refusals import sentence, wants_json
from arena.web.entry.venue import Hosted, page
from arena.web.routes import links_for

router = APIRouter(include_in_schema=False)


@router.get("/sign-in")
def ask_for_token(request: Request, _: Hosted) -> Response:
    return _form(request)


@router.post("/sign-in")
def sign_in(request: Request, venue: Hosted, form: guards.OurForm) -> Response:
    try:
        guards.sign_in(request, bearer := guards.bearer_of(request, venue, form.get("token", "")))
    except Refused as error:
        if wants_json(request) or error.reason is reasons.PLAIN_TEXT:
            raise
        return _form(request, 401, sentence(reasons.BAD_TOKEN))
    if wants_json(request):
        return JSONResponse({"owner": bearer.owner.name, "proof": guards.proof_for(request)})
    return RedirectResponse(links_for(request).mine(), 303)


@router.post("/sign-out")
def sign_out(request: Request, _: guards.OurForm) -> Response:
    request.session.clear()
    return RedirectResponse(links_for(request).sign_in(), 303)


def _form(request: Request, status: int = 200, trouble: str = "") -> Response:
    proof, private = guards.proof_for(request), guards.is_private(request)
    return page(request, "sign_in", status, proof=proof, private=private, trouble=trouble)
