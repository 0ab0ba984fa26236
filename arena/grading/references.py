"""The teacher's bots, against which students are graded."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from arena.errors import BadInput
from arena.intake.names import free_name
from arena.model import Snapshot
from arena.text import one_line


@dataclass(frozen=True)
class ReferenceBot:
    """A reference, under a name for each seat that it fills."""

    bot: Snapshot
    threshold: float
    seats: tuple[str, ...]


def references_of(
    words: Sequence[str], find: Callable[[str], Snapshot], players: int
) -> list[ReferenceBot]:
    """From words like `greedy=0.5`. Raises `BadInput`."""
    found, taken = [], list[str]()
    for word in words:
        name, _, share = word.rpartition("=")
        threshold, bot = _share(share if name else "", word), find(name.strip())
        for _ in range(players - 1):
            taken.append(free_name(bot.name, taken))
        found.append(ReferenceBot(bot, threshold, tuple(taken[1 - players :])))
    return found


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
