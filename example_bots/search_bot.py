"""Reads its opponents, estimates each move, and searches sampled rounds when the end is near."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import accumulate
from typing import NamedTuple, Self

from arena_sdk import Bot, Card, Move, View, run
from arena_sdk.opponents import URGES, Odds, Reading, read_opponents
from arena_sdk.rules import Round

# 1. Read the table: the SDK's `read_opponents` gives the odds of each rival's card.


def normalised(weights: Mapping[Card, float]) -> Odds:
    total = sum(weights.values())
    return {card: weight / total for card, weight in weights.items() if weight}


def below(limit: int, odds: Odds) -> float:
    return sum([p for card, p in odds.items() if card < limit])


# 2. Estimate a move: average our chance of winning the round over all that may come of it.

# What each feature adds to the log-odds of winning: against one rival, and against more.
# Fitted by benchmarks/search_weights.py.
WEIGHTS = {
    "start": (-1.19, -0.61),
    "rivals": (0.00, -1.32),
    "late": (-0.48, -1.61),
    "ahead, late": (1.12, 3.04),
    "ahead, with no turn left": (1.57, 1.88),
    "may be outdrawn, late": (-0.90, -0.42),
    "protected": (0.50, 0.64),
    "open to a Guard": (-1.45, -1.19),
    "open to a Baron": (-1.25, -0.71),
    "open to a Prince": (-0.69, -0.93),
    "a turn left": (1.41, 1.01),
    "holding a Guard": (0.19, 0.26),
    "holding the Princess": (0.15, 0.54),
    "a good guess to come": (0.88, 0.31),
    "a good Baron to come": (0.12, 0.87),
}
ONLY_SPY = 1.7  # a winner who alone has played a Spy takes two tokens, unless another follows


class Outlook(NamedTuple):
    """How things stand once our move is done, if we are still in."""

    card: Card
    rivals: dict[int, Odds]
    fresh: Odds
    pile: int
    exposed: bool
    protected: bool = False

    def knowing(self, seat: int, odds: Odds) -> Self:
        return self._replace(rivals={**self.rivals, seat: odds})

    def without(self, seat: int) -> Self:
        return self._replace(rivals={s: odds for s, odds in self.rivals.items() if s != seat})

    def ahead(self) -> float:
        """Our chance in a showdown now."""
        return math.prod([below(self.card + 1, odds) for odds in self.rivals.values()])

    def threat(self, card: Card) -> float:
        """Roughly the chance that a rival could play `card` on us."""
        held = sum([odds.get(card, 0) for odds in self.rivals.values()]) / len(self.rivals)
        return 0 if self.protected else held + self.fresh.get(card, 0)

    def features(self) -> dict[str, float]:
        card, rivals, ahead = self.card, self.rivals.values(), self.ahead()
        outdrawn = 1 - below(card + 1, self.fresh)
        features = {
            "start": 1,
            "rivals": math.log(len(rivals)),
            "late": 1 / self.pile,
            "ahead, late": ahead / self.pile,
            "may be outdrawn, late": outdrawn / self.pile,
            "protected": self.protected,
            "open to a Guard": self.exposed and card is not Card.GUARD and self.threat(Card.GUARD),
            "open to a Baron": self.threat(Card.BARON) * (outdrawn - 0.5),
            "open to a Prince": card is Card.PRINCESS and self.threat(Card.PRINCE),
        }
        if self.pile <= len(rivals):
            return features | {"ahead, with no turn left": ahead}
        guard = card is Card.GUARD or self.fresh.get(Card.GUARD, 0)
        baron = self.fresh.get(Card.BARON, 0)
        return features | {
            "a turn left": 1,
            "holding a Guard": card is Card.GUARD,
            "holding the Princess": card is Card.PRINCESS,
            "a good guess to come": guard * max([o.get(best_guess(o), 0) for o in rivals]),
            "a good Baron to come": baron * max([below(card, odds) for odds in rivals]),
        }

    def chance(self) -> float:
        if not self.rivals or not self.pile:
            return self.ahead()
        crowd = len(self.rivals) > 1
        score = sum([WEIGHTS[name][crowd] * value for name, value in self.features().items()])
        return 1 / (1 + math.exp(-score))


def best_guess(odds: Odds) -> Card:
    guesses = [(p, card) for card, p in odds.items() if card is not Card.GUARD]
    return max(guesses, default=(0, Card.PRINCESS))[1]


def outcomes(move: Move, view: View, reading: Reading) -> Iterator[tuple[float, Outlook]]:
    """What may come of a move, and how likely it is. The chance left over is that we are out."""
    rivals, fresh, shown = reading
    kept = move.keep or (view.hand[1] if move.card is view.hand[0] else view.hand[0])
    exposed = kept is shown and move.card not in (shown, Card.CHANCELLOR)
    now = Outlook(kept, rivals, fresh, view.deck_size + len(move.bottom), exposed)
    redrawn = now._replace(pile=max(now.pile - 1, 0))
    match move.card, move.target:
        case Card.PRINCESS, _:
            return
        case Card.CHANCELLOR, _ if now.pile and not move.keep:
            yield from ((p, now._replace(card=max(kept, new))) for new, p in fresh.items())
        case _, None:
            yield 1, now._replace(protected=move.card is Card.HANDMAID)
        case Card.PRINCE, view.seat:
            if kept is not Card.PRINCESS:
                for new, p in fresh.items():
                    yield p, redrawn._replace(card=new, exposed=False)
        case Card.PRINCE, int(seat):
            hit = rivals[seat].get(Card.PRINCESS, 0)
            yield hit, now.without(seat)
            yield 1 - hit, redrawn.knowing(seat, fresh)
        case Card.GUARD, int(seat):
            others = {card: p for card, p in rivals[seat].items() if card is not move.guess}
            miss = sum(others.values())
            yield 1 - miss, now.without(seat)
            yield miss, now.knowing(seat, normalised(others))
        case Card.PRIEST, int(seat):
            yield from ((p, now.knowing(seat, {card: 1})) for card, p in rivals[seat].items())
        case Card.BARON, int(seat):
            yield below(kept, rivals[seat]), now.without(seat)
            yield rivals[seat].get(kept, 0), now.knowing(seat, {kept: 1})._replace(exposed=True)
        case Card.KING, int(seat):
            given = now.knowing(seat, {kept: 1})._replace(exposed=True)
            yield from ((p, given._replace(card=card)) for card, p in rivals[seat].items())


def estimates(view: View, reading: Reading) -> dict[Move, float]:
    """The tokens that we expect from each move. Of a Guard's guesses, only the best is tried."""
    sensible = {(seat, best_guess(odds)) for seat, odds in reading.rivals.items()}
    spies = {p.seat for p in view.players if Card.SPY in p.discards and not p.out}
    worth = {}
    for move in view.legal_moves:
        if not move.guess or (move.target, move.guess) in sensible:
            only_spy = spies <= {view.seat} and (spies or move.card is Card.SPY)
            chance = sum(p * then.chance() for p, then in outcomes(move, view, reading) if p)
            # Rounded, so that a tie does not hang on how one machine adds up floats.
            worth[move] = round(chance * (ONLY_SPY if only_spy else 1), 9)
    return worth


