"""Tells the user something that is not a command's result."""

import sys

from arena.text import printable


def note(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)
