"""`--config FILE`: the flags of a run, as TOML."""

from __future__ import annotations

import glob
import os
import re
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from arena.cli.options import TableFormat
from arena.cli.settings import Choices
from arena.errors import BadInput
from arena.intake.decoding import MAX_TOML_BYTES, Misread, Setting, read_settings
from arena.intake.snapshot import BUILT_IN
from arena.text import one_line

_CHOICES = {each.name.replace("_", "-"): each for each in fields(Choices)}
_ANY_CASE = ("edition", "sandbox", "format")


@dataclass(frozen=True)
class Config:
    """`db` and `format` are the file's, or `None`."""

    choices: Choices
    db: str | None = None
    format: TableFormat | None = None


def with_config(flags: Choices, path: Path) -> Config:
    """The file's choices, except where a flag was given."""
    try:
        with path.open("rb") as file:
            config = _read(file.read(MAX_TOML_BYTES + 1), path.parent)
    except OSError as error:
        raise BadInput(f"--config: cannot read {one_line(str(path))}: {error.strerror}.") from None
    except Misread as error:
        raise BadInput(f"{one_line(str(path))} {error}") from None
    given = {name: value for name, value in vars(flags).items() if value is not None}
    return replace(config, choices=replace(config.choices, **given))


def _read(data: bytes, folder: Path) -> Config:
    chosen: dict[str, Any] = {}
    db = style = None
    for setting in read_settings(data, [*_CHOICES, "db", "format"]):
        if setting.key == "db":
            db = _database(setting, folder)
        elif setting.key == "format":
            style = _format(setting)
        elif setting.key == "bots":
            chosen["bots"] = _bots(setting, folder)
        else:
            choice = _CHOICES[setting.key]
            value = _whole(setting) if str(choice.type).startswith("int") else _text(setting)
            _check(setting, {choice.name: value})
            chosen[choice.name] = value
    return Config(Choices(**chosen), db, style)


def _check(setting: Setting, choice: dict[str, Any]) -> None:
    """Judged as its flag would be, but here, where its line is known."""
    try:
        Choices(**choice).settings()
    except BadInput as error:
        raise setting.refused(one_line(str(error).removeprefix("--"))) from None


def _whole(setting: Setting) -> int:
    found = re.fullmatch(r"(-?[0-9]{1,18})(\.0)?", _text(setting, "a whole number").strip())
    if not found:
        raise setting.must_be("a whole number")
    return int(found[1])


def _text(setting: Setting, kind: str = "text in quotes") -> str:
    value = setting.value
    if isinstance(value, bool) and setting.key == "sandbox":
        return "on" if value else "off"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return format(Decimal(repr(value)), "f")
    if not isinstance(value, str) or "\0" in value:
        raise setting.must_be(kind)
    return value.strip().lower() if setting.key in _ANY_CASE else value


def _format(setting: Setting) -> TableFormat:
    try:
        return TableFormat(_text(setting))
    except ValueError:
        raise setting.must_be(f"one of {', '.join(TableFormat)}") from None


def _database(setting: Setting, folder: Path) -> str:
    place = _text(setting)
    if not place:
        raise setting.must_be("a path or a URL")
    return place if "://" in place else _beside(folder, place)


def _bots(setting: Setting, folder: Path) -> list[str]:
    words = [setting.value] if isinstance(setting.value, str) else setting.value
    if not (
        isinstance(words, list)
        and words
        and all(isinstance(word, str) and word and "\0" not in word for word in words)
    ):
        raise setting.must_be('a list like ["submissions", "random"]')
    return [found for word in words for found in _located(word, folder)]


def _located(word: str, folder: Path) -> list[str]:
    """As on a command line typed in `folder`, where a shell would have expanded `*`."""
    if word in BUILT_IN:
        return [word]
    for spelling in (word, word.replace("\\", "/")):
        if os.path.exists(place := _beside(folder, spelling)):  # noqa: PTH110
            return [place]
    if "*" in word and word.count("/") < 20:
        matches = sorted(glob.glob(word, root_dir=folder))  # noqa: PTH207
        return [_beside(folder, match) for match in matches] or [place]
    # Anything else that is no path may be a stored bot's name.
    return [place if re.search(r"[/\\]|\.(py|zip)$", word) else word]


def _beside(folder: Path, path: str) -> str:
    place = str(folder / os.path.expanduser(path))  # noqa: PTH111
    return f"./{place}" if place in BUILT_IN else place
