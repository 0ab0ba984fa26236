"""Which of a pool's processes takes a seat, and which are ended. These rules are pure."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TypeVar

from arena.model import Activity, Unit
from arena.model.schedule import Shift

P = TypeVar("P")

_QUICK_MOVE_SECONDS = 0.00025
_IDLE_SECONDS = 60
_SMALL_POOL = 16


class Life(Enum):
    WANTED = auto()
    SPENT = auto()
    """Its tournament has no more deals for it soon, so it is the first to make room."""
    WITHDRAWN = auto()
    """It ends as soon as it leaves its last table."""


@dataclass(frozen=True)
class Place:
    """A seat to be filled by a process of this `kind`. With no `unit`, the bot is only started."""

    kind: Hashable
    name: str
    unit: Unit | None

    @property
    def games(self) -> int:
        return len(self.unit.deals) if self.unit else 0

    @property
    def seed(self) -> str:
        return self.unit.seed if self.unit else ""

    @property
    def shift(self) -> Shift | None:
        return self.unit.shift if self.unit else None

    @property
    def rotation(self) -> int:
        return self.unit.rotation if self.unit else 0

    @property
    def deals(self) -> int | None:
        return self.unit.decks if self.unit else None


@dataclass(frozen=True)
class Career:
    """What is known of one process. It sits at so many `tables`, and took the `last` place last.

    If it is quick, it has `room` for so many games beside others. It is `silent` once it has played
    a unit, for as long as it has printed nothing.
    """

    last: Place
    life: Life = Life.WANTED
    tables: int = 0
    games: int = 0
    deals_seen: frozenset[int | None] = frozenset()
    room: int = 0
    silent: bool | None = None
    idle_since: float = 0.0


def seated(career: Career, place: Place) -> Career:
    wanted_again = career.life is Life.SPENT and not career.tables
    return replace(
        career,
        last=place,
        life=Life.WANTED if wanted_again else career.life,
        tables=career.tables + 1,
        games=career.games + place.games,
        deals_seen=career.deals_seen | {place.deals},
    )


def played(career: Career, activity: Activity, withdrawn: bool, concurrency: int) -> Career:
    return replace(
        career,
        life=Life.WITHDRAWN if withdrawn else career.life,
        room=concurrency if activity.seconds < _QUICK_MOVE_SECONDS * activity.moves else 0,
        silent=career.silent is not False and not activity.output,
    )


def risen(career: Career, place: Place, now: float) -> Career:
    return replace(
        career, tables=career.tables - 1, games=career.games - place.games, idle_since=now
    )


def could_know_the_cards(career: Career, place: Place) -> bool:
    """No process sees a deal twice, from any seat, since it could remember the cards.

    The exception is a teacher's own reference, which meets every student on the same decks.
    """
    is_reference = place.unit is not None and place.name in place.unit.references
    return place.deals in career.deals_seen and not is_reference


def can_share(career: Career, place: Place, cores_busy: bool) -> bool:
    """Whether a process that is playing may take another table."""
    one_log = career.last.name == place.name or bool(career.silent)
    # While a core is free, a slow bot does better with a second process.
    return one_log and (cores_busy or career.games < career.room)


def choose(
    careers: Mapping[P, Career], place: Place, cores_busy: bool, taken: Collection[P]
) -> P | None:
    """The process for `place`, or `None` if it needs a new one."""
    fit = {
        process: (career.last.rotation != place.rotation, career.games)
        for process, career in careers.items()
        if place.unit and career.last.kind == place.kind and process not in taken
        if not could_know_the_cards(career, place)
        if not career.tables or can_share(career, place, cores_busy)
    }
    return min(fit, key=fit.__getitem__, default=None)


def outdated(career: Career, newcomer: Place) -> Career:
    """A new process shows that this one is spent: it is not in the shift, or has seen its deals."""
    unit = newcomer.unit
    if unit is None or career.life is not Life.WANTED:
        return career
    last_deals = unit.deals.stop * len(unit.entrants) >= unit.settings.games
    replaced = career.last.kind == newcomer.kind and could_know_the_cards(career, newcomer)
    if unit.shift:
        spent = replaced or career.last.name not in unit.shift.bots
    else:
        spent = replaced and last_deals
    return replace(career, life=Life.SPENT) if spent else career


def evictions(
    careers: Mapping[P, Career],
    weights: Mapping[P, int],
    wanted: Collection[P],
    memory: int,
    most: int,
) -> list[P] | None:
    """The idle processes to end so that `wanted` fit beside the rest, or `None` if they cannot.

    `weights` has the bytes of every process, the wanted ones too.
    """
    idle = [each for each, career in careers.items() if not career.tables and each not in wanted]
    idle.sort(key=lambda each: (careers[each].life is Life.WANTED, careers[each].idle_since))
    weight, leaving = sum(weights.values()), 0
    while weight > memory or len(weights) - leaving > most:
        if leaving == len(idle):
            return None
        weight, leaving = weight - weights[idle[leaving]], leaving + 1
    return idle[:leaving]


def unneeded(careers: Mapping[P, Career], now: float) -> list[P]:
    """Those long idle, and those spent, if they played in a shift or the pool is not small."""
    leaving: list[P] = []
    for process, career in careers.items():
        crowded = career.last.shift or len(careers) - len(leaving) > _SMALL_POOL
        spent = crowded and career.life is Life.SPENT
        if not career.tables and (spent or now - career.idle_since > _IDLE_SECONDS):
            leaving.append(process)
    return leaving
