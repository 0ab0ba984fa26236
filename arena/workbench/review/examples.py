"""One position for a habit, as a `make_view` call that an author can paste into a test."""

import contextlib
from collections.abc import Iterable
from typing import Any

from arena.replay.references import judged
from arena.standings.documents import Document
from arena.workbench.review.choices import JudgedMove, choices_in
from arena.workbench.review.habits import Habit
from arena_sdk.rules import Card, Move, View
from arena_sdk.testing import make_view

_TRIED = 20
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
        view = choice.turn.view
        # A bot may break a tie between targets by their numbers, which only seat 0's view keeps.
        faithful = view.seat == 0 or view.rules.players == 2
        return min(choice.cost, enough) * (1 + view.deck_size) ** 2 * (1 if faithful else 0.1)

    for choice in sorted(habit.choices, key=clearness, reverse=True)[:_TRIED]:
        view = choice.turn.view
        hand, details = _names(view.hand), _details(view)
        played, better = (_from_seat_0(move, view) for move in (choice.move, choice.other))
        with contextlib.suppress(ValueError):
            (made,) = judged([make_view(hand, **details)], _DOUBT)
            costly = made.worth(better) - made.worth(played) > max(choice.cost / 2, 0)
            if costly and choice.advice in [
                None,
                *(each.advice for each in choices_in(made, played)),
            ]:
                arguments = [repr(hand), *(f"{name}={value!r}" for name, value in details.items())]
                call = f"make_view({', '.join(arguments)})".replace("'", '"')
                return Example(view=call, played=repr(played), better=repr(better))
    return None


def _details(view: View) -> dict[str, Any]:
    rules, seats = (
        view.rules,
        dict(enumerate(view.players[view.seat :] + view.players[: view.seat])),
    )
    discards = {seat: _names(player.discards) for seat, player in seats.items()}
    tokens = [player.tokens for player in seats.values()]
    details = {
        "players": rules.players > 2 and rules.players,
        "edition": rules.edition != "classic" and rules.edition,
        "face_up": _names(view.face_up),
        "discards": any(discards.values()) and discards,
        "known": {
            seat: _names([each.known_card]) for seat, each in seats.items() if each.known_card
        },
        "protected": [seat for seat, player in seats.items() if player.protected],
        "out": [seat for seat, player in seats.items() if player.out],
        "tokens": any(tokens) and tokens,
    }
    return {name: value for name, value in details.items() if value}


def _names(cards: Iterable[Card]) -> str:
    return " ".join(card.name.lower() for card in cards)


def _from_seat_0(move: Move, view: View) -> Move:
    if move.target is None:
        return move
    return move._replace(target=(move.target - view.seat) % view.rules.players)
