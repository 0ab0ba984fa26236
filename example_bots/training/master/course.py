"""What `master` practises, and for how long."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np

from example_bots.cautious_bot import Cautious
from example_bots.counting_bot import Counting
from example_bots.greedy_bot import Greedy
from example_bots.master.bot import Networks
from example_bots.nash.bot import Nash
from example_bots.training.master.mimic import trained_mimic
from example_bots.training.master.practice import Apprentice, Lesson, Sparring, new_networks

MOVES = 13_000_000
RATE = 0.03
MOVES_A_MIMIC_STEP = 160_000

# The networks play every seat that no opponent takes.
LESSONS = [
    Lesson(416, 2, "classic"),
    Lesson(256, 3, "classic", mimics=0.35),
    Lesson(704, 4, "classic", mimics=0.35),
    Lesson(160, 5, "classic", mimics=0.35),
    Lesson(160, 6, "classic", mimics=0.35),
    Lesson(352, 2, "2019", mimics=0.25),
    Lesson(256, 3, "2019", mimics=0.35),
    Lesson(256, 4, "2019", mimics=0.35),
    Lesson(160, 5, "2019", mimics=0.35),
    Lesson(160, 6, "2019", mimics=0.35),
    Lesson(160, 2, "classic", opponents=[Nash]),
    Lesson(24, 3, "2019", opponents=[Cautious, Greedy]),
    Lesson(24, 4, "classic", opponents=[Greedy, Counting]),
]

# Afterwards, a copy of the networks makes a tenth as many moves again, at two classic seats alone.
DUEL_LESSONS = [Lesson(128, 2, "classic"), Lesson(512, 2, "classic", opponents=[Nash])]
DUEL_SHARE, DUEL_RATE = 10, 0.012


def prepare(moves: int, rng: np.random.Generator) -> tuple[Apprentice, list[Sparring]]:
    mimicked = [(lesson.players, lesson.edition) for lesson in LESSONS if lesson.mimics]
    mimic = trained_mimic(mimicked, moves // MOVES_A_MIMIC_STEP, rng)
    apprentice = Apprentice(new_networks(rng))
    return apprentice, [Sparring(lesson, apprentice, mimic, rng) for lesson in LESSONS]


def train(
    apprentice: Apprentice,
    sparrings: Sequence[Sparring],
    moves: int,
    rng: np.random.Generator,
    rate: float = RATE,
) -> Iterator[int]:
    """Yields the moves made so far, after each step of all the games."""
    at_once = sum(sparring.games.n for sparring in sparrings)
    for made in range(0, moves, at_once):
        for sparring in sparrings:
            sparring.step()
        apprentice.study(rate * (1 - made / moves), rng)
        yield made + at_once


def duellist(networks: Networks, moves: int, seed: int) -> Networks:
    rng, apprentice = np.random.default_rng([seed, 1]), Apprentice(deepcopy(networks))
    sparrings = [Sparring(lesson, apprentice, [], rng) for lesson in DUEL_LESSONS]
    for _ in train(apprentice, sparrings, moves // DUEL_SHARE, rng, DUEL_RATE):
        pass
    return apprentice.networks


def save(general: Networks, duel: Networks, path: Path) -> None:
    arrays = {
        f"{prefix}{name}{number}": layer
        for prefix, networks in (("", general), ("duel_", duel))
        for name, layers in networks._asdict().items()
        for number, layer in enumerate(layers)
    }
    with path.open("wb") as file:
        np.savez(file, **arrays)
