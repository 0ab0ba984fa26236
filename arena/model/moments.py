"""A closing time, as people type and read it."""

import re
from datetime import date, datetime, time, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_MOMENT = re.compile(
    r"(?i)(?:(\d{4})-(\d\d?)-(\d\d?)[T\s]+)?(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*"
    r"(?:(?:UTC|GMT)?\s*(Z|[+-]\d\d(?::?\d\d)?)|(UTC|GMT)|([a-z]+/[\w/+-]+))?"
)
_YEARS = range(2000, 3000)


def parse_moment(text: str) -> datetime:
    """With no zone, it is this machine's, and with no date, today's there.

    Raises `ValueError`, in words that follow a flag.
    """
    found = _MOMENT.fullmatch(text.strip())
    try:
        if not found or (found[1] and int(found[1]) not in _YEARS):
            raise ValueError
        year, month, day, hour, minute, second, offset, utc, place = found.groups("")
        clock = time.fromisoformat(
            f"{hour:0>2}:{minute}:{second:0>2}" + ("Z" if utc else offset.upper())
        )
        zone = ZoneInfo(place) if place else clock.tzinfo
        today = datetime.now(zone).date()
        when = datetime.combine(
            date(int(year), int(month), int(day)) if year else today, clock, zone
        )
    except (ZoneInfoNotFoundError, OSError):
        raise ValueError(
            f"names a time zone that this machine does not know, in {text!r:.80}. Write one like "
            "Europe/Berlin, or +01:00"
        ) from None
    except ValueError:
        raise ValueError(
            f"must be a date and a time, or a time today, not {text!r:.80}: write one like "
            "17:00, '2027-01-15 23:59 +01:00' or '2027-01-15 23:59 Europe/Berlin'"
        ) from None
    return when if when.tzinfo else when.astimezone()


def show_moment(when: datetime) -> str:
    """Such as `15 Jan 2027, 23:59 UTC+01:00`."""
    offset = when.utcoffset()
    assert offset is not None
    clock = f"{when:%H:%M:%S}".removesuffix(":00")
    return f"{when.day} {when:%b %Y}, {clock} {timezone(offset)}"
