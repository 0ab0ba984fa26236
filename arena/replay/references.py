"""The built-in that judges moves at a table: `nash` where it plays, and otherwise `master`."""

from collections.abc import Sequence
from typing import Protocol

from arena.builtins.bots import MASTER, NASH, can_play
from arena_sdk.rules import Card, Move, Rules, View


class JudgedTurn(Protocol):
    """A turn as the reference sees it, from the mover's view alone. A round won is worth 1."""

    view: View
    par: float
    """What the reference makes of this turn."""

    @property
    def best(self) -> Move: ...

    def worth(self, move: Move) -> float: ...

    def would_play(self, move: Move) -> bool: ...


def reference_at(rules: Rules) -> str:
    return NASH if can_play(NASH, rules) else MASTER


def judged(views: Sequence[View], doubt: float = 0) -> Sequence[JudgedTurn]:
    """The views are of turns under the same rules. `doubt` is as in `ValuedTurn`.

    `master` needs none, since it learned to read players of many kinds.
    """
    # Each reference is slow to load.
    if views and reference_at(views[0].rules) == NASH:
        from arena.replay.values import ValuedTurn

        return [ValuedTurn(view, doubt) for view in views]
    from arena.builtins.master import appraised

    return appraised(views)


def card_kept(view: View, move: Move) -> Card:
    return move.keep or view.hand[move.card is view.hand[0]]
