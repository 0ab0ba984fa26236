"""The built-in bots: their names, their files, and the tables at which they can play."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import example_bots
from arena.errors import BadInput
from arena.model import Snapshot
from arena_sdk.rules import Rules

FOLDER = Path(example_bots.__file__).parent

DEFAULT_FIELD = ("random", "cautious", "greedy", "counting")
RESERVED = (*DEFAULT_FIELD, "search")
"""These words always mean the built-in. For the others, a user's own bot comes first."""
NASH, MASTER = "nash", "master"

# For each bot, the name of each of its files, and where that is in `FOLDER`.
_FILES = {name: {f"{name}_bot.py": f"{name}_bot.py"} for name in RESERVED} | {
    NASH: {"nash_bot.py": "nash/bot.py", "weights.xz": "nash/weights.xz"},
    MASTER: {"master_bot.py": "master/bot.py", "weights.npz": "master/weights.npz"},
}
BUILT_IN = tuple(_FILES)
# The digests of the built-ins of the releases whose databases do not say which bots are trusted.
_RELEASED = {
    "f057bcacbd75766c0c0280f4715442ebd6e2810f91b24711d44a25f1f4afae33",
    "529e333c1b456a81c5f627cd98be3b79b70c969d5718cf90e2ddce4b7786edcf",
    "26f001fd9636f85c47c9d3b3d3164a8e0593fd9a74cc676230165718363c7572",
    "af7547d1a79ed823af02687f2d78e21bac56a4f5e8224abafddb218d6ae485f2",
    "9d75e13cae50dcc73ed10ad87ca0d0d5838ebda8835ec5c8cf98b9f4cecd8707",
    "9939e3c638d4f969afb2b9e33b845ce5d67894d656c9f94956e6d34609ef2aae",
}


def built_in(name: str) -> Snapshot:
    files = {file: (FOLDER / path).read_bytes() for file, path in _FILES[name].items()}
    return Snapshot(name, files, trusted=True)


def module_of(name: str) -> str:
    path = next(iter(_FILES[name].values()))
    return f"example_bots.{path.removesuffix('.py').replace('/', '.')}"


def is_shipped(bot: Snapshot) -> bool:
    """Whether `bot` is one of ours byte for byte, whoever sent it."""
    alike = (name for name in BUILT_IN if bot.files.keys() == _FILES[name].keys())
    return bot.digest in _RELEASED or any(bot.digest == built_in(name).digest for name in alike)


@cache
def built_in_digests() -> frozenset[str]:
    return frozenset(built_in(name).digest for name in BUILT_IN)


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
            "For any other table, name master, the strongest built-in there."
        )
