"""Sorts a bot's costly moves into habits: a kind of position, what it plays, and what is better."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from arena.builtins.nash import kept_by
from arena.replay.values import ValuedTurn
from arena_sdk.rules import Card, Move, events

K = TypeVar("K", bound=Hashable)

_LEAST_POINTS = 0.15
# A narrower habit is easier to mend, so it is preferred while it keeps this much of the cost.
_NARROWER = 0.8
# A card is named in a habit only if it brings this much of the costliest card's cost.
_WORTH_NAMING = 0.1


@dataclass(frozen=True, eq=False)
class JudgedMove:
    """One side of a move: which card, or which target or guess.

    `cost` is the share of the round that `other` would have gained, and is negative if the bot
    chose well. So a habit's total is what mending it every time would gain.
    """

    turn: ValuedTurn
    move: Move
    other: Move
    cost: float

    @property
    def kept(self) -> Card:
        return kept_by(self.move, self.turn.view)


@dataclass(frozen=True)
class Habit:
    """Habits of one `family` differ only in when they apply, and to which other cards."""

    family: Hashable
    plays: str
    better: str
    choices: Sequence[JudgedMove]

    @property
    def cost(self) -> float:
        return _total(self.choices)


def _opponents_card(turn: ValuedTurn) -> Card | None:
    return turn.view.players[1 - turn.view.seat].known_card


_WHEN: dict[str, Callable[[JudgedMove], bool]] = {
    "": lambda _: True,
    ", when the opponent is protected": lambda choice: choice.turn.position.protected,
    ", when the opponent is not protected": lambda choice: not choice.turn.position.protected,
    ", when it has seen the opponent's card": lambda choice: bool(_opponents_card(choice.turn)),
    ", when the opponent has seen the card that it keeps": lambda choice: (
        choice.turn.position.mover is choice.kept
    ),
    ", on its last turn": lambda choice: choice.turn.view.deck_size <= 1,
    ", with 2 to 5 cards in the pile": lambda choice: 2 <= choice.turn.view.deck_size <= 5,
    ", with 6 or more cards in the pile": lambda choice: choice.turn.view.deck_size >= 6,
}


def find_habits(moves: Iterable[tuple[ValuedTurn, Move]], rounds: int) -> list[Habit]:
    """Costliest first. No cost is counted in two habits."""
    choices = [choice for turn, move in moves for choice in _choices(turn, move)]
    habits = []
    while found := [each for each in _candidates(choices) if _is_real(each, rounds)]:
        worst = max(found, key=lambda each: each.cost)
        family = [each for each in found if each.family == worst.family]
        close = [each for each in family if each.cost >= _NARROWER * worst.cost]
        habits.append(min(close, key=lambda each: len(each.choices)))
        explained = set(habits[-1].choices)
        choices = [choice for choice in choices if choice not in explained]
    return sorted(habits, key=lambda habit: -habit.cost)


def _choices(turn: ValuedTurn, move: Move) -> Iterator[JudgedMove]:
    def capped(each: Move) -> float:
        # A move that seems to beat `nash`'s own owes that to rounding, or to a flaw of `nash`'s.
        return min(turn.worth(each), turn.par)

    def rank(each: Move) -> tuple[bool, float]:
        return turn.chance(each) > 0, turn.worth(each)

    same = [each for each in turn.view.legal_moves if each.card is move.card]
    others = [each for each in turn.view.legal_moves if each.card is not move.card]
    best = max(same, key=rank)
    if others:
        other = max(others, key=rank)
        yield JudgedMove(turn, move, other, capped(other) - capped(best))
    if move.card is Card.PRINCE and len(same) > 1:
        other = next(each for each in same if each != move)
        yield JudgedMove(turn, move, other, capped(other) - capped(move))
    elif not turn.chance(move) and capped(best) > capped(move):
        yield JudgedMove(turn, move, best, capped(best) - capped(move))


def _candidates(choices: Sequence[JudgedMove]) -> Iterator[Habit]:
    guesses = [each for each in choices if each.move.guess and each.other.guess]
    for (plays, better), group in _grouped(guesses, _fault_of_guess).items():
        yield Habit(plays, plays, better, group)
    for when, applies in _WHEN.items():
        some = [each for each in choices if applies(each)]
        cards = [each for each in some if each.other.card is not each.move.card]
        for card, group in _grouped(cards, lambda each: each.move.card).items():
            kept, costly = _costly_cards(group, lambda each: each.kept)
            better = "play the other card" if " or " in kept else f"play {kept}"
            plays = f"Plays the {card} while holding {kept}{when}"
            yield Habit(("plays", card), plays, better, costly)
        for card, group in _grouped(cards, lambda each: each.kept).items():
            played, costly = _costly_cards(group, lambda each: each.move.card)
            plays = f"Plays {played} while holding the {card}{when}"
            yield Habit(("keeps", card), plays, f"play the {card}", costly)
        princes = [each for each in some if each.move.card is each.other.card is Card.PRINCE]
        for own, group in _grouped(princes, lambda e: e.move.target == e.turn.view.seat).items():
            kept, costly = _costly_cards(group, lambda each: each.kept)
            aim, other = ("itself", "the opponent") if own else ("the opponent", "itself")
            plays = f"Aims the Prince at {aim} while holding {kept}{when}"
            yield Habit(("aims", own), plays, f"aim it at {other}", costly)


def _fault_of_guess(choice: JudgedMove) -> tuple[str, str]:
    view, guess, other = choice.turn.view, choice.move.guess, choice.other.guess
    assert guess and other
    known, commonest = _opponents_card(choice.turn), "guess the card with the most copies unseen"
    if known is other:
        return "Guesses another card when it has seen the opponent's", "guess the card that it saw"
    if not known and guess not in view.unseen:
        return "Guesses a card of which it can see every copy", commonest
    if view.unseen.get(guess, 0) < view.unseen.get(other, 0):
        return "Guesses a card with fewer copies unseen than another", commonest
    mine = [each for each in view.events if isinstance(each, events.Played)][-2::-2]
    if mine and mine[0].guess is guess:
        return "Repeats a guess that has just missed", "guess another card"
    if guess < other:
        return (
            "Guesses a low card when the opponent's play points to a higher one",
            "guess the higher card, which the opponent would have kept",
        )
    return (
        "Guesses a high card when the opponent's play points to a lower one",
        "guess the card that best explains what the opponent chose to play",
    )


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
    error = math.hypot(*(choice.cost for choice in habit.choices))
    return 100 * habit.cost / rounds >= _LEAST_POINTS and habit.cost > 2 * error


def _total(choices: Iterable[JudgedMove]) -> float:
    return sum([choice.cost for choice in choices])


def _grouped(
    choices: Iterable[JudgedMove], key: Callable[[JudgedMove], K]
) -> dict[K, list[JudgedMove]]:
    groups = defaultdict(list)
    for choice in choices:
        groups[key(choice)].append(choice)
    return groups
