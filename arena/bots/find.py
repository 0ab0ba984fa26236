"""From the words on a command line to a field of bots, each with a name of its own."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.bots import snapshot
from arena.errors import BadInput, CannotStart, did_you_mean
from arena.records import Snapshot, Withdrawal

StoredBots = Mapping[str, Callable[[], Snapshot]]


@dataclass(frozen=True)
class Field:
    """`bots` are keyed by their names in the tournament, in order. `notes` are for the user."""

    bots: Mapping[str, Snapshot]
    unreadable: tuple[Withdrawal, ...] = ()
    notes: tuple[str, ...] = ()


def find_field(words: Sequence[str], stored: StoredBots) -> Field:
    """The bots that `words` name, or the built-in field if there are none."""
    return Field(named([find_bot(word, stored) for word in words or snapshot.DEFAULT_FIELD]))


def find_bot(word: str, stored: StoredBots) -> Snapshot:
    """The one bot that `word` names: a built-in, or else a path, or else a stored bot."""
    path = Path(word)
    if word in snapshot.BUILT_IN:
        return snapshot.built_in(word)
    if word and ((path.is_file() and path.suffix == ".py") or (path / "bot.py").is_file()):
        try:
            return snapshot.read(path)
        except CannotStart as error:
            raise BadInput(f"{word} {error.reason}") from None
    if word in stored:
        return stored[word]()
    nearby = [str(file) for file in path.parent.glob("*.py")]
    raise BadInput(
        f"There is no bot '{word}'.{did_you_mean(word, [*snapshot.BUILT_IN, *stored, *nearby])} "
        f"Name a .py file, a folder with a bot.py, or one of {', '.join(snapshot.BUILT_IN)}."
    )


def named(snapshots: Sequence[Snapshot]) -> dict[str, Snapshot]:
    """Where names clash, the later by hash gets `#2`, whatever the order they were given in."""
    wanted = {each.name for each in snapshots}
    bots: dict[str, Snapshot] = {}
    first_names: dict[tuple[str, str], str] = {}
    for each in sorted(snapshots, key=lambda each: (each.name, each.digest)):
        name, number = each.name, 1
        while name in bots or (number > 1 and name in wanted):
            number += 1
            name = f"{each.name}#{number}"
        # A bot given twice is still one bot on the ladder; two that share a name are two.
        bots[name] = replace(each, name=first_names.setdefault((each.name, each.digest), name))
    return dict(sorted(bots.items()))
