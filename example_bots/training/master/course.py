"""What `master` practises, and for how long."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np

from example_bots.cautious_bot import Cautious
from example_bots.counting_bot import Counting
from example_bots.greedy_bot import Greedy
from example_bots.master.bot import Layers, Networks
from example_bots.nash.bot import Nash
from example_bots.training.master.mimic import trained_mimic
from example_bots.training.master.practice import (
    CAREFUL,
    Apprentice,
    Lesson,
    Sparring,
    new_networks,
)

MOVES = 16_000_000
RATE = 0.03
MOVES_A_MIMIC_STEP = 160_000

# The networks play every seat that no opponent takes.
LESSONS = [
    Lesson(416, 2, "classic"),
    Lesson(256, 3, "classic", mimics=0.35),
    Lesson(704, 4, "classic", mimics=0.35),
    Lesson(160, 5, "classic", mimics=0.35),
    Lesson(320, 6, "classic", mimics=0.5),
    Lesson(352, 2, "2019", mimics=0.25),
    Lesson(256, 3, "2019", mimics=0.35),
    Lesson(256, 4, "2019", mimics=0.35),
    Lesson(160, 5, "2019", mimics=0.35),
    Lesson(160, 6, "2019", mimics=0.35),
    Lesson(160, 2, "classic", opponents=[Nash]),
    Lesson(24, 3, "2019", opponents=[Cautious, Greedy]),
    Lesson(24, 4, "classic", opponents=[Greedy, Counting]),
]

# Afterwards, at these classic tables, a copy of the networks makes such a share of the moves again.
# At two seats near-perfect play is known. At four, careful rivals leave it fewer habits to exploit.
# At six, a round is so short that a little skill is all there is.
SPECIAL_RATE = 0.015
SPECIAL_LESSONS = {
    2: (0.25, [Lesson(256, 2, "classic"), Lesson(1024, 2, "classic", opponents=[Nash])]),
    4: (
        0.9,
        [
            Lesson(2000, 4, "classic", mimics=0.22, temperatures=CAREFUL),
            Lesson(48, 4, "classic", opponents=[Greedy, Counting]),
        ],
    ),
    6: (0.15, [Lesson(1500, 6, "classic", mimics=0.6)]),
}
ALL_MOVES = round(MOVES * (1 + sum(share for share, _ in SPECIAL_LESSONS.values())))


def prepare(moves: int, rng: np.random.Generator) -> tuple[Apprentice, list[Sparring], Layers]:
    """A beginner, its tables, and the mimic that sits at some of them."""
    mimicked = [(lesson.players, lesson.edition) for lesson in LESSONS if lesson.mimics]
    mimic = trained_mimic(mimicked, moves // MOVES_A_MIMIC_STEP, rng)
    apprentice = Apprentice(new_networks(rng))
    return apprentice, [Sparring(lesson, apprentice, mimic, rng) for lesson in LESSONS], mimic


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


def specialist(general: Networks, mimic: Layers, players: int, moves: int, seed: int) -> Networks:
    share, lessons = SPECIAL_LESSONS[players]
    rng, apprentice = np.random.default_rng([seed, players]), Apprentice(deepcopy(general))
    sparrings = [Sparring(lesson, apprentice, mimic, rng) for lesson in lessons]
    for _ in train(apprentice, sparrings, round(share * moves), rng, SPECIAL_RATE):
        pass
    return apprentice.networks


def save(general: Networks, specialists: Mapping[int, Networks], path: Path) -> None:
    named = {"": general} | {f"classic{players}_": each for players, each in specialists.items()}
    arrays = {
        f"{prefix}{name}{number}": layer
        for prefix, networks in named.items()
        for name, layers in networks._asdict().items()
        for number, layer in enumerate(layers)
    }
    with path.open("wb") as file:
        np.savez(file, **arrays)
