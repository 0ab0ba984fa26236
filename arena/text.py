"""Strangers' text, made safe to store and to show."""

from __future__ import annotations

import re

# Controls that a terminal obeys, marks that reorder or break a line, and lone surrogates.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with every unsafe character spelled out, as in `\\x1b`. Lines and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, length: int = 500) -> str:
    line = printable(text).replace("\n", " ").replace("\t", " ").strip()
    return line if len(line) <= length else line[: length - 1] + "…"


def shortened(text: str, length: int) -> str:
    """The start and the end of `text`, where the cause of a trouble usually stands."""
    gap = "\n[… output left out …]\n"
    if len(text) <= length:
        return text
    half = (length - len(gap)) // 2
    return text[:half] + gap + text[-half:]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(words: list[str]) -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
