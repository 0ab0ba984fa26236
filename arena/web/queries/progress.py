"""Whether each version of a bot is really better than the one before it.

Their ratings cannot say, since each met the field of its own day. Their games against the same
opponents can.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

from sqlmodel import Session

from arena.model import Board
from arena.ratings.intervals import Contrast, weigh
from arena.store import boards
from arena.store.bots import StoredVersion
from arena_sdk.rules import Rules

_COMPARED = 8  # the latest, since each costs a search of the ladder's tallies


class Change(Enum):
    BETTER = "Better than {}, with 95% confidence"
    WORSE = "Worse than {}, with 95% confidence"
    UNSURE = "The games cannot tell it from {}"
    UNKNOWN = "It has no opponent in common with {}"


@dataclass(frozen=True)
class VersionChange:
    change: Change
    earlier: str

    def __str__(self) -> str:
        return self.change.value.format(self.earlier)


def progress(
    session: Session, rules: Rules, versions: Sequence[StoredVersion]
) -> dict[str, VersionChange]:
    """By version. `versions` are those of one bot on the ladder for `rules`, newest first."""
    ladder = next(each.id for each in boards.ladders(session) if each.rules == rules)
    latest = versions[:_COMPARED] if versions[1:] else []
    tallies = {each.id: boards.tallies_of(session, ladder, each.id) for each in latest}
    steps = {}
    for new, old in pairwise(latest):
        board = Board(tallies=tallies[new.id] | tallies[old.id])
        evidence = weigh(board, [new.id, old.id], Contrast.SHARED_OPPONENTS)
        if (lead := evidence.leads.get((new.id, old.id))) is None:
            change = Change.UNKNOWN
        elif abs(lead) <= evidence.bar:
            change = Change.UNSURE
        else:
            change = Change.BETTER if lead > 0 else Change.WORSE
        steps[new.version] = VersionChange(change, old.version)
    return steps
