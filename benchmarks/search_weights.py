"""Fits the search bot's `WEIGHTS`: python -m benchmarks.search_weights

It plays classic rounds by the bot's present estimates, with some noise so that second-best moves
are seen too, and regresses who won on how things stood after each of its moves.
"""

import math
import random
from operator import mul

from arena_sdk.bot import seated
from arena_sdk.opponents import read_opponents
from arena_sdk.rules import Round, Rules
from example_bots import search_bot
from example_bots.cautious_bot import Cautious
from example_bots.counting_bot import Counting
from example_bots.greedy_bot import Greedy

ROUNDS = {2: 15_000, 3: 2_000, 4: 15_000}
OPPONENTS = Cautious, Counting, Cautious, Greedy
NOISE = 0.04
SHRINKAGE = 2


def outlooks(rules, opponent, rng):
    """Seat 0's outlook after each of its moves in one round, and whether it won."""
    current = Round(rules, rng.sample(rules.deck, len(rules.deck)), rng.randrange(rules.players))
    seen = []
    while not current.over and current.hands[0]:
        view = current.view(current.turn)
        if view.seat:
            current.play(opponent.play(view))
            continue
        reading = read_opponents(view)
        worth = search_bot.estimates(view, reading)
        move = max(worth, key=lambda move: worth[move] + rng.gauss(0, NOISE))
        current.play(move)
        if not current.over:
            possible = search_bot.outcomes(move, view, reading)
            seen += [then for p, then in possible if p and came_true(then, current.hands)][:1]
    return seen, 0 in current.winners


def came_true(outlook, hands):
    held = {seat: hand[0] for seat, hand in enumerate(hands) if hand}
    return (
        held.pop(0, None) is outlook.card
        and held.keys() == outlook.rivals.keys()
        and all(card in outlook.rivals[seat] for seat, card in held.items())
    )


def regress(rows, wins):
    """Logistic regression, by Newton's method."""
    columns = list(zip(*rows, strict=True))
    weights = [0.0] * len(columns)
    for _ in range(5):
        chances = [1 / (1 + math.exp(-dot(row, weights))) for row in rows]
        errors = [won - p for won, p in zip(wins, chances, strict=True)]
        spreads = [p * (1 - p) for p in chances]
        slope = [dot(c, errors) - SHRINKAGE * w for c, w in zip(columns, weights, strict=True)]
        scaled = [list(map(mul, column, spreads)) for column in columns]
        curve = [[dot(one, other) for other in columns] for one in scaled]
        step = [0.0] * len(columns)
        for _ in range(5000):
            for i, line in enumerate(curve):
                rest = slope[i] - dot(line, step) - SHRINKAGE * step[i]
                step[i] += rest / (line[i] + SHRINKAGE)
        weights = [w + s for w, s in zip(weights, step, strict=True)]
    return weights


def dot(one, other):
    return sum(map(mul, one, other))


if __name__ == "__main__":
    rng = random.Random("weights")
    opponents = [seated(each, seed) for seed, each in enumerate(OPPONENTS)]
    duels, crowds = ([], []), ([], [])
    for players, rounds in ROUNDS.items():
        for _ in range(rounds):
            seen, won = outlooks(Rules(players), rng.choice(opponents), rng)
            for outlook in seen:
                rows, wins = crowds if len(outlook.rivals) > 1 else duels
                features = outlook.features()
                rows.append([features.get(name, 0) for name in search_bot.WEIGHTS])
                wins.append(won)
    for name, *pair in zip(search_bot.WEIGHTS, regress(*duels), regress(*crowds), strict=True):
        print(f'    "{name}": ({pair[0]:.2f}, {pair[1]:.2f}),')
