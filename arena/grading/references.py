"""The teacher's bots, against which students are graded."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from arena.classes.gradebook import number_in
from arena.errors import BadInput
from arena.intake.names import free_name
from arena.model import Snapshot
from arena.text import one_line


@dataclass(frozen=True)
class ReferenceBot:
    """A reference, under a name for each seat that it fills."""

    bot: Snapshot
    threshold: float
    points: float | None
    seats: tuple[str, ...]


def references_of(
    words: Sequence[str], find: Callable[[str], Snapshot], players: int
) -> list[ReferenceBot]:
    """From words like `greedy=0.5`, or `greedy=0.5:8` with points. Raises `BadInput`."""
    found, taken = [], list[str]()
    for word in words:
        name, _, terms = word.rpartition("=")
        share, has_points, worth = terms.partition(":")
        threshold = _share(share if name else "", word)
        points, bot = _points(worth, word) if has_points else None, find(name.strip())
        for _ in range(players - 1):
            taken.append(free_name(bot.name, taken))
        found.append(ReferenceBot(bot, threshold, points, tuple(taken[1 - players :])))
    if len({each.points is None for each in found}) > 1:
        raise BadInput("Give points to every --against, as in greedy=0.5:8, or to none.")
    if all(each.points == 0 for each in found):
        raise BadInput("The references' points add up to 0. Give one of them more.")
    return found


def _points(text: str, word: str) -> float:
    if (points := number_in(text.strip())) is None or re.search(r"\D\d{3}", text.strip()):
        raise BadInput(
            f"--against {one_line(word, 80)} needs points after the colon, with two decimals at "
            "most. Write it like greedy=0.5:8."
        )
    return points


def _share(text: str, word: str) -> float:
    number = text.strip().replace(",", ".")
    try:
        share = float(number[:-1]) / 100 if number.endswith("%") else float(number)
    except ValueError:
        share = math.nan
    if not 0 <= share < 1:
        raise BadInput(
            f"--against {one_line(word, 80)} needs a bot and the share of games to win, from 0 to "
            "under 1. Write it like greedy=0.5 or greedy=50%."
        )
    return share
