"""How a bot is started: by its `bot.toml`, or else as a Python script."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from arena.errors import CannotStart
from arena.intake import scripts
from arena.intake.decoding import Misread, Setting, read_settings
from arena.text import listed, one_line

_KEYS = ("command", "name", "build", "concurrency")
_MOST_GAMES = 1 << 16
_SHELL = ("cmd", "/c") if sys.platform == "win32" else ("/bin/sh", "-c")
_NEEDS_A_SHELL = re.compile(r"[|&;<>()$`*?~\n]|^\s*(?:\w+=|exec\s|cd\s)")
_QUOTED_AS_IS = re.compile(r"'[^']*'|\"[^\"$`]*\"")
_WINDOWS_SEPARATOR = re.compile(r"(?<=[\w.])\\(?=\w)")


@dataclass(frozen=True)
class Manifest:
    """A bot has a `command`, or else a `script` for the SDK to load."""

    command: tuple[str, ...] = ()
    script: str = ""
    name: str = ""
    build: tuple[str, ...] = ()
    concurrency: int | None = None


def manifest_of(files: Mapping[str, bytes]) -> Manifest:
    """Raises `CannotStart` if `files` do not say what to run."""
    if path := spelled("bot.toml", files):
        try:
            return parse(files[path])
        except Misread as error:
            raise CannotStart(f"cannot be read: {path} {error}") from None
    return Manifest(script=spelled("bot.py", files) or _only_script(files))


def spelled(name: str, names: Iterable[str]) -> str | None:
    """`name` as it is among `names`: people on Windows and macOS never have to mind its case."""
    return max((each for each in names if each.lower() == name), default=None)


def parse(data: bytes) -> Manifest:
    """Raises `Misread`."""
    settings = {setting.key: setting for setting in read_settings(data, _KEYS)}
    if "command" not in settings:
        raise Misread('has no command. Add a line like: command = "node bot.js"')
    command = _words(settings["command"])
    if not command:
        raise settings["command"].must_be('what starts the bot, like "node bot.js"')
    return Manifest(
        command=command,
        name=_name(settings["name"]) if "name" in settings else "",
        build=_words(settings["build"]) if "build" in settings else (),
        concurrency=_concurrency(settings["concurrency"]) if "concurrency" in settings else None,
    )


def _words(setting: Setting) -> tuple[str, ...]:
    value = setting.value
    if isinstance(value, str):
        words = _split(value.replace("\xa0", " ").strip(), setting)
    elif isinstance(value, list) and all(isinstance(word, str) for word in value):
        words = tuple(value)
    else:
        raise setting.must_be("text in quotes, or a list of words")
    if any(re.search("[\0\b\f]", word) for word in words):
        raise setting.refused(f"{setting.key} has a control character. Write paths with /.")
    if words and not words[0]:
        raise setting.must_be("a program and its arguments")
    return words


def _split(line: str, setting: Setting) -> tuple[str, ...]:
    if _NEEDS_A_SHELL.search(_QUOTED_AS_IS.sub("", line)):
        return (*_SHELL, line)
    if not re.search("['\"]", line):
        line = _WINDOWS_SEPARATOR.sub("/", line)
    try:
        return tuple(shlex.split(line))
    except ValueError:
        raise setting.refused(f"{setting.key} has a quote or a \\ that is left open.") from None


def _name(setting: Setting) -> str:
    if type(setting.value) not in (str, int):
        raise setting.must_be("text in quotes")
    return str(setting.value).strip()


def _concurrency(setting: Setting) -> int:
    text = str(setting.value).strip() if isinstance(setting.value, int | str) else ""
    if not (re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= _MOST_GAMES):
        raise setting.must_be(f"a whole number from 1 to {_MOST_GAMES:,}")
    return int(text)


def _only_script(files: Mapping[str, bytes]) -> str:
    sources = {path: files[path] for path in files if "/" not in path and scripts.is_script(path)}
    found = list(sources) if len(sources) == 1 else scripts.mains(sources)
    if len(found) == 1:
        return found[0]
    if found:
        raise CannotStart(
            f"holds several bots ({one_line(listed(sorted(found)), 200)}). "
            "Call the one that is to play bot.py"
        )
    if misnamed := spelled("bot.py.txt", files) or spelled("bot.toml.txt", files):
        raise CannotStart(f"holds {misnamed}. Rename it to {misnamed[:-4]}")
    held = one_line(listed(sorted({path.split("/")[0] for path in files})), 200)
    raise CannotStart(f"holds no bot.py or bot.toml, only {held}" if held else "is empty")
