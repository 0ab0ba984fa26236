"""What a seat sees of a round, as protobuf bytes, without building a message.

Encoded messages may be joined: the result decodes as their merge. So each small part of a view is
encoded once, by protobuf itself, and a view is a join of cached pieces. The tests hold this
equal to `Round.view`.
"""

from __future__ import annotations

from functools import cache, lru_cache

from arena_sdk import wire
from arena_sdk.rules.cards import Card, Rules, tallied
from arena_sdk.rules.facts import Fact
from arena_sdk.rules.moves import Move
from arena_sdk.rules.round import Round
from arena_sdk.v1 import game_pb2 as pb


@lru_cache(maxsize=1 << 12)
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
    return pb.View(seat=seat, rules=wire.rules_message(rules)).SerializeToString()


def pack_turn(current: Round, start: bytes) -> bytes:
    """The `View` of the seat whose turn it is, given the `start` that `pack_seat` made for it."""
    seat, hands = current.turn, current._hands
    legal = _LEGAL.get(id(current.legal_moves)) or _pack_legal(current.legal_moves)
    pieces = [
        start,
        legal[0],
        _hand(hands[seat], len(current._pile)),
        _face_up(current._face_up),
        _unseen(current._unseen(seat)),
    ]
    discards, tokens, seen_by = current._discards, current._tokens, current._seen_by
    for other, hand in enumerate(hands):
        protected = current._protected >> other & 1
        known = hand[0] if seen_by[other] >> seat & 1 else None
        pieces.append(_player(other, discards[other], protected, not hand, tokens[other], known))
    pieces += map(_EVENTS[seat].__getitem__, current._facts)
    return b"".join(pieces)


def pack_result(ended: Round, seat: int) -> bytes:
    """The `RoundResult` of a round that is over."""
    outcome = pb.RoundResult(winners=ended.winners, spy_bonus=ended.spy_bonus, tokens=ended._tokens)
    events = [_result_event(fact, seat) for fact in ended._facts]
    return outcome.SerializeToString() + b"".join(events)


# By identity, since the rules make each list of moves once and hashing one is slow. An entry
# holds its list, so that the id cannot pass to another.
_LEGAL: dict[int, tuple[bytes, tuple[Move, ...]]] = {}


def _pack_legal(moves: tuple[Move, ...]) -> tuple[bytes, tuple[Move, ...]]:
    legal = pb.LegalMoves(moves=map(wire.move_message, moves))
    return _LEGAL.setdefault(id(moves), (pb.View(legal=legal).SerializeToString(), moves))


@cache
def _hand(hand: tuple[Card, ...], deck_size: int) -> bytes:
    return pb.View(hand=wire.card_numbers(hand), deck_size=deck_size).SerializeToString()


@cache
def _face_up(cards: tuple[Card, ...]) -> bytes:
    return pb.View(face_up=wire.card_numbers(cards)).SerializeToString()


@cache
def _unseen(tally: int) -> bytes:
    return pb.View(unseen=wire.card_numbers(tallied(tally))).SerializeToString()


@lru_cache(maxsize=1 << 14)
def _player(
    seat: int,
    discards: tuple[Card, ...],
    protected: int,
    out: bool,
    tokens: int,
    known: Card | None,
) -> bytes:
    player = _standing(seat, protected, out, tokens, known) + _discards(discards)
    return nested(pb.View.PLAYERS_FIELD_NUMBER, player)


@lru_cache(maxsize=1 << 12)
def _standing(seat: int, protected: int, out: bool, tokens: int, known: Card | None) -> bytes:
    return pb.Player(
        seat=seat,
        protected=bool(protected),
        out=out,
        tokens=tokens,
        known_card=wire.card_number(known),
    ).SerializeToString()


@lru_cache(maxsize=1 << 13)
def _discards(cards: tuple[Card, ...]) -> bytes:
    return pb.Player(discards=wire.card_numbers(cards)).SerializeToString()


class _SeenFrom(dict[Fact, bytes]):
    """Facts as entries of one seat's `View.events`."""

    def __init__(self, seat: int) -> None:
        self._seat = seat

    def __missing__(self, fact: Fact) -> bytes:
        event = wire.event_message(fact.seen[self._seat])
        return self.setdefault(fact, pb.View(events=[event]).SerializeToString())


_EVENTS = [_SeenFrom(seat) for seat in range(6)]


@cache
def _result_event(fact: Fact, seat: int) -> bytes:
    return pb.RoundResult(events=[wire.event_message(fact.seen[seat])]).SerializeToString()
