"""Errors that are shown as one message, naming the cause and the cure, with no traceback."""

import difflib
from collections.abc import Iterable
from typing import Self


class Failure(Exception):
    """The job could not be done."""

    exit_code = 1
    suggested: tuple[object, ...] = ()
    db = ""

    def suggest(self, lead: str, *words: object) -> Self:
        """At a terminal, `lead` and this command follow, with the `db` that was open."""
        self.suggested = (lead, *words)
        return self


class BadInput(Failure):
    """The job was asked for wrongly."""

    exit_code = 2


class Missing(BadInput):
    """There is no such thing, or none that may be shown yet."""


class NoDatabase(BadInput):
    """There is no such file, or else it or the server has no tables yet."""

    def __init__(self, location: object) -> None:
        super().__init__(
            f"There is no database at {location}. If yours is elsewhere, name it with --db or "
            "ARENA_DB. `arena tournament run` makes a new one."
        )


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the nearest choice, with a space before it, or nothing."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
