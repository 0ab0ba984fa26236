"""How alike bots are, from their moves in the same positions. It is pure.

Sensible bots agree on most moves, and so do bots that grew from the same public code. So a move
weighs less the more bots make it, and the public bots count too, so that a field of two will do.
Two bots are alike in either of two ways:

- They are close, and share most of the rare moves by which they depart from each lesson.
- They are all but the same, and are more than a starter.

Two bots that depart from one public bot in different places took only its code, and are not alike.

Every bot is asked each position twice. One that does not repeat its own moves cannot agree with
its copy either, so two bots' agreement is measured against their agreement with themselves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

NO_MOVE = -1

# Shares of agreement. `benchmarks.similar` shows how they part copies from other pairs.
_CLOSE, _ALL_BUT_THE_SAME, _UNCHANGED = 0.92, 0.97, 0.99
_MOST_RARE_MOVES = 0.7
# Shares of the positions, in which a move counts for its rarity.
_A_FEW, _SEVERAL = 0.01, 0.025
# A share of the positions. The one or two mends that any author makes to a starter come to less.
_MORE_THAN_A_STARTER = 0.055
_A_CROWD = 5

Moves = NDArray[np.int16]
"""By bot, by asking (first or second) and by position: an index into the legal moves."""
Table = NDArray[np.float64]


class Role(Enum):
    """What authors do with a public bot."""

    STARTER = auto()
    """They are handed it, and may send it back as it is."""
    LESSON = auto()
    """They are told to type it in. Where a crowd has done so, it counts as a starter."""
    EXAMPLE = auto()
    """They may read it."""


@dataclass(frozen=True)
class Likeness:
    """The tables are by bot and bot.

    `near` is the public bot that each bot is close to, or -1. An `unchanged` bot is that starter.
    """

    agreement: Table
    rare_agreement: Table
    alike: NDArray[np.bool_]
    near: NDArray[np.intp]
    unchanged: NDArray[np.bool_]


def likeness(field: Moves, public: Moves, roles: Sequence[Role]) -> Likeness:
    """`roles` follow the `public` bots, of which one at least is a starter."""
    bots, positions = len(field), field.shape[2]
    first, second, position = _marks(np.concatenate([field, public]))
    made, repeated = (first + second) / 2, (first * second)[:bots]
    answered = (field != NO_MOVE).all(axis=1).astype(float)

    def shared(weights: Table) -> Table:
        table = (first[:bots] * weights) @ second[:bots].T
        return (table + table.T) / 2

    def own(weights: Table) -> Table:
        """What the first of two bots repeats, in the positions that the second answered."""
        return np.asarray((repeated * weights) @ answered[:, position].T)

    def evidence(weights: Table) -> Table:
        """Only the moves that both repeat, since two dice also agree now and then."""
        return np.asarray((repeated * weights) @ repeated.T / positions)

    def overlap(weights: Table) -> Table:
        each = own(weights)
        return _share(2 * shared(weights), each + each.T)

    as_public = _share(made[:bots] @ made[bots:].T, answered.sum(axis=1, keepdims=True))
    nearest, how_near = as_public.argmax(axis=1), as_public.max(axis=1)
    near = np.where(how_near >= _CLOSE, nearest, -1)
    roles = [
        Role.STARTER if role is Role.LESSON and (near == number).sum() >= _A_CROWD else role
        for number, role in enumerate(roles)
    ]
    unchanged = (how_near >= _UNCHANGED) & np.array([roles[n] is Role.STARTER for n in nearest])

    evenly = np.ones(len(position))
    agreement = _share(shared(evenly), answered @ answered.T)
    close, same = overlap(evenly) >= _CLOSE, agreement >= _ALL_BUT_THE_SAME
    # Bots that are close share one vote, or a ring of copies would make its own moves common.
    votes = np.concatenate([1 / close.sum(axis=1).clip(1), np.ones(len(public))])
    rarity = (1 - (votes @ made - 1).clip(0) / (votes.sum() - 1)) ** 2
    rare_agreement, parted = np.ones((bots, bots)), np.zeros((bots, bots), bool)
    for role, its_moves in zip(roles, made[bots:], strict=True):
        departures = rarity * (its_moves == 0)
        lesser = np.minimum(each := own(departures), each.T)
        parted |= (lesser >= _A_FEW * positions) & (shared(departures) < lesser / 2)
        if role is Role.STARTER:
            same &= evidence(evenly * (its_moves == 0)) >= _MORE_THAN_A_STARTER
        if role is not Role.EXAMPLE:
            close &= evidence(departures) >= _SEVERAL
            rare_agreement = np.minimum(rare_agreement, overlap(departures))
    alike = (same | close & (rare_agreement >= _MOST_RARE_MOVES)) & ~parted
    return Likeness(agreement, rare_agreement, alike, near, unchanged)


def _marks(moves: Moves) -> tuple[Table, Table, NDArray[np.intp]]:
    """A column for each move that anybody made, and the position that it was made in.

    For each asking, a bot has 1 under its moves. It has none where it missed either asking.
    """
    answered = (moves != NO_MOVE).all(axis=1, keepdims=True)
    keys = np.arange(moves.shape[2]) * 256 + moves.clip(0)
    made, columns = np.unique(keys, return_inverse=True)
    marks = np.zeros((len(moves), 2, len(made)))
    np.put_along_axis(marks, columns.reshape(moves.shape), answered, axis=2)
    return marks[:, 0], marks[:, 1], made // 256


def _share(part: Table, whole: Table) -> Table:
    return (part / np.maximum(whole, 1e-9)).clip(0, 1)
