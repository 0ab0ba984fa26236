"""A bot's share of rounds against the reference. Against `nash`, the luck is taken out.

A round's result is the value of its start, plus every change of value after that. The changes that
come of the cards and of `nash`'s choices have known means, so each is replaced by its mean, as in
AIVAT (Burch and others, 2018). That leaves what the bot's own moves gave away. Poor values would
widen the interval, but could not bias it.

`master`'s scores give no such means. Their errors would bias the share, so its rounds are counted.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

from arena.builtins.bots import NASH
from arena.model.transcript import Replay
from arena.replay.references import JudgedTurn, judged, reference_at
from arena.workbench.review.figures import turn_order
from arena_sdk.rules import Move, Round, View


@dataclass(frozen=True)
class PlayedRound:
    """`counted` is the bot's share as it fell, and `fair` the same with what luck can go."""

    deal: int
    place: int
    """In the turn order, from 0."""
    counted: float
    fair: float
    moves: Sequence[tuple[JudgedTurn, Move]]


def played_rounds(replay: Replay, seat: int, deal: int) -> Iterator[PlayedRound]:
    """The rounds of the bot in `seat`. The reference had the other seats, and did not forfeit."""
    game, against_nash = replay.game, reference_at(replay.game.rules) == NASH
    changes: defaultdict[int, float] = defaultdict(float)
    views: list[View] = []
    made: list[tuple[int, Move | None]] = []
    for move in replay:
        current, number = game.round, len(game.ended)
        if against_nash:
            changes[number] += _drift(current) * (1 if current.turn == seat else -1)
        if current.turn == seat:
            views.append(current.view(seat))
            made.append((number, move))
    moves: defaultdict[int, list[tuple[JudgedTurn, Move]]] = defaultdict(list)
    for turn, (number, move) in zip(judged(views), made, strict=True):
        changes[number] += (turn.worth(move) if move else 0) - turn.par
        moves[number] += [(turn, move)] if move else []
    for number, ended in enumerate(game.ended):
        if seat in (order := turn_order(ended)):
            counted = (seat in ended.winners) / len(ended.winners)
            # Whatever starting is worth, the two seats' starts average a half.
            fair = 0.5 + changes[number] if against_nash else counted
            yield PlayedRound(deal, order.index(seat), counted, fair, moves[number])


def _drift(current: Round) -> float:
    # These are slow to load.
    from arena.builtins.nash import STRATEGY
    from arena.replay.values import drift

    view = current.view(current.turn)
    *_, (position, place) = STRATEGY.follow(view)
    return drift(position, place, view.hand[0], current.hands[1 - view.seat][0])


def estimate(rounds: Sequence[PlayedRound], shares: Sequence[float]) -> tuple[float, float]:
    """The mean of the rounds' `shares` over the places in turn order, and its 95% margin."""
    means, errors = [], defaultdict[int, float](float)
    # A round's winner starts the next, so each place is given the same weight.
    places = sorted({each.place for each in rounds})
    for place in places:
        part = [(r.deal, s) for r, s in zip(rounds, shares, strict=True) if r.place == place]
        means.append(fmean(share for _, share in part))
        # The games of a deal have the same cards, so only deals are independent.
        for deal, share in part:
            errors[deal] += (share - means[-1]) / len(part) / len(places)
    freedom, z = len(errors) - 1, NormalDist().inv_cdf(0.975)
    student = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return fmean(means), student * math.hypot(*errors.values()) * math.sqrt(len(errors) / freedom)
