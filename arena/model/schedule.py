"""Which bots meet, on how many deals, and in what pieces of work.

Exports are verified against `choose_tables`, so its results may never change.
"""

import math
import secrets
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from itertools import combinations, groupby
from typing import NamedTuple

from arena.errors import BadInput
from arena.model.bots import Entrant
from arena.model.settings import Settings
from arena_sdk.rules import Rules

Table = tuple[int, ...]

# A block is long enough to fill batches, and short enough that all workers get several.
_UNITS_WANTED, _SHORTEST_BLOCK, _LONGEST_BLOCK = 24, 25, 500
# Within a shift, tables are played in squares of this many bots, so that their processes stay warm.
_NEIGHBOURS = 16
_SMALL_FIELD, _TABLES_OF_A_DOZEN = 8, 66
_TABLES_A_SHIFT = 50  # enough to pay for starting its processes
_MANY_TABLES = 20


@dataclass(frozen=True)
class Plan:
    """Every game of a tournament: each of `deals`, at each table, in each rotation.

    `entrants` are in order of name, and a table lists indexes into them, in that order too. If
    there are `newcomers`, only tables with one of them are played. `block` deals make a unit.
    The field is split into so many `groups`, of which two play at a time.
    """

    rules: Rules
    entrants: tuple[Entrant, ...]
    tables: tuple[tuple[int, ...], ...]
    deals: int
    block: int
    newcomers: tuple[str, ...] = ()
    groups: int = 1

    @property
    def games(self) -> int:
        return self.deals * len(self.tables) * self.rules.players

    def position(self, deal: int, table: int, rotation: int) -> int:
        """A game's place in the schedule, from 0."""
        return (deal * len(self.tables) + table) * self.rules.players + rotation

    def locate(self, position: int) -> tuple[int, int, int]:
        """The deal, table and rotation at `position`."""
        rest, rotation = divmod(position, self.rules.players)
        return (*divmod(rest, len(self.tables)), rotation)


class Shift(NamedTuple):
    """Units of a large field that are played together, so that only these `bots` need processes.

    A bot needs a process for each rotation, so a shift has only two, from `first_rotation`.
    """

    bots: frozenset[str]
    first_rotation: int


@dataclass(frozen=True)
class Unit:
    """A piece of work: one table, in one rotation, over a block of deals.

    `references` names those of `entrants` that are a teacher's own. Every student meets the same
    decks against them, so their processes alone may see a deal again.

    A unit with `positions` has one entrant, and plays no games: each deal asks it for its move in
    one of so many positions.
    """

    seed: str = field(repr=False)
    settings: Settings
    entrants: tuple[Entrant, ...]
    table: int
    rotation: int
    deals: range
    references: tuple[str, ...] = ()
    positions: int = 0
    shift: Shift | None = None

    @property
    def deck_names(self) -> tuple[str, ...]:
        """The names that the decks are keyed on."""
        return self.references or tuple(entrant.name for entrant in self.entrants)

    @property
    def decks(self) -> int:
        """The same number, within one process, for every unit that is played with these decks."""
        return hash((self.seed, self.deck_names, self.cards_of(self.deals.start)))

    def cards_of(self, deal: int) -> int:
        """Whose decks `deal` is played with.

        A bot that plays every rotation in one process could remember them, so gets new ones. A
        remote bot does, and so does a student's, since starting it costs more than its games.
        """
        return deal * len(self.entrants) + self.rotation if self._has_own_decks else deal

    @cached_property
    def _has_own_decks(self) -> bool:
        return bool(self.references) or any(entrant.remote for entrant in self.entrants)


def new_seed() -> str:
    """128 bits, so that no bot can find it from its cards."""
    return secrets.token_hex(16)


def check_field(bots: int, settings: Settings) -> None:
    """Raise `BadInput` unless so many bots can make a tournament."""
    players = settings.rules.players
    if bots < players:
        raise BadInput(
            f"A table seats {players}, and there {'is' if bots == 1 else 'are'} only {bots}. "
            "Name more bots, such as random or greedy; one may be named twice."
        )
    fewest = math.ceil((bots - 1) / (players - 1))
    if settings.max_tables < fewest:
        raise BadInput(f"To compare {bots} bots, --max-tables must be at least {fewest}.")


def count_tables(bots: int, settings: Settings) -> int:
    return min(math.comb(bots, settings.rules.players), settings.max_tables)


def cost_of(bots: int, settings: Settings) -> str | None:
    """How many games the settings make, if the field is so large that it may surprise."""
    players, tables = settings.rules.players, count_tables(bots, settings)
    if tables < _MANY_TABLES:
        return None
    games = tables * players * math.ceil(settings.games / players)
    return (
        f"{bots} bots play at {tables:,} tables, so --games {settings.games} makes {games:,} games."
    )


