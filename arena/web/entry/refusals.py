"""A refusal, in the terms of HTTP."""

from fastapi import Request

from arena.model.reasons import Reason, RefusalKind

_STATUSES = {
    RefusalKind.INVALID_ARGUMENT: 400,
    RefusalKind.UNAUTHENTICATED: 401,
    RefusalKind.PERMISSION_DENIED: 403,
    RefusalKind.FAILED_PRECONDITION: 403,
    RefusalKind.NOT_FOUND: 404,
    RefusalKind.RESOURCE_EXHAUSTED: 413,
    RefusalKind.INTERNAL: 500,
    RefusalKind.UNAVAILABLE: 503,
}


def status_of(reason: Reason[RefusalKind]) -> tuple[int, dict[str, str]]:
    """And its headers. A limit that lifts after a `wait` in minutes is one on the rate."""
    if isinstance(wait := reason.fields.get("wait"), int):
        return 429, {"Retry-After": str(60 * wait)}
    status = _STATUSES[reason.kind]
    return status, {"WWW-Authenticate": "Bearer"} if status == 401 else {}


def sentence(reason: Reason[RefusalKind]) -> str:
    words = str(reason).rstrip(".")
    return f"{words[:1].upper()}{words[1:]}."


def wants_json(request: Request) -> bool:
    return request.headers.get("accept") == "application/json"
