"""What a request asks for, in the terms that pages and JSON routes share."""

from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import Depends, Query, Request
from sqlmodel import Session

from arena.errors import Missing
from arena.results.public import GameFilter
from arena.store import boards, bots
from arena.text import slug
from arena.web.links import ladder_key
from arena_sdk.rules import Rules


def _session(request: Request) -> Iterator[Session]:
    with request.app.state.db.read() as session:
        yield session


Reading = Annotated[Session, Depends(_session, scope="function")]
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
Seat = Annotated[int | None, Query(description="Show only what this seat saw.")]
Ladder = Annotated[
    str | None, Query(description="Edition, players and tokens, such as `classic-2-7`.")
]
Version = Annotated[str | None, Query(description="The current one, unless given.")]
Before = Annotated[int | None, Query(ge=1, le=2**62, description="The last page's `next_before`.")]


def _filters(
    session: Reading,
    tournament: int | None = None,
    bot: Annotated[str, Query(description="Its name or slug.")] = "",
    opponent: Annotated[str, Query(description="Its name or slug. Needs `bot`.")] = "",
    result: Annotated[Literal["", "won", "lost"], Query(description="Needs `bot`.")] = "",
    faults: Annotated[bool, Query(description="Only forfeits; with `bot`, its own.")] = False,
) -> GameFilter:
    """A form sends an empty value for a filter that is left out."""
    own, other = (bot_named(session, word) if word else None for word in (bot, opponent))
    return GameFilter(tournament, own, other, result == "won" if result else None, faults)


Filters = Annotated[GameFilter, Depends(_filters)]


def bot_named(session: Session, word: str) -> str:
    """The name of the bot with this slug, or else with this very name."""
    names = {slug(version.name): version.name for version in bots.versions(session, public=True)}
    if word in names or word in names.values():
        return names.get(word, word)
    raise Missing(f"There is no bot called '{word}'.")


def ladder_named(session: Session, key: str | None) -> Rules | None:
    if key is None:
        return None
    ladders = {ladder_key(ladder.rules): ladder.rules for ladder in boards.ladders(session)}
    if key not in ladders:
        raise Missing(f"There is no ladder '{key}'. There are: {', '.join(ladders) or 'none'}.")
    return ladders[key]
