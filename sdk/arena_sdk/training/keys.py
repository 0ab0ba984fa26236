"""An information set in a few bytes, for the keys of a table.

A key is written as hexadecimal digits, one for each card or seat. Saved tables depend on it, so
it may never change.
"""

from dataclasses import fields
from functools import cache

from arena_sdk.rules import View, events

_KINDS = (
    events.Dealt,
    events.Drew,
    events.Played,
    events.Saw,
    events.Compared,
    events.Discarded,
    events.Swapped,
    events.Returned,
    events.Eliminated,
    events.Forfeited,
    events.Showed,
)
_NONE = "f"  # which also ends a list


def information_key(view: View, *, tokens: bool = True) -> bytes:
    """The same for two views only if their seats saw the same round, counting seats from their own.

    With `tokens=False` it leaves out the score, so that one table serves every round of a game.

    >>> table = {information_key(make_view("guard baron"), tokens=False): 0.5}
    >>> table[information_key(make_view("guard baron", tokens=[6, 2]), tokens=False)]
    0.5
    """
    seat, rules = view.seat, view.rules
    words = [_digits(event, seat, rules.players) for event in view.events]
    # Cards are dealt from seat 0, whoever starts, so that order would tell like seats apart.
    dealt = sum(type(event) is events.Dealt for event in view.events[: rules.players])
    words[:dealt] = sorted(words[:dealt])
    starter = (view.events[dealt].seat - seat) % rules.players
    start = [f"{rules.players + 8 * (rules.edition != 'classic'):x}{starter}"]
    start += [f"{int(card)}" for card in sorted(view.face_up)]
    if tokens:
        players = view.players[seat:] + view.players[:seat]
        words += [f"{_NONE}{count}" for count in (rules.tokens, *[p.tokens for p in players])]
    digits = "".join(start + words)
    return bytes.fromhex(digits + _NONE * (len(digits) % 2))


@cache
def _digits(event: events.Event, seat: int, players: int) -> str:
    if type(event) is events.Drew and event.card is None:
        return ""  # it follows from the starter and the other events
    digits = f"{_KINDS.index(type(event)):x}"
    for field in fields(event):
        value = getattr(event, field.name)
        if value is None:
            digits += _NONE
        elif isinstance(value, tuple):
            digits += "".join(f"{int(card)}" for card in value) + _NONE
        elif field.name in ("seat", "target"):
            digits += f"{(value - seat) % players}"
        else:
            digits += f"{int(value)}"
    return digits
