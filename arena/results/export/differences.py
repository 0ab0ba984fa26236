"""Finds and words the first place where an export is not what it should be."""

from __future__ import annotations

import json
import math
import reprlib

from arena.errors import Failure
from arena.text import one_line

# Ratings may differ in their last digits from one machine to another, and intervals are rounded.
_TOLERANCE = 2e-6
_SHOWN = 200


class Difference(Failure):
    """The export is one, but says something that its seed and its moves do not bear out."""


def require(where: str, found: object, expected: object) -> None:
    """Raise `Difference` at the first part of `found` that is not as `expected`."""
    if found == expected:
        return
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, value in expected.items():
            if key not in found:
                raise Difference(f"{where}.{one_line(key, _SHOWN)} is missing.")
            require(f"{where}.{one_line(key, _SHOWN)}", found[key], value)
        for key in found:
            if key not in expected:
                raise Difference(f"{where}.{one_line(key, _SHOWN)} should not be there.")
    elif isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        for index, (one, other) in enumerate(zip(found, expected, strict=True)):
            require(f"{where}[{index}]", one, other)
    elif not (
        isinstance(expected, float)
        and isinstance(found, float)
        and math.isclose(found, expected, abs_tol=_TOLERANCE)
    ):
        raise Difference(f"{where} is {shown(found)}, but should be {shown(expected)}.")


def shown(value: object) -> str:
    try:
        return one_line(json.dumps(value, ensure_ascii=False), _SHOWN)
    except RecursionError:
        return one_line(reprlib.repr(value), _SHOWN)
