"""Who sees what of each event: the one place that keeps an event's secrets."""

from dataclasses import replace
from functools import cache
from typing import Any

from arena_sdk.rules import events

# What is hidden from all but the event's seat and its target.
_SECRETS: dict[type[events.Event], dict[str, Any]] = {
    events.Dealt: {"card": None},
    events.Drew: {"card": None},
    events.Saw: {"card": None},
    events.Compared: {"card": None, "target_card": None},
    events.Swapped: {"card": None, "target_card": None},
    events.Returned: {"bottom": ()},
}


class Fact:
    """An event as it `happened`, and as it was `seen` from each seat."""

    __slots__ = ("happened", "seen")

    def __init__(self, happened: events.Event) -> None:
        secrets = _SECRETS.get(type(happened))
        public = replace(happened, **secrets) if secrets else happened
        witnesses = (happened.seat, getattr(happened, "target", None))
        self.happened = happened
        self.seen = tuple(happened if seat in witnesses else public for seat in range(6))


@cache
def fact(kind: type[events.Event], *fields: Any) -> Fact:
    """There are few distinct facts, so each is made once, and shared by every round."""
    return Fact(kind(*fields))
