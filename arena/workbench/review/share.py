"""A bot's share of rounds against `nash`, with the luck taken out.

A round's result is the value of its start, plus every change of value after that. The changes that
come of the cards and of `nash`'s choices have known means, so each is replaced by its mean, as in
AIVAT (Burch and others, 2018). That leaves what the bot's own moves gave away. Poor values would
widen the interval, but could not bias it.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

from arena.builtins.nash import STRATEGY
from arena.model.transcript import Replay
from arena.replay.values import ValuedTurn, drift
from arena_sdk.rules import Move


@dataclass(frozen=True)
class PlayedRound:
    """`counted` is the bot's share as it fell, and `fair` the same without the luck."""

    deal: int
    started: bool
    counted: float
    fair: float
    moves: Sequence[tuple[ValuedTurn, Move]]


def played_rounds(replay: Replay, seat: int, deal: int) -> Iterator[PlayedRound]:
    """The rounds of the bot in `seat`, whose opponent was `nash` and did not forfeit."""
    game = replay.game
    starters: list[int] = []
    changes: defaultdict[int, float] = defaultdict(float)
    moves: defaultdict[int, list[tuple[ValuedTurn, Move]]] = defaultdict(list)
    for move in replay:
        current, number = game.round, len(game.ended)
        view, theirs = current.view(current.turn), current.hands[1 - current.turn][0]
        if number == len(starters):
            starters.append(view.seat)
        *_, (position, place) = STRATEGY.follow(view)
        change = drift(position, place, view.hand[0], theirs)
        changes[number] += change if view.seat == seat else -change
        if view.seat == seat:
            turn = ValuedTurn(view)
            changes[number] += (turn.worth(move) if move else 0) - turn.par
            moves[number] += [(turn, move)] if move else []
    for number, ended in enumerate(game.ended):
        counted = (seat in ended.winners) / len(ended.winners)
        # Whatever starting is worth, the two seats' starts average a half.
        fair = 0.5 + changes[number]
        yield PlayedRound(deal, starters[number] == seat, counted, fair, moves[number])


def estimate(rounds: Sequence[PlayedRound], shares: Sequence[float]) -> tuple[float, float]:
    """The mean of the rounds' `shares` if each seat started half, and its 95% margin."""
    means, errors = [], defaultdict[int, float](float)
    for started in True, False:
        part = [(r.deal, s) for r, s in zip(rounds, shares, strict=True) if r.started is started]
        means.append(fmean(share for _, share in part))
        # The two games of a deal have the same cards, so only deals are independent.
        for deal, share in part:
            errors[deal] += (share - means[-1]) / len(part) / 2
    freedom, z = len(errors) - 1, NormalDist().inv_cdf(0.975)
    student = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return fmean(means), student * math.hypot(*errors.values()) * math.sqrt(len(errors) / freedom)