def draw_up(
    entrants: Iterable[Entrant], settings: Settings, newcomers: Collection[str] = ()
) -> Plan:
    ordered = tuple(sorted(entrants, key=lambda entrant: entrant.name))
    players = settings.rules.players
    wanted = [index for index, entrant in enumerate(ordered) if entrant.name in newcomers]
    tables = choose_tables(
        len(ordered), players, settings.max_tables, wanted if newcomers else None
    )
    deals = math.ceil(settings.games / players)
    block = block_length(deals, len(tables) * players)
    groups = _count_groups(len(tables)) if players == 2 else 1
    return Plan(settings.rules, ordered, tables, deals, block, tuple(sorted(newcomers)), groups)


def block_length(deals: int, games_a_deal: int) -> int:
    longest = deals * games_a_deal // _UNITS_WANTED
    blocks = math.ceil(deals / min(max(longest, _SHORTEST_BLOCK), _LONGEST_BLOCK))
    return math.ceil(deals / blocks)


def choose_tables(
    bots: int, players: int, most: int, newcomers: Collection[int] | None = None
) -> tuple[Table, ...]:
    """Every table (with a newcomer), or `most` at which all pairs meet about equally often."""
    hosts = sorted(range(bots) if newcomers is None else newcomers)
    if math.comb(bots, players) - math.comb(bots - len(hosts), players) <= most:
        return tuple(sorted(set(_tables_of(hosts, bots, players))))
    chosen: set[Table] = set()
    met: Counter[tuple[int, ...]] = Counter()  # counts a bot's tables, and a pair's
    while len(chosen) < most:
        table = next(each for each in _fairest(hosts, bots, players, met) if each not in chosen)
        chosen.add(table)
        met.update([*combinations(table, 1), *combinations(table, 2), ()])
    return tuple(sorted(chosen))


def units(plan: Plan, settings: Settings, seed: str) -> Iterator[Unit]:
    """All the work, in the order that it is stored."""
    meetings, large = _meetings(plan), len(plan.entrants) > _SMALL_FIELD
    for start in range(0, plan.deals, plan.block):
        deals = range(start, min(start + plan.block, plan.deals))
        for numbers in meetings:
            tables = {n: tuple(plan.entrants[bot] for bot in plan.tables[n]) for n in numbers}
            bots = frozenset(bot.name for table in tables.values() for bot in table)
            for rotation in range(plan.rules.players):
                shift = Shift(bots, rotation - rotation % 2) if large else None
                for number, table in tables.items():
                    yield Unit(seed, settings, table, number, rotation, deals, shift=shift)


def _count_groups(tables: int) -> int:
    """For tables of two. Of larger ones, too few would fall within any two groups."""
    groups = 3  # two would make a single shift
    while math.comb(groups + 1, 2) * _TABLES_A_SHIFT <= tables:
        groups += 1
    return groups if tables > _TABLES_OF_A_DOZEN else 1


def _meetings(plan: Plan) -> list[list[int]]:
    """The tables of each two groups. One group always stays on from the meeting before."""

    def meeting(number: int) -> tuple[int, int]:
        first, *_, last = (bot * plan.groups // len(plan.entrants) for bot in plan.tables[number])
        if first == last:  # a group's own tables go with its first meeting
            return 0, max(last, 1)
        return first, -last if first % 2 else last

    def square(number: int) -> list[int]:
        return [bot // _NEIGHBOURS for bot in plan.tables[number]]

    numbers = sorted(range(len(plan.tables)), key=lambda each: (meeting(each), square(each)))
    return [list(tables) for _, tables in groupby(numbers, meeting)]


def _tables_of(hosts: list[int], bots: int, players: int) -> Iterator[Table]:
    rest = list(range(bots))
    for host in hosts:
        rest.remove(host)
        for guests in combinations(rest, players - 1):
            yield tuple(sorted((host, *guests)))


def _fairest(
    hosts: list[int], bots: int, players: int, met: Counter[tuple[int, ...]]
) -> Iterator[Table]:
    """Tables, best first, each filled with the bots that have met those seated least."""
    shuffle = [blake2b(b"%d %d" % (met[()], bot), digest_size=4).digest() for bot in range(bots)]
    newest = min(range(bots), key=lambda bot: (met[bot,], shuffle[bot]))
    joining = met[()] and not met[newest,]

    def fill(seated: list[int], choices: Iterable[int]) -> Iterator[Table]:
        if len(seated) == players:
            yield tuple(sorted(seated))
            return

        def cost(bot: int) -> tuple[bool, int, int, bytes]:
            # Until all have played, a table's first bot is one that has, and its others have
            # not: so the field is connected by the fewest tables.
            apart = bool(joining) and bool(met[bot,]) == bool(seated)
            meetings = sum(met[min(bot, other), max(bot, other)] for other in seated)
            return apart, meetings, met[bot,], shuffle[bot]

        for bot in sorted(set(choices).difference(seated), key=cost):
            yield from fill([*seated, bot], range(bots))

    return fill([], hosts)
