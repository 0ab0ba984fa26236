"""Numbers, durations and sizes, as people type and read them."""

import re

_SECONDS = {"ms": 0.001, "": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}
_BYTES = {
    prefix + suffix: 1 << shift
    for prefix, shift in (("k", 10), ("m", 20), ("g", 30), ("t", 40))
    for suffix in ("", "b", "ib")
}
_QUANTITY = re.compile(r"\s*([0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+)\s*([a-z]*)\s*")


def parse_whole(text: str) -> int:
    try:
        return int(text.removesuffix(".0"))
    except ValueError:
        raise ValueError(f"must be a whole number, not {text!r:.60}") from None


def parse_duration(text: str) -> float:
    """Seconds, from `250ms`, `1.5s`, `2m` or a bare number of seconds."""
    found = _QUANTITY.fullmatch(text.lower())
    if not found or found[2] not in _SECONDS:
        raise ValueError(f"must be a duration, not {text!r:.60}: write one like 250ms, 1.5s or 2m")
    return float(found[1]) * _SECONDS[found[2]]


def parse_size(text: str) -> int:
    """Bytes, from `512MB` or `1.5GB`. The units are binary."""
    found = _QUANTITY.fullmatch(text.lower())
    if not found or found[2] not in _BYTES:
        raise ValueError(f"must be a size, not {text!r:.60}: write one like 512MB or 2GB")
    return int(float(found[1]) * _BYTES[found[2]])


def duration(seconds: float) -> str:
    for unit, size in (("µs", 1e-6), ("ms", 1e-3)):
        if 0 < seconds < 999.5 * size:
            return f"{seconds / size:.3g}{unit}"
    return f"{seconds:.3g}s" if seconds < 100 else f"{seconds:.0f}s"


def size(count: int) -> str:
    for unit, shift in (("GB", 30), ("MB", 20), ("KB", 10)):
        if count >> shift:
            return f"{round(count / (1 << shift), 1):g}{unit}"
    return f"{count} bytes"
