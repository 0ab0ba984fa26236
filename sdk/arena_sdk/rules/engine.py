"""The engine's interface for code in this repository, beyond the public `arena_sdk.rules`.

The arena uses no other name in this package. Unlike the public names, these may change
from one release to the next.

- A referee takes decks and seats from a `Dealer`, plays a `Game` by the index of each move, and
  sends a seat its `compact_view` and `compact_events`, which `codes` explains.
- A solver starts from `deal` or `Round.sample`, walks the tree with `Round.copy` and `apply`, and
  may look at what is `undrawn`.
- A trainer steps a `Game`, and shows a policy `Round.view` and nothing else.
"""

from arena_sdk.rules import codes
from arena_sdk.rules.cards import tallied
from arena_sdk.rules.deals import Dealer, seed_hash
from arena_sdk.rules.game import FORFEIT, Game
from arena_sdk.rules.memo import memo
from arena_sdk.rules.moves import why_illegal
from arena_sdk.rules.round import deal
from arena_sdk.rules.sight import (
    choice,
    compact_events,
    compact_view,
    events_seen,
    history,
    round_result,
    tokens_won,
    undrawn,
)
from arena_sdk.rules.state import apply

__all__ = [
    "FORFEIT",
    "Dealer",
    "Game",
    "apply",
    "choice",
    "codes",
    "compact_events",
    "compact_view",
    "deal",
    "events_seen",
    "history",
    "memo",
    "round_result",
    "seed_hash",
    "tallied",
    "tokens_won",
    "undrawn",
    "why_illegal",
]
