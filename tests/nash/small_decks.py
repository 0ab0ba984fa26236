"""A best response by brute force, on the real engine, for decks small enough to list every deal."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import permutations

from arena_sdk.rules import Rules
from arena_sdk.rules.engine import deal
from example_bots.nash.bot import CARDS, DECK, Strategy


def best_response(solver, copies):
    """The most that can be won from the policy of `solver`, which it rounds as it would to save."""
    weights = solver.weights()
    solver.adopt(weights)
    strategy = Strategy(solver.strategy(weights))
    cards = [card for card, count in zip(CARDS, copies, strict=True) for _ in range(count)]
    left_out = tuple((Counter(DECK) - Counter(cards)).elements())

    def most(weighted):
        """For seat 0, which cannot tell these rounds apart until they show it something new."""
        total, turns = 0, defaultdict(list)
        while weighted:
            weight, current = weighted.pop()
            if current.over:
                total += weight * (0 in current.winners) / len(current.winners)
            elif current.turn == 0:
                turns[current.view(0).events].append((weight, current))
            else:
                chances = strategy.chances(replace(current.view(1), face_up=left_out))
                weighted += [(weight * p, after(current, move)) for move, p in chances.items() if p]
        for alike in turns.values():
            total += max(
                most([(weight, after(current, move)) for weight, current in alike])
                for move in alike[0][1].legal_moves
            )
        return total

    decks = [[aside, *left_out[:3], *rest] for aside, *rest in sorted(set(permutations(cards)))]
    starts = [deal(Rules(), deck, starter, (0, 0)) for deck in decks for starter in (0, 1)]
    return most([(1 / len(starts), each) for each in starts])


def after(current, move):
    twin = current.copy()
    twin.play(move)
    return twin