# 3. Search: in a duel's last turns, try the close calls in rounds that could lie behind our view.

HORIZON = 3  # cards in the pile
SAMPLES = 64
CLOSE = 0.08  # a move estimated this near to the best is a candidate
CANDIDATES = 3
TRUST = 0.5  # the estimate's share of a candidate's final score


class Search(Bot):
    def play(self, view: View) -> Move:
        reading = read_opponents(view)
        worth = estimates(view, reading)
        best, *rest = sorted(worth, key=worth.__getitem__, reverse=True)[:CANDIDATES]
        close = [best, *(move for move in rest if worth[move] > worth[best] - CLOSE)]
        # Against several rivals, luck drowns what so few samples can tell.
        if len(close) == 1 or len(reading.rivals) > 1 or not 0 < view.deck_size <= HORIZON:
            return best
        found = self.search(view, reading, close)
        return max(close, key=lambda move: TRUST * worth[move] + (1 - TRUST) * found[move])

    def search(self, view: View, reading: Reading, moves: list[Move]) -> dict[Move, float]:
        """Each move's mean result over the same samples, with the same luck after it."""
        samples = [Round.sample(view, self.rng) for _ in range(SAMPLES)]
        # Our next turn is judged from our view of it, so that we never plan on seeing through
        # a card. Many samples lead to the same view.
        judge = cache(lambda later: max(estimates(later, read_opponents(later)).values()))
        found = dict.fromkeys(moves, 0.0)
        for sample, weight in zip(samples, weights(samples, reading), strict=True):
            luck = self.rng.random()
            for move in moves:
                found[move] += weight * play_on(sample.copy(), move, luck, judge)
        return {move: round(result, 9) for move, result in found.items()}


def weights(samples: list[Round], reading: Reading) -> list[float]:
    """Shares that give the rival's card the odds that we have read, not those of blind chance."""
    ((seat, odds),) = reading.rivals.items()
    cards = [sample.hands[seat][0] for sample in samples]
    drawn = Counter(cards)
    total = sum(odds[card] for card in drawn)
    return [odds[card] / total / drawn[card] for card in cards]


def play_on(sample: Round, move: Move, luck: float, judge: Callable[[View], float]) -> float:
    """The tokens that `move` brings, playing on until the round ends or our turn comes again."""
    seat = sample.turn
    sample.play(move)
    while not sample.over and sample.turn != seat and sample.hands[seat]:
        sample.play(reply(sample.view(sample.turn), luck))
    if sample.over or not sample.hands[seat]:
        return (seat in sample.winners) + (sample.spy_bonus == seat)
    return judge(sample.view(seat))


def reply(view: View, luck: float) -> Move:
    """A plausible move for an opponent, picked by a number below 1."""
    ways = Counter(move.card for move in view.legal_moves)

    def appeal(move: Move) -> float:
        urge = URGES[move.card] / ways[move.card]
        if move.target is not None and move.guess:
            known = view.players[move.target].known_card
            urge *= 20 if move.guess is known else 0.3 + view.unseen.get(move.guess, 0)
        return urge * (2 if move.card is min(view.hand) else 1)

    totals = list(accumulate(map(appeal, view.legal_moves)))
    return view.legal_moves[bisect(totals, luck * totals[-1], hi=len(totals) - 1)]


if __name__ == "__main__":
    run(Search)
