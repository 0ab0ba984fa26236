"""Write a bot for Love Letter Arena: extend `Bot`, and choose a `Move` for each `View`."""

from arena_sdk import _core  # noqa: F401 (it must come before the modules that it replaces)
from arena_sdk._runtime.client import run
from arena_sdk._version import __version__
from arena_sdk.bot import Bot
from arena_sdk.rules import Card, GameResult, Move, Player, RoundResult, View

__all__ = [
    "Bot",
    "Card",
    "GameResult",
    "Move",
    "Player",
    "RoundResult",
    "View",
    "__version__",
    "run",
]
