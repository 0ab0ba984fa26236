"""The built-in bots: their names, their files, and the tables at which they can play."""

from collections.abc import Iterable
from pathlib import Path

import example_bots
from arena.errors import BadInput
from arena.model import Snapshot
from arena_sdk.rules import Rules

FOLDER = Path(example_bots.__file__).parent

DEFAULT_FIELD = ("random", "cautious", "greedy", "counting")
RESERVED = (*DEFAULT_FIELD, "search")
"""These words always mean the built-in. For the others, a user's own bot comes first."""
NASH = "nash"

# For each bot, the name of each of its files, and where that is in `FOLDER`.
_FILES = {name: {f"{name}_bot.py": f"{name}_bot.py"} for name in RESERVED} | {
    NASH: {"nash_bot.py": "nash/bot.py", "weights.xz": "nash/weights.xz"},
}
BUILT_IN = tuple(_FILES)


def built_in(name: str) -> Snapshot:
    files = {file: (FOLDER / path).read_bytes() for file, path in _FILES[name].items()}
    return Snapshot(name, files)


def is_built_in(bot: Snapshot, name: str) -> bool:
    """Whether `bot` has the files of that built-in, from this release or another."""
    return bot.files.keys() >= _FILES[name].keys()


def can_play(name: str, rules: Rules) -> bool:
    return name != NASH or (rules.players, rules.edition) == (2, "classic")


def check_table(bots: Iterable[Snapshot], rules: Rules) -> None:
    """Raises `BadInput` if one of `bots` is built in, and cannot play by `rules`."""
    if not can_play(NASH, rules) and any(is_built_in(bot, NASH) for bot in bots):
        raise BadInput(
            "nash plays only the classic edition with two players. "
            "For any other table, name search, the strongest built-in there."
        )
