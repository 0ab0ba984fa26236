"""The engine's interface for code in this repository, beyond the public `arena_sdk.rules`.

The arena uses no other name in this package. Unlike the public names, these may change
from one release to the next.

- A referee takes decks and seats from a `Dealer`, plays a `Game` by the index of each move, and
  sends a seat its `compact_view` and its own side of the `history`.
- A solver starts from `deal` or `Round.sample`, walks the tree with `Round.copy` and `apply`, and
  may look at what is `undrawn`.
- A trainer steps a `Game`, and shows a policy `Round.view` and nothing else.
"""

from arena_sdk.rules.cards import tallied
from arena_sdk.rules.deals import Dealer, seed_hash
from arena_sdk.rules.facts import Fact
from arena_sdk.rules.game import FORFEIT, Game
from arena_sdk.rules.memo import memo
from arena_sdk.rules.moves import why_illegal
from arena_sdk.rules.round import deal
from arena_sdk.rules.state import (
    CompactPlayer,
    apply,
    compact_view,
    history,
    tokens_won,
    undrawn,
)

__all__ = [
    "FORFEIT",
    "CompactPlayer",
    "Dealer",
    "Fact",
    "Game",
    "apply",
    "compact_view",
    "deal",
    "history",
    "memo",
    "seed_hash",
    "tallied",
    "tokens_won",
    "undrawn",
    "why_illegal",
]
