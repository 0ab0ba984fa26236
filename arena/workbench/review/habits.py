"""Sorts a bot's costly moves into habits: a kind of position, what it plays, and what is better."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from arena.replay.references import JudgedTurn
from arena.workbench.review.choices import Aspect, JudgedMove, choices_in
from arena_sdk.rules import Card, Move

K = TypeVar("K", bound=Hashable)

_LEAST_POINTS = 0.15
# A narrower habit is easier to mend, so it is preferred while it keeps this much of the cost.
_NARROWER = 0.8
# A card is named in a habit only if it brings this much of the costliest card's cost.
_WORTH_NAMING = 0.1


@dataclass(frozen=True)
class Habit:
    """Habits of one `family` differ only in when they apply, and to which other cards."""

    family: Hashable
    plays: str
    better: str
    choices: Sequence[JudgedMove]

    @cached_property
    def cost(self) -> float:
        return _total(self.choices)


def find_habits(moves: Iterable[tuple[JudgedTurn, Move]], rounds: int) -> list[Habit]:
    """Costliest first. No cost is counted in two habits."""
    choices = [choice for turn, move in moves for choice in choices_in(turn, move)]
    habits = []
    for question, left in _grouped(choices, lambda each: each.question).items():
        while found := [each for each in _candidates(question, left) if _is_real(each, rounds)]:
            worst = max(found, key=lambda each: each.cost)
            family = [each for each in found if each.family == worst.family]
            close = [each for each in family if each.cost >= _NARROWER * worst.cost]
            habits.append(min(close, key=lambda each: len(each.choices)))
            explained = {choice.turn for choice in habits[-1].choices}
            left = [choice for choice in left if choice.turn not in explained]
    return sorted(habits, key=lambda habit: -habit.cost)


def _candidates(question: Aspect, choices: Sequence[JudgedMove]) -> Iterator[Habit]:
    if question in (Aspect.TARGET, Aspect.GUESS):
        for advice, group in _grouped(choices, lambda each: each.advice).items():
            assert advice
            yield Habit(group[0].move.card if question is Aspect.TARGET else advice, *advice, group)
        return
    by_circumstance = defaultdict(list)
    for choice in choices:
        for when in choice.when:
            by_circumstance[when].append(choice)
    name = {Aspect.CARD: _of_cards, Aspect.OWN_PRINCE: _of_princes, Aspect.KEEP: _of_keeps}
    for when, some in by_circumstance.items():
        yield from name[question](some, when)


def _of_cards(choices: Sequence[JudgedMove], when: str) -> Iterator[Habit]:
    for card, group in _grouped(choices, lambda each: each.move.card).items():
        kept, costly = _costly_cards(group, lambda each: each.kept)
        better = "play the other card" if " or " in kept else f"play {kept}"
        yield Habit(("plays", card), f"Plays the {card} while holding {kept}{when}", better, costly)
    for card, group in _grouped(choices, lambda each: each.kept).items():
        played, costly = _costly_cards(group, lambda each: each.move.card)
        plays = f"Plays {played} while holding the {card}{when}"
        yield Habit(("keeps", card), plays, f"play the {card}", costly)


def _of_princes(choices: Sequence[JudgedMove], when: str) -> Iterator[Habit]:
    them = "the opponent" if choices[0].turn.view.rules.players == 2 else "an opponent"
    for own, group in _grouped(choices, lambda e: e.move.target == e.turn.view.seat).items():
        kept, costly = _costly_cards(group, lambda each: each.kept)
        aim, other = ("itself", them) if own else (them, "itself")
        plays = f"Aims the Prince at {aim} while holding {kept}{when}"
        yield Habit(own, plays, f"aim it at {other}", costly)


def _of_keeps(choices: Sequence[JudgedMove], when: str) -> Iterator[Habit]:
    if low := [each for each in choices if each.other.keep is max(each.turn.view.hand)]:
        yield Habit("low", f"Returns its highest card after a Chancellor{when}", "keep it", low)
    for card, group in _grouped(choices, lambda each: each.other.keep).items():
        kept, costly = _costly_cards(group, lambda each: each.kept)
        plays = f"Keeps {kept} after a Chancellor, and returns the {card}{when}"
        yield Habit(card, plays, f"keep the {card}", costly)


def _costly_cards(
    choices: Sequence[JudgedMove], card_of: Callable[[JudgedMove], Card]
) -> tuple[str, list[JudgedMove]]:
    """The cards with which these choices are costly, in words, and the choices with those."""
    costs = {card: _total(group) for card, group in _grouped(choices, card_of).items()}
    most = max(costs.values())
    cards = sorted(card for card, cost in costs.items() if cost >= min(most, _WORTH_NAMING * most))
    *first, last = map(str, cards)
    words = f"the {', '.join(first)} or {last}" if first else f"the {last}"
    return words, [choice for choice in choices if card_of(choice) in cards]


def _is_real(habit: Habit, rounds: int) -> bool:
    """Too costly to pass over, and more than twice its standard error."""
    costly = 100 * habit.cost / rounds >= _LEAST_POINTS
    return costly and habit.cost > 2 * math.hypot(*(choice.cost for choice in habit.choices))


def _total(choices: Iterable[JudgedMove]) -> float:
    return sum([choice.cost for choice in choices])


def _grouped(
    choices: Iterable[JudgedMove], key: Callable[[JudgedMove], K]
) -> dict[K, list[JudgedMove]]:
    groups = defaultdict(list)
    for choice in choices:
        groups[key(choice)].append(choice)
    return groups
