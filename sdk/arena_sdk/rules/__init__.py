"""The rules of Love Letter, in both editions: pure, and on the standard library alone."""

from arena_sdk.rules import events
from arena_sdk.rules.cards import Card, Rules
from arena_sdk.rules.moves import IllegalMove, Move
from arena_sdk.rules.round import Round
from arena_sdk.rules.view import GameResult, Player, RoundResult, View

__all__ = [
    "Card",
    "GameResult",
    "IllegalMove",
    "Move",
    "Player",
    "Round",
    "RoundResult",
    "Rules",
    "View",
    "events",
]
