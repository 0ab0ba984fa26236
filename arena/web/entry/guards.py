"""Who is asking: by a token, or by the cookie that signing in left. And whether a form is ours.

The cookie is Starlette's signed session. It holds the token's hash, which is looked up at every
request, so revoking a token ends its sign-ins. So does a restart, since the key is never stored.
"""

import secrets
from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData
from starlette.middleware.sessions import SessionMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send
from wtforms import Form
from wtforms.csrf.session import SessionCSRF

from arena.competition.admissions import Bearer
from arena.model import Refused, reasons
from arena.web.entry.bodies import small_form
from arena.web.entry.venue import Hosted, Venue
from arena.web.requests import address_of
from arena_sdk._wire.channels import is_loopback, unquoted

WRONG_TOKENS = "10/minute"
_FORM_KEY = secrets.token_bytes(32)


class SignedOut(Exception):
    """The page is an owner's own, and the visitor has not said who they are."""


def sessions(venue: Venue) -> Callable[[ASGIApp], ASGIApp]:
    """Middleware that gives each request a `session`."""

    def around(app: ASGIApp) -> ASGIApp:
        # Browsers share cookies between a host's ports, and a host may run several servers.
        key, name = secrets.token_hex(32), f"arena-{venue.grpc_port or 0}"
        plain = SessionMiddleware(app, key, name, max_age=None)
        # The prefix keeps another host of the same university from planting its own cookie.
        secure = SessionMiddleware(app, key, f"__Host-{name}", max_age=None, https_only=True)

        async def choose(scope: Scope, receive: Receive, send: Send) -> None:
            tls = scope.get("scheme") == "https" or (venue.site_url or "").startswith("https:")
            await (secure if tls else plain)(scope, receive, send)

        return choose

    return around


def is_private(request: Request) -> bool:
    """Whether nobody on a network could have read the request."""
    local = is_loopback(address_of(request)) and is_loopback(request.url.hostname or "")
    return local or request.url.scheme == "https"


def bearer_of(request: Request, venue: Venue, token: str) -> Bearer:
    """Raises `Refused`, or `TooOften` if the address has sent many wrong tokens.

    A right one always works. None can be guessed, and a class may share one address, so that any
    of them could otherwise lock the rest out.
    """
    if not is_private(request):
        raise Refused(reasons.PLAIN_TEXT)
    try:
        return venue.admissions.bearer_of(unquoted(token))
    except Refused:
        request.app.state.wrong_tokens.count(address_of(request))
        raise


def _by_header(request: Request, venue: Hosted) -> Bearer:
    """No cookie counts here, so another site can do nothing with a visitor's browser."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return bearer_of(request, venue, token if scheme.lower() == "bearer" else "")


def sign_in(request: Request, bearer: Bearer) -> None:
    request.session.clear()
    request.session["token"] = bearer.token_digest


def _by_cookie(request: Request, venue: Hosted) -> Bearer | None:
    if "token" not in request.session or not is_private(request):
        return None
    try:
        return venue.admissions.recognise(request.session["token"])
    except Refused:
        del request.session["token"]
        return None


ByToken = Annotated[Bearer, Depends(_by_header)]
MaybeSignedIn = Annotated[Bearer | None, Depends(_by_cookie)]


def _signed_in(bearer: MaybeSignedIn) -> Bearer:
    if bearer is None:
        raise SignedOut
    return bearer


SignedIn = Annotated[Bearer, Depends(_signed_in)]


class _ProvenForm(Form):
    class Meta:
        csrf, csrf_class, csrf_field_name = True, SessionCSRF, "proof"
        csrf_secret, csrf_time_limit = _FORM_KEY, None


def proof_for(request: Request) -> str:
    """What a form must send back, to show that this site gave it to this browser."""
    field = _ProvenForm(meta={"csrf_context": request.session})["proof"]
    return str(getattr(field, "current_token"))  # noqa: B009


def _check_proof(request: Request, proof: str) -> None:
    form = _ProvenForm(FormData(proof=proof), meta={"csrf_context": request.session})
    if not form.validate():
        raise Refused(reasons.FOREIGN_FORM)


async def _our_form(request: Request, _: Hosted) -> dict[str, str]:
    fields = await small_form(request)
    _check_proof(request, fields.get("proof", ""))
    return fields


def _our_script(request: Request, _: Hosted) -> None:
    _check_proof(request, request.headers.get("x-proof", ""))


OurForm = Annotated[dict[str, str], Depends(_our_form)]
"""The fields of a small form, which must hold its `proof`."""
FROM_OUR_SCRIPT = Depends(_our_script)
"""For a request that has its proof in the header X-Proof, so that no body need be read first."""
