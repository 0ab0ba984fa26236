"""Bots for the search for copies: originals, their disguised copies, and honest look-alikes."""

import ast

from arena.builtins.bots import built_in
from arena.competition.similar.public import tutorial_source

STARTER, TUTORIAL = tutorial_source(0), tutorial_source(2)
OWN = """
from arena_sdk import Bot, Card

URGE = {Card.GUARD: 5, Card.PRIEST: 4, Card.BARON: 1, Card.HANDMAID: 7, Card.PRINCE: 3,
        Card.KING: 0, Card.COUNTESS: 2, Card.PRINCESS: -99, Card.SPY: 8, Card.CHANCELLOR: 6}

def score(move, view):
    value = URGE[move.card] - 20 * (move.target == view.seat)
    if move.card is Card.BARON and max(view.hand) >= Card.PRINCE:
        value += 5
    if move.guess:
        value += view.unseen.get(move.guess, 0) * 0.2 + move.guess * 0.01
        value += 50 * (view.players[move.target].known_card is move.guess)
    return value

class MyBot(Bot):
    def play(self, view):
        return max(view.legal_moves, key=lambda move: score(move, view))
"""


def edited(source, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


def disguised(source, *pairs):
    """With these edits, other names, no comments, and another layout."""
    source = ast.unparse(ast.parse(edited(source, *pairs)))
    return source.replace("score", "merit").replace("worth", "merit").replace("MyBot", "Ours")


def source_of(name):
    return built_in(name).files[f"{name}_bot.py"].decode()


FINISHED = {
    "high-guess": edited(TUTORIAL, "(move.guess, 0)", "(move.guess, 0) * (1 + move.guess)"),
    "endgame": edited(TUTORIAL, "kept / 100 +", "kept / (3 + 3 * view.deck_size) +"),
    "guarded": edited(TUTORIAL, "return 0.25", "return 0.6 if kept >= Card.PRINCE else 0.05"),
    "wary": edited(
        TUTORIAL,
        *("wins - losses", "wins - 3 * losses"),
        *("return -0.3", "return 0.4 if kept < Card.BARON else -0.5"),
    ),
}
"""The tutorial's bot, as four students might finish it."""

COPIES = {
    "own": (OWN, disguised(OWN, "HANDMAID: 7", "HANDMAID: 4.5")),
    "counting": (source_of("counting"), disguised(source_of("counting"), "= 0.25", "= 0.5")),
    "greedy": (source_of("greedy"), disguised(source_of("greedy"), "= -50", "= -40")),
    "tutorial": (TUTORIAL, disguised(TUTORIAL, "return 0.25", "return 0.3")),
    "wary": (FINISHED["wary"], disguised(FINISHED["wary"], "return 0.25", "return 0.35")),
}
"""Each original, and a copy with one constant changed."""
