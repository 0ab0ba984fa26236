"""`master`'s scores, for judging moves. Importing this module loads numpy and the weights."""

import os
from collections.abc import Mapping, Sequence

# numpy reads this as it loads. Its threads would only spin on the cores that bots are playing on.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from arena_sdk.rules import Move, View
from arena_sdk.training import action_mask, encode, encode_clues
from arena_sdk.training.actions import legal_actions
from example_bots.master.bot import Situation, networks_for

# The best of several estimates is usually too high, by about this much, and `master` varies its
# play within this. `benchmarks/review.py` sets the costs that are left against real ones.
_FLATTERY = 0.01


class AppraisedTurn:
    """A move's worth is its chance of winning the game, in units of what this round adds to that.

    So a difference of 0.01 is as good as one round in a hundred, whatever the score.
    """

    def __init__(self, view: View, worths: Mapping[Move, float]) -> None:
        self.view, self._worths = view, worths
        self.best = max(worths, key=worths.__getitem__)
        self.par = worths[self.best] - _FLATTERY

    def worth(self, move: Move) -> float:
        return self._worths[move]

    def would_play(self, move: Move) -> bool:
        return self._worths[move] >= self.par


def appraised(views: Sequence[View]) -> list[AppraisedTurn]:
    """The views are of turns under the same rules. Many cost little more than one."""
    if not views:
        return []
    rules = views[0].rules
    observations, clues = (np.array([*map(each, views)], float) for each in (encode, encode_clues))
    situation = Situation(rules, observations, clues)
    values = networks_for(rules).judge(situation, np.array([*map(action_mask, views)]) > 0).values
    # As in `master`'s own play, a chance of winning lies between 0 and 1.
    floor, stake = situation.floor[:, None], situation.stake[:, None]
    rows = values.clip(-floor / stake, (1 - floor) / stake).round(7).tolist()
    turns = []
    for view, row in zip(views, rows, strict=True):
        worths = [row[each] for each in legal_actions(view.legal_moves, view.seat, rules.players)]
        turns.append(AppraisedTurn(view, dict(zip(view.legal_moves, worths, strict=True))))
    return turns
