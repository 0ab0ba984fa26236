"""One position for a habit, as a `make_view` call that an author can paste into a test."""

import contextlib
from collections.abc import Iterable
from typing import Any

from arena.replay.values import ValuedTurn
from arena.standings.documents import Document
from arena.workbench.review.habits import Habit, JudgedMove
from arena_sdk.rules import Card, Move, View
from arena_sdk.testing import make_view

_TRIED = 8
_DOUBT = 0.01  # a view that is made up may have the opponent play as `nash` never would


class Example(Document):
    """Each is Python. The bot is seat 0."""

    view: str
    played: str
    better: str


def example_of(habit: Habit) -> Example | None:
    """A short position in which it is costly.

    `make_view` makes up the guesses and the order of events, which can change what is best. So the
    position that it makes is judged afresh.
    """
    # The very costliest positions are oddities, which say little about the rest.
    enough = 1.5 * habit.cost / len(habit.choices)

    def clearness(choice: JudgedMove) -> float:
        return min(choice.cost, enough) * (1 + choice.turn.view.deck_size) ** 2

    for choice in sorted(habit.choices, key=clearness, reverse=True)[:_TRIED]:
        view = choice.turn.view
        hand, details = _names(view.hand), _details(view)
        played, better = (_from_seat_0(move, view.seat) for move in (choice.move, choice.other))
        with contextlib.suppress(ValueError):
            made = ValuedTurn(make_view(hand, **details), _DOUBT)
            if made.worth(better) - made.worth(played) > max(choice.cost / 2, 0):
                arguments = [repr(hand), *(f"{name}={value!r}" for name, value in details.items())]
                call = f"make_view({', '.join(arguments)})".replace("'", '"')
                return Example(view=call, played=repr(played), better=repr(better))
    return None


def _details(view: View) -> dict[str, Any]:
    me, other = view.players[view.seat], view.players[1 - view.seat]
    details: dict[str, Any] = {"face_up": _names(view.face_up)}
    if me.discards or other.discards:
        details["discards"] = {0: _names(me.discards), 1: _names(other.discards)}
    if other.known_card:
        details["known"] = {1: _names([other.known_card])}
    if other.protected:
        details["protected"] = [1]
    return details


def _names(cards: Iterable[Card]) -> str:
    return " ".join(card.name.lower() for card in cards)


def _from_seat_0(move: Move, seat: int) -> Move:
    return move if move.target is None else move._replace(target=int(move.target != seat))
