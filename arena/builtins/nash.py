"""`nash`'s strategy, for judging moves. Importing this module unpacks its tables, which is slow."""

from example_bots.nash.bot import (
    CARDS,
    COMPARE,
    DISCARD_MINE,
    DISCARD_THEIRS,
    HIDE,
    LOOK,
    NO_GUESS,
    PLAYED,
    RANK,
    RESIGN,
    STRATEGY,
    SWAP,
    Position,
    kept_by,
)

__all__ = [
    "CARDS",
    "COMPARE",
    "DISCARD_MINE",
    "DISCARD_THEIRS",
    "HIDE",
    "LOOK",
    "NO_GUESS",
    "PLAYED",
    "RANK",
    "RESIGN",
    "STRATEGY",
    "SWAP",
    "Position",
    "kept_by",
]
