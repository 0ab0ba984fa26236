"""Bots' names: made safe, and numbered where they clash."""

import unicodedata
from collections.abc import Container

from arena.text import one_line


def bot_name(text: str) -> str:
    """`text` as a name that can be stored and shown."""
    return one_line(unicodedata.normalize("NFC", text), 100) or "bot"


def free_name(first: str, taken: Container[str], wanted: Container[str] = ()) -> str:
    """`first`, or else `first#2` and so on, passing over those that others have `wanted`."""
    name, number = first, 1
    while name in taken or (number > 1 and name in wanted):
        number += 1
        name = f"{first}#{number}"
    return name
