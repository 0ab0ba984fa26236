"""What can be seen of a round: by one seat, or with nothing hidden.

It is compiled where it can be, with the types in `sight.pxd`.
"""

# A round's fields are private from bots, not from this half of the engine.
# ruff: noqa: SLF001

from arena_sdk.rules.cards import CARDS, Card
from arena_sdk.rules.codes import CompactPlayer, cards_of, counts_of, event_of, player_of
from arena_sdk.rules.events import Event
from arena_sdk.rules.state import State
from arena_sdk.rules.view import RoundResult, View


def view(current: State, seat: int) -> View:
    if seat not in _SEATS[current._players]:
        raise ValueError(f"there is no seat {seat} at a table of {current._players}")
    place = int(seat)
    seen = object.__new__(View)  # a frozen class's own `__init__` takes as long as all this
    fields = seen.__dict__
    fields["seat"], fields["rules"] = place, current.rules
    fields["hand"] = cards_of(current._hands[place])
    fields["legal_moves"] = current.legal_moves if place == current.turn else ()
    fields["players"] = tuple([player_of(each) for each in _players(current, place)])
    fields["face_up"], fields["deck_size"] = cards_of(current._face_up), current._pile_size
    fields["events"] = tuple(events_seen(current, place))
    fields["unseen"] = counts_of(current._unseen(place))
    return seen


def compact_view(current: State, seat: int) -> tuple[int, int, int, int, list[CompactPlayer]]:
    """A view's `hand` and `face_up` as rows, `deck_size`, `unseen` as a tally, and `players`."""
    unseen, players = current._unseen(seat), _players(current, seat)
    return current._hands[seat], current._face_up, current._pile_size, unseen, players


def choice(current: State) -> int:
    """That of the seat to move."""
    return current._choice


def compact_events(current: State, seat: int) -> list[int]:
    return [current._event_seen(place, seat) for place in range(current._logged)]


def events_seen(current: State, seat: int) -> list[Event]:
    return [event_of(current._event_seen(place, seat)) for place in range(current._logged)]


def round_result(ended: State, seat: int) -> RoundResult:
    seen = tuple(events_seen(ended, seat))
    return RoundResult(seat, ended.winners, ended.spy_bonus, ended._tokens, seen)


def tokens_won(current: State) -> tuple[int, ...]:
    """By seat. Once the round is over, they include its own."""
    return current._tokens


def history(current: State, start: int) -> list[Event]:
    """The events from `start` on, with nothing hidden."""
    return [event_of(current._events[place]) for place in range(start, current._logged)]


def hands(current: State) -> tuple[tuple[Card, ...], ...]:
    return tuple([cards_of(current._hands[seat]) for seat in range(current._players)])


def undrawn(current: State) -> tuple[Card, tuple[Card, ...]]:
    """The card that was set aside, and the pile, top first."""
    pile = current._deck[len(current._deck) - current._pile_size :]
    return CARDS[current._deck[0]], tuple([CARDS[card] for card in pile])


def _players(current: State, seat: int) -> list[CompactPlayer]:
    players = []
    for other in range(current._players):
        protected, out = current._protected >> other & 1, ~current._in >> other & 1
        tokens, known = current._tokens[other], current._known_card(other, seat)
        players.append((other, current._discards[other], protected, out, tokens, known))
    return players


_SEATS = [tuple(range(players)) for players in range(7)]
