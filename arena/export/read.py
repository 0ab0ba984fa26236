"""Reads an export a line at a time, and words the first place where it is not as it should be."""

import codecs
import io
import json
import math
import re
from collections.abc import Iterator
from dataclasses import asdict
from itertools import count
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from arena.errors import BadInput, Failure
from arena.export.write import FORMAT, Header, WrittenGame
from arena.model import Entrant, Plan, Settings, schedule
from arena.model.settings import BadSetting, RuleChoices
from arena.standings.documents import Document
from arena.store.tournaments import Status
from arena.text import one_line

D = TypeVar("D", bound=Document)
_LONGEST_HEADER, _LONGEST_GAME = 16 << 20, 2 << 20
# Steps of drawing up and ranking that any file may ask for. It gets one more for each of its bytes.
_FREE_STEPS = 500_000
# Ratings may differ in their last digits from one machine to another, and intervals are rounded.
_TOLERANCE = 2e-6
_SHOWN = 200


def read(file: io.BufferedReader) -> tuple[Header, Iterator[tuple[int, WrittenGame]]]:
    """The header, and each game with its line's number. Raises `BadInput` if this is no export."""
    lines = _lines(file)
    number, first = next(lines, (1, ""))
    if (newer := re.match(r'\s*{\s*"format":\s*(\d{1,9})', first)) and int(newer[1]) > FORMAT:
        raise BadInput(f"This export is in format {newer[1]}, from a newer arena. Upgrade yours.")
    try:
        header = _parsed(Header, number, first)
    except Difference as error:
        raise _no_export(str(error).rstrip(".")) from None
    if header.format < 1 or header.tournament.status is not Status.FINISHED:
        raise _no_export("it is not that of a finished tournament")
    if not (header.tournament.seed or "\n").isprintable():
        raise _no_export("its seed is not printable text")
    return header, ((number, _parsed(WrittenGame, number, line)) for number, line in lines)


def plan_of(header: Header, size: int) -> Plan:
    """The schedule that follows from the header of a file of `size` bytes."""
    written, bots = header.schedule, header.schedule.bots
    try:
        rules = RuleChoices.read(asdict(header.rules)).rules
    except BadSetting as error:
        raise _no_export(f"one of its `rules` {one_line(error.words)}") from None
    if bots != sorted(set(bots)):
        raise _no_export("`schedule.bots` does not name each bot once, in order")
    tables = min(math.comb(len(bots), rules.players), written.max_tables)
    if len(bots) * (len(bots) + tables) > _FREE_STEPS + size:
        raise BadInput(
            f"This claims {len(bots):,} bots at up to {tables:,} tables, but is too short to hold "
            "their games. If it came through a pipe, save it to a file and verify that."
        )
    # Nothing in an export bears on a version, so each is taken as the standings give it.
    versions, remote = (
        {row.bot: row.version for row in header.tournament.standings},
        set(written.remote),
    )
    entrants = [Entrant(bot, versions.get(bot, ""), bot in remote) for bot in bots]
    settings = Settings(rules=rules).but(
        games=written.deals * rules.players, max_tables=written.max_tables
    )
    return schedule.draw_up(entrants, settings, set(written.newcomers))


def _lines(file: io.BufferedReader) -> Iterator[tuple[int, str]]:
    """A line that is too long is cut, and so is no sound JSON."""
    # Windows PowerShell's `>` writes UTF-16.
    wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", errors="replace") as text:
        longest = _LONGEST_HEADER
        for number in count(1):
            if not (line := text.readline(longest)):
                return
            if not line.isspace():
                yield number, line
                longest = _LONGEST_GAME


def _parsed(kind: type[D], number: int, line: str) -> D:
    try:
        json.loads(line, object_pairs_hook=_unambiguous)
        return kind.model_validate_json(line, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = one_line(".".join(map(str, first["loc"])), 200)
        raise Difference(f"Line {number:,} is not sound at `{place}`: {first['msg']}.") from None
    except (ValueError, RecursionError):
        raise Difference(f"Line {number:,} is not sound JSON. Was the file cut short?") from None


def _unambiguous(pairs: list[tuple[str, object]]) -> None:
    # Of a key given twice, we would check one value and another reader might show the other.
    if len(dict(pairs)) < len(pairs):
        raise ValueError


def _no_export(reason: str) -> BadInput:
    cure = "Make one with: arena tournament export ID > FILE"
    return BadInput(f"This is not a tournament's export: {reason}. {cure}")


class Difference(Failure):
    """The export is one, but says something that its seed and its moves do not bear out."""


def require(where: str, found: object, expected: object) -> None:
    """Raise `Difference` at the first part of `found` that is not as `expected`."""
    if found != expected:
        _compare(where, to_jsonable_python(found), to_jsonable_python(expected))


def _compare(where: str, found: object, expected: object) -> None:
    if isinstance(expected, dict) and isinstance(found, dict):
        for key in expected | found:
            place = f"{where}{' ' if where.endswith(':') else '.'}{one_line(key, _SHOWN)}"
            if key not in found or key not in expected:
                raise Difference(
                    f"{place} {'should not be there' if key in found else 'is missing'}."
                )
            _compare(place, found[key], expected[key])
    elif isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        for index, (one, other) in enumerate(zip(found, expected, strict=True)):
            _compare(f"{where}[{index}]", one, other)
    elif found != expected and not (
        isinstance(expected, float)
        and isinstance(found, float)
        and abs(found - expected) <= _TOLERANCE
    ):
        raise Difference(f"{where} is {shown(found)}, but should be {shown(expected)}.")


def shown(value: object) -> str:
    return one_line(json.dumps(value, ensure_ascii=False), _SHOWN)
