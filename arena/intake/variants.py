"""A bot with parameters set, as in `mine.py,care=0.3,depth=2`.

The values are one more file of the bot's. So a variant is a version of its own, and goes wherever
files go: into the database, to a cluster and to a server.
"""

# ruff: noqa: PTH110, PTH111 (pathlib raises for a name that is too long, or an unknown user)

import contextlib
import os
import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NoReturn

from arena.errors import BadInput
from arena.intake import scripts
from arena.intake.names import bot_name
from arena.model import Snapshot, Withdrawal
from arena.text import one_line
from arena_sdk._runtime.parameters import PREFIX, TRUTHS

_FILE = ".arena-parameters"
_MOST, _LONGEST = 100, 1000
_LARGEST_FILE = 1 << 19
_SETTING = re.compile(r"\s*([A-Za-z_][A-Za-z0-9_]*)\s*=(.*)", re.DOTALL)
_FRACTION = re.compile(r"[+-]?\d*\.\d*")

Values = list[tuple[str, str]]


def split(word: str, stored: Container[str], folder: str = "") -> tuple[str, Values]:
    """The part of `word` that names a bot, which may hold commas too, and the values after it."""
    ways = list(_readings(word))
    paths = (way for way in ways if os.path.exists(Path(folder, os.path.expanduser(way[0]))))
    known = (way for way in ways if bot_name(way[0]) in stored)
    return next(chain(paths, known), ways[-1])


def _readings(word: str) -> Iterator[tuple[str, Values]]:
    """Each way to split `word` into a bot and its values, with the fewest values first."""
    values: Values = []
    yield word, values
    while "," in word and len(values) <= _MOST:
        word, _, last = word.rpartition(",")
        if not (word and (setting := _SETTING.fullmatch(last))):
            return
        values = [(setting[1], setting[2].strip()), *values]
        yield word, values


def variant(bot: Snapshot, values: Values) -> Snapshot:
    """`bot` with `values`, which replace any that it had of the same names. Raises `BadInput`."""
    _check(values)
    before = _values(bot.files)
    spelled = [_spelled(bot.files, name, value) for name, value in [*before, *values]]
    merged = {name.upper(): (name, value) for name, value in spelled}
    ordered = [merged[key] for key in sorted(merged)]
    name = bot.name.removesuffix(_suffix(before)) + _suffix(ordered)
    lines = "".join(f"{name}={value}\n" for name, value in ordered)
    files = dict(sorted({**bot.files, _FILE: lines.encode()}.items()))
    return replace(bot, name=bot_name(name), files=files)


def plain(bot: Snapshot) -> Snapshot:
    """`bot` without its values."""
    return replace(bot, files={path: data for path, data in bot.files.items() if path != _FILE})


def refuse(failed: Withdrawal) -> NoReturn:
    """Only a bot's own process knows its parameters, so a wrong one shows when it cannot start."""
    raise BadInput(f"{failed.bot} {failed.reason}")


def variables(files: Mapping[str, bytes]) -> Values:
    """The environment variables that tell a bot its values."""
    return [(PREFIX + name.upper(), value) for name, value in _values(files)]


def _values(files: Mapping[str, bytes]) -> Values:
    lines = (
        files.get(_FILE, b"")[:_LARGEST_FILE].decode(errors="replace").split("\n", _MOST)[:_MOST]
    )
    return [(found[1], found[2]) for found in map(_SETTING.fullmatch, lines) if found]


def _spelled(files: Mapping[str, bytes], name: str, value: str) -> tuple[str, str]:
    """One spelling for all that the bot reads alike, so that `.30` and `0.3` share a rating.

    The default tells what it is read as: to a parameter that is text, those two differ.
    """
    name, default = scripts.class_attribute(files, name) or (name.lower(), None)
    with contextlib.suppress(ValueError, KeyError):
        if isinstance(default, bool):
            return name, str(TRUTHS[value.lower()]).lower()
        if isinstance(default, int | float):
            return name, repr(type(default)(value)).removesuffix(".0")
        if default is None and _FRACTION.fullmatch(value):
            return name, repr(float(value))
    return name, value


def _suffix(values: Values) -> str:
    return "".join(f",{name}={value}" for name, value in values)


def _check(values: Values) -> None:
    if len(values) > _MOST:
        raise BadInput(f"A bot takes {_MOST} parameters at most.")
    names = [name.upper() for name, _ in values]
    for name, value in values:
        if names.count(name.upper()) > 1:
            raise BadInput(f"The parameter {one_line(name, 60)} is set twice. Remove one.")
        if not value.isprintable() or len(name + value) > _LONGEST:
            raise BadInput(
                f"The parameter {one_line(name, 60)} must be printable text, of up to "
                f"{_LONGEST:,} characters."
            )
