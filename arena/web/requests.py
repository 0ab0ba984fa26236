"""What a request asks for, in the terms that pages and JSON routes share."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from fastapi import Depends, Query, Request
from sqlmodel import Session

from arena.errors import BadInput, Missing
from arena.store import browsing, competition
from arena.text import slug
from arena.web.links import ladder_key
from arena.web.queries.ladders import ladder_ids
from arena.web.queries.public import GameFilter, Scope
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
    result: Annotated[
        Literal["", "won", "lost"],
        Query(description="Needs `bot`. With `opponent`, `lost` means that it placed lower."),
    ] = "",
    faults: Annotated[bool, Query(description="Only forfeits; with `bot`, its own.")] = False,
    ladder: Annotated[
        str, Query(description="Only games by this ladder's rules, as `classic-2-7`.")
    ] = "",
    version: Annotated[str, Query(description="Needs `bot`.")] = "",
    opponent_version: Annotated[str, Query(description="Needs `opponent`.")] = "",
    rated: Annotated[
        bool, Query(description="Only those that count: on the `ladder`, or in their tournament.")
    ] = False,
) -> GameFilter:
    """A form sends an empty value for a filter that is left out."""
    own, other = (bot_named(session, word) if word else None for word in (bot, opponent))
    won, rules = result == "won" if result else None, ladder_named(session, ladder or None)
    versions = (version or None, opponent_version or None)
    return GameFilter(tournament, own, other, won, faults, rules, *versions, rated)


def _scope(
    session: Reading,
    version: Version = None,
    ladder: Ladder = None,
    tournament: Annotated[int | None, Query(description="In place of a ladder.")] = None,
) -> Scope:
    if ladder is not None and tournament is not None:
        raise BadInput("A record is on a ladder or in a tournament. Leave one of the two out.")
    return Scope(ladder_named(session, ladder), tournament, version)


Filters = Annotated[GameFilter, Depends(_filters)]
RecordScope = Annotated[Scope, Depends(_scope)]


def address_of(request: Request) -> str:
    """By which rates are limited. A proxy passes it on, so it may be any text."""
    return request.client.host[:100] if request.client else ""


def bot_named(session: Session, word: str, also: Iterable[str] = ()) -> str:
    """The name of the bot with this slug, or else with this very name, now or formerly."""
    known = {*also, *(version.name for version in browsing.versions(session))}
    names = {slug(name): name for name in known}
    if word in names or word in names.values():
        return names.get(word, word)
    for former, name in competition.former_names(session).items():
        if word in (former, slug(former)):
            return name
    raise Missing(f"There is no bot called '{word}'.")


def ladder_named(session: Session, key: str | None) -> Rules | None:
    if key is None:
        return None
    ladders = {ladder_key(rules): rules for rules in ladder_ids(session)}
    if key not in ladders:
        raise Missing(f"There is no ladder '{key}'. There are: {', '.join(ladders) or 'none'}.")
    return ladders[key]
