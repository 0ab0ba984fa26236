"""Reads an export a line at a time, and takes from its first line what the rest follows from."""

from __future__ import annotations

import codecs
import io
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from arena.errors import BadInput
from arena.model import schedule
from arena.model.games import Entrant, Plan, Settings
from arena.results.documents import Document
from arena.results.export.differences import Difference, shown
from arena.results.export.write import FORMAT
from arena_sdk.rules import Rules

_LONGEST_HEADER, _LONGEST_GAME = 16 << 20, 2 << 20
# Steps of drawing up and ranking that any file may ask for. It gets one more for each of its bytes.
_FREE_STEPS = 500_000
_CURE = "Make one with: arena tournament export ID > FILE"


@dataclass(frozen=True)
class Header:
    """`tournament` and `trueskill` are claims, still to be checked."""

    id: int
    seed: str
    settings: Settings
    plan: Plan
    first_game: int
    withdrawn: frozenset[str]
    tournament: Document
    trueskill: object


def read(file: io.BufferedReader, size: int) -> tuple[Header, Iterator[tuple[int, Document]]]:
    """The header, and each game with its line's number. Raises `BadInput` if this is no export."""
    lines = _lines(file)
    try:
        _, first = next(lines)
    except StopIteration:
        raise _no_export("it is empty") from None
    except Difference:
        raise _no_export("its first line is not an export's header") from None
    return _header(first, size), lines


def _lines(file: io.BufferedReader) -> Iterator[tuple[int, Document]]:
    # Windows PowerShell's `>` writes UTF-16.
    wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", errors="replace") as text:
        longest = _LONGEST_HEADER
        for number in count(1):
            line = text.readline(longest)
            if not line:
                return
            if len(line) == longest:
                raise Difference(f"Line {number:,} is too long to be a game.")
            if not line.isspace():
                yield number, _parsed(number, line)
                longest = _LONGEST_GAME


def _parsed(number: int, line: str) -> Document:
    try:
        document = json.loads(line, object_pairs_hook=_unambiguous)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise Difference(f"Line {number:,} is not a sound JSON object. Was the file cut short?")
    return document


def _unambiguous(pairs: list[tuple[str, Any]]) -> Document:
    # Of a key given twice, we would check one value and another reader might show the other.
    document = dict(pairs)
    if len(document) < len(pairs):
        raise ValueError
    return document


def _header(first: Document, size: int) -> Header:
    version = _number(first, "format", 1, 2**63)
    if version != FORMAT:
        raise BadInput(f"This export is in format {version}, from a newer arena. Upgrade yours.")
    if _field(first, "tournament.status", str) != "finished":
        raise _no_export("its tournament has not finished")
    seed = _field(first, "tournament.seed", str)
    if not seed.isprintable():
        raise _no_export("its seed is not printable text")
    edition = _field(first, "rules.edition", str)
    players, tokens = _number(first, "rules.players", 2, 6), _number(first, "rules.tokens", 1, 100)
    try:
        rules = Rules(players, edition, tokens)
    except ValueError:
        raise _no_export(f"there is no edition {shown(edition)}") from None
    settings = Settings(
        rules,
        games=_number(first, "schedule.deals", 1, 10**9) * players,
        max_tables=_number(first, "schedule.max_tables", 1, 100_000),
    )
    withdrawn = [_field(each, "bot", str) for each in _field(first, "tournament.withdrawn", list)]
    return Header(
        _number(first, "tournament.id", 1, 2**63),
        seed,
        settings,
        _plan(first, settings, size),
        _number(first, "schedule.first_game", 1, 2**63),
        frozenset(withdrawn),
        first["tournament"],
        first.get("trueskill"),
    )


def _plan(first: Document, settings: Settings, size: int) -> Plan:
    bots, remote, newcomers = (
        _names(first, f"schedule.{key}") for key in ("bots", "remote", "newcomers")
    )
    if first["schedule"]["bots"] != sorted(bots):
        raise _no_export("`schedule.bots` does not name each bot once, in order")
    tables = min(math.comb(len(bots), settings.rules.players), settings.max_tables)
    if len(bots) * (len(bots) + tables) > _FREE_STEPS + size:
        raise BadInput(
            f"This claims {len(bots):,} bots at up to {tables:,} tables, but is too short to hold "
            "their games. If it came through a pipe, save it to a file and verify that."
        )
    # Nothing in an export bears on a version, so each is taken as the standings give it.
    versions = {
        _field(row, "bot", str): _field(row, "version", str)
        for row in _field(first, "tournament.standings", list)
    }
    entrants = [Entrant(bot, versions.get(bot, ""), bot in remote) for bot in bots]
    return schedule.draw_up(entrants, settings, newcomers)


def _field(document: object, path: str, kind: type) -> Any:
    for key in path.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    if type(document) is not kind:
        raise _no_export(f"its first line has no sound `{path}`")
    return document


def _number(document: Document, path: str, least: int, most: int) -> int:
    number: int = _field(document, path, int)
    if not least <= number <= most:
        raise _no_export(f"`{path}` cannot be {shown(number)}")
    return number


def _names(document: Document, path: str) -> set[str]:
    names = _field(document, path, list)
    if not all(isinstance(name, str) for name in names):
        raise _no_export(f"`{path}` is not a list of names")
    return set(names)


def _no_export(reason: str) -> BadInput:
    return BadInput(f"This is not a tournament's export: {reason}. {_CURE}")
