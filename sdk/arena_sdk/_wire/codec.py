"""What a seat sees of a round, as protobuf bytes, without building a message.

Encoded messages may be joined: the result decodes as their merge. So each small part of a view is
encoded once, by protobuf itself, and a view is a join of cached pieces. The tests hold this
equal to `Round.view`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

from arena_sdk._wire import messages
from arena_sdk.rules.cards import CARDS, Card, Rules, tallied
from arena_sdk.rules.facts import Fact
from arena_sdk.rules.moves import Move
from arena_sdk.rules.round import Round
from arena_sdk.v1 import game_pb2 as pb

K = TypeVar("K")


class Pieces(dict[K, bytes]):
    """Encodes each key once. On this path, a call to a cached function is too slow."""

    def __init__(self, encode: Callable[[K], bytes]) -> None:
        self._encode = encode

    def __missing__(self, key: K) -> bytes:
        return self.setdefault(key, self._encode(key))


def field_prefix(number: int, size: int) -> bytes:
    """What stands before a nested message of `size` bytes, in a field numbered below 16."""
    prefix = bytearray([number << 3 | 2])
    while size > 127:
        prefix.append(size & 127 | 128)
        size >>= 7
    prefix.append(size)
    return bytes(prefix)


def nested(number: int, message: bytes) -> bytes:
    """An encoded `message` as field `number` of another."""
    return field_prefix(number, len(message)) + message


@cache
def pack_seat(seat: int, rules: Rules) -> bytes:
    """The part of a `View` that stays the same for a whole game."""
    return pb.View(seat=seat, rules=messages.rules_message(rules)).SerializeToString()


def pack_turn(current: Round, start: bytes) -> bytes:
    """The `View` of the seat whose turn it is, given the `start` that `pack_seat` made for it."""
    seat, hands, unseen = current.turn, current._hands, current._unseen(current.turn)
    legal = _LEGAL.get(id(current.legal_moves)) or _pack_legal(current.legal_moves)
    pieces = [
        start,
        legal[0],
        _HANDS[hands[seat]],
        _DECK_SIZES[len(current._pile)],
        _FACE_UP[current._face_up],
        _UNSEEN[unseen & _WEAK_CARDS],
        _UNSEEN[unseen & ~_WEAK_CARDS],
    ]
    protected, tokens, seen_by = current._protected, current._tokens, current._seen_by
    for other, discards in enumerate(current._discards):
        hand = hands[other]
        if not hand:
            state = _OUT
        elif seen_by[other] >> seat & 1:
            state = hand[0] + 1
        else:
            state = 0
        key = (other, tokens[other], protected >> other & 1, state, len(discards))
        pieces += (_PLAYERS[key], discards)
    pieces += map(_EVENTS[seat], current._facts)
    return b"".join(pieces)


def pack_result(ended: Round, seat: int) -> bytes:
    """The `RoundResult` of a round that is over."""
    outcome = pb.RoundResult(winners=ended.winners, spy_bonus=ended.spy_bonus, tokens=ended._tokens)
    return b"".join([outcome.SerializeToString(), *map(_RESULT_EVENTS[seat], ended._facts)])


# By identity, since the rules make each list of moves once and hashing one is slow. An entry
# holds its list, so that the id cannot pass to another.
_LEGAL: dict[int, tuple[bytes, tuple[Move, ...]]] = {}


def _pack_legal(moves: tuple[Move, ...]) -> tuple[bytes, tuple[Move, ...]]:
    legal = pb.LegalMoves(moves=map(messages.move_message, moves))
    return _LEGAL.setdefault(id(moves), (pb.View(legal=legal).SerializeToString(), moves))


def _pack_player(key: tuple[int, int, int, int, int]) -> bytes:
    """An entry of `View.players`, up to where its discards go. `state` is out, or a known card."""
    seat, tokens, protected, state, discards = key
    known = CARDS[state - 1] if state > 0 else None
    player = pb.Player(
        seat=seat,
        protected=bool(protected),
        out=state == _OUT,
        tokens=tokens,
        known_card=messages.card_number(known),
    ).SerializeToString()
    if discards:
        player += field_prefix(pb.Player.DISCARDS_FIELD_NUMBER, discards)
    return field_prefix(pb.View.PLAYERS_FIELD_NUMBER, len(player) + discards) + player


def _pack_event(field: int, seat: int, fact: Fact) -> bytes:
    return nested(field, messages.event_message(fact.seen[seat]).SerializeToString())


def _events(field: int) -> list[Callable[[Fact], bytes]]:
    return [Pieces(partial(_pack_event, field, seat)).__getitem__ for seat in range(6)]


_OUT = -1
_WEAK_CARDS = 0xFFFF  # a tally is packed in two halves, of which there are few
_PLAYERS = Pieces(_pack_player)
_EVENTS = _events(pb.View.EVENTS_FIELD_NUMBER)
_RESULT_EVENTS = _events(pb.RoundResult.EVENTS_FIELD_NUMBER)
_DECK_SIZES = [pb.View(deck_size=size).SerializeToString() for size in range(22)]
_HANDS = Pieces[tuple[Card, ...]](
    lambda cards: pb.View(hand=messages.card_numbers(cards)).SerializeToString()
)
_FACE_UP = Pieces[tuple[Card, ...]](
    lambda cards: pb.View(face_up=messages.card_numbers(cards)).SerializeToString()
)
_UNSEEN = Pieces[int](
    lambda tally: pb.View(unseen=messages.card_numbers(tallied(tally))).SerializeToString()
)
