"""The rare positions that bots tend to get wrong, and how often a bot moved in each."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from arena_sdk.rules import Card, View


def _may_play(view: View, card: Card) -> bool:
    return any(move.card is card and move.keep is None for move in view.legal_moves)


def _all_protected(view: View) -> bool:
    return all(each.out or each.protected for each in view.players if each.seat != view.seat)


RARE: dict[str, Callable[[View], bool]] = {
    "a forced Countess": lambda view: (
        _may_play(view, Card.COUNTESS) and (Card.KING in view.hand or Card.PRINCE in view.hand)
    ),
    "a Guard with every opponent protected": lambda view: (
        _may_play(view, Card.GUARD) and _all_protected(view)
    ),
    "a Prince with every opponent protected": lambda view: (
        _may_play(view, Card.PRINCE) and _all_protected(view)
    ),
    "a Prince on an empty pile": lambda view: _may_play(view, Card.PRINCE) and not view.deck_size,
    "a Prince beside the Princess": lambda view: (
        _may_play(view, Card.PRINCE) and Card.PRINCESS in view.hand
    ),
    "an opponent who is out": lambda view: any(each.out for each in view.players),
    "a Chancellor's second decision": lambda view: view.legal_moves[0].keep is not None,
    "a Chancellor on a short pile": lambda view: (
        _may_play(view, Card.CHANCELLOR) and view.deck_size < 2
    ),
}


def count_rare(views: Iterable[View]) -> dict[str, int]:
    counts = dict.fromkeys(RARE, 0)
    for view in views:
        for name, holds in RARE.items():
            counts[name] += holds(view)
    return counts
