"""The site's ladders: those that have games, and a competition's own from its first day."""

from dataclasses import asdict

from sqlmodel import Session

from arena.standings.documents import LadderDocument
from arena.standings.ranking import Standings, empty_ladder, front_ladder, ladder_standings
from arena.store import boards, browsing
from arena_sdk.rules import Rules

FEW_GAMES = 100
"""A rating from fewer is provisional: most of it is still the allowance for doubt."""


@browsing.remembered
def ladder_ids(session: Session) -> dict[Rules, int]:
    """The latest first. One that has yet to be stored has the id 0, which matches no row."""
    stored = {each.rules: each.id for each in boards.ladders(session)}
    front = front_ladder(session)
    return stored if front is None or front in stored else stored | {front: 0}


def ladder_for(session: Session, rules: Rules | None) -> tuple[LadderDocument, Standings]:
    if rules and ladder_ids(session).get(rules):
        return ladder_standings(session, **asdict(rules))
    return empty_ladder(session, rules)
