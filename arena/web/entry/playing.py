"""/play. Its routes run on the event loop, so no two of them change a game at once."""

import logging
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from arena.builtins.bots import BUILT_IN, can_play
from arena.errors import BadInput, Failure
from arena.web.entry import guards
from arena.web.entry.venue import Hosted
from arena.web.pages import render
from arena.web.play.games import IDLE_SECONDS, PracticeGames
from arena.web.play.questions import Questioner
from arena.web.play.scenes import PERSON
from arena.web.play.story import Storyteller
from arena.web.requests import address_of
from arena.web.routes import links_for

router = APIRouter(include_in_schema=False)
log = logging.getLogger(__name__)


async def _practice(request: Request, venue: Hosted) -> PracticeGames:
    venue.practice.requests.count(address_of(request))
    return venue.practice


Practice = Annotated[PracticeGames, Depends(_practice)]


@router.get("/play")
async def lobby(request: Request, practice: Practice) -> Response:
    return _lobby(request, practice)


@router.post("/play")
async def begin(request: Request, practice: Practice, form: guards.OurForm) -> Response:
    opponent, opponents = form.get("opponent", ""), _opponents(practice)
    if opponent not in opponents:
        raise BadInput(f"Choose an opponent, from: {', '.join(opponents)}.")
    key = practice.begin(opponent, address_of(request), request.session.get("game", ""))
    request.session["game"] = key
    return RedirectResponse(links_for(request).play(key), 303)


@router.get("/play/{key}")
async def table(request: Request, practice: Practice, key: str) -> Response:
    if (game := practice.find(key)) is None:
        return _lobby(request, practice, 404)
    try:
        await game.let_opponents_play()
    except Failure as error:
        log.error("%s", error)
        why = "Your opponent could not move. Load this page again, and the game goes on."
        return _page(request, "problem", 503, status=HTTPStatus(503), why=why)
    view, teller = game.scenes[-1].view, Storyteller(game.opponent, practice.rules.players)
    opponents = _opponents(practice)
    return _page(
        request,
        "play/table",
        rules=practice.rules,
        key=key,
        step=game.steps,
        scenes=game.scenes,
        person=PERSON,
        teller=teller,
        question=Questioner(view, teller.name).first() if view.legal_moves else None,
        stronger=opponents[opponents.index(game.opponent) + 1 :][:1],
    )


@router.post("/play/{key}")
async def move(request: Request, practice: Practice, key: str, form: guards.OurForm) -> Response:
    try:
        number, index = int(form["step"]), int(form["move"])
    except (KeyError, ValueError):
        raise BadInput("That form names no move. Load the game's page again.") from None
    if game := practice.find(key):
        game.step(number, index)
    return RedirectResponse(links_for(request).play(key), 303)


def _opponents(practice: PracticeGames) -> list[str]:
    return [name for name in BUILT_IN if can_play(name, practice.rules)]


def _lobby(request: Request, practice: PracticeGames, code: int = 200) -> Response:
    game = practice.find(key := request.session.get("game", ""))
    return _page(
        request,
        "play/lobby",
        code,
        rules=practice.rules,
        opponents=_opponents(practice),
        unfinished=game and not game.scenes[-1].ranks and (key, game.opponent),
        gone=code == 404,
        idle_minutes=IDLE_SECONDS // 60,
    )


def _page(request: Request, template: str, code: int = 200, **values: Any) -> Response:
    text = render(template, links_for(request), proof=guards.proof_for(request), **values)
    return HTMLResponse(text, code, {"Cache-Control": "no-store"})
