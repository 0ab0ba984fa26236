"""The reading of opponents, as an array that a policy takes beside its observation."""

import numpy as np

from arena_sdk.rules import View
from arena_sdk.rules.cards import TALLY
from arena_sdk.training.observations import Observation
from arena_sdk.training.rows import CLUES_A_SEAT, ClueWriter


def encode_clues(view: View) -> Observation:
    """A row for each seat, the viewer's first: the odds of its card, and the clues to it.

    >>> encode_clues(make_view("guard baron", known={1: "king"}))[1, Card.KING].item()
    1.0
    """
    players = view.rules.players
    clues = np.zeros((players, CLUES_A_SEAT), np.float32)
    writer = ClueWriter(players)
    writer.values = clues.reshape(-1).data
    unseen = sum([TALLY[card] * copies for card, copies in view.unseen.items()])
    out = sum([1 << player.seat for player in view.players if player.out])
    writer.write(0, view.seat, view.hand, unseen, out, list(view.events))
    return clues
