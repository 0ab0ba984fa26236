"""The protocol's busiest messages as bytes. No other module writes a wire tag.

Encoded messages may be joined: the result decodes as their merge. So each small part of a view is
encoded once, by protobuf itself, and a view is a join of cached pieces. The tests hold this
equal to `Round.view`.
"""

import struct
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import TypeVar

from arena_sdk._wire import messages
from arena_sdk.rules import Card, GameResult, Move, Round, Rules, engine
from arena_sdk.v1 import game_pb2 as game
from arena_sdk.v1 import referee_pb2 as pb

K = TypeVar("K")
_BATCH_BYTES = 1 << 20
_WEAK_CARDS = 0xFFFF  # a tally is packed in two halves, of which there are few
# Turn(id=, game=, seed=), and Answers(answers=[Answer(turn=, move=)]) for a move below 128.
_pack_turn_start = struct.Struct("<BIBIBQ").pack
_pack_move = struct.Struct("<3sIBB").pack
HELD_UP = pb.Answers(held_up=True).SerializeToString()


def pack_turn(
    number: int, handle: int, seed: int, time_limit: float, current: Round, ended: Sequence[Round]
) -> bytes:
    """A piece of a `Batch`: the turn of the seat to move, with the rounds that have `ended`."""
    view = pack_view(current)
    start = _pack_turn_start(0x0D, number, 0x15, handle, 0x19, seed)
    turn = start + _pack_time_limit(time_limit) + _VIEW_PREFIXES[len(view)] + view
    if ended:
        turn += _pack_results(pb.Turn.ROUNDS_ENDED_FIELD_NUMBER, ended, current.turn)
    return _TURN_PREFIXES[len(turn)] + turn


def pack_game_over(handle: int, seed: int, result: GameResult, ended: Sequence[Round]) -> bytes:
    """A piece of a `Batch`."""
    seat, ranks, tokens = result.seat, result.ranks, result.tokens
    notice = pb.GameOver(game=handle, seed=seed, seat=seat, ranks=ranks, tokens=tokens)
    results = _pack_results(pb.GameOver.ROUNDS_ENDED_FIELD_NUMBER, ended, seat)
    return _nested(pb.Batch.GAMES_ENDED_FIELD_NUMBER, notice.SerializeToString() + results)


def pack_batches(pieces: list[bytes]) -> list[bytes]:
    """`PlayResponse`s, split so that none is too large."""
    batch = b"".join(pieces)
    if len(batch) > _BATCH_BYTES and len(pieces) > 1:
        half = len(pieces) // 2
        return pack_batches(pieces[:half]) + pack_batches(pieces[half:])
    return [_nested(pb.PlayResponse.BATCH_FIELD_NUMBER, batch)] if batch else []


def pack_answer(turn: int, result: int | pb.Failure) -> bytes:
    """A piece of an `Answers`."""
    if isinstance(result, int):
        return _pack_move(b"\x0a\x07\x0d", turn, 0x10, result)
    return pb.Answers(answers=[pb.Answer(turn=turn, failure=result)]).SerializeToString()


def pack_answers(pieces: bytes) -> bytes:
    """A `PlayRequest`."""
    return _nested(pb.PlayRequest.ANSWERS_FIELD_NUMBER, pieces)


def pack_view(current: Round) -> bytes:
    """The `View` of the seat whose turn it is."""
    seat = current.turn
    hand, face_up, deck_size, unseen, players = engine.compact_view(current, seat)
    legal = _LEGAL.get(id(current.legal_moves)) or _pack_legal(current.legal_moves)
    return b"".join(
        [
            _pack_seat(seat, current.rules),
            legal[0],
            _HANDS[hand],
            _DECK_SIZES[deck_size],
            _FACE_UP[face_up],
            _UNSEEN[unseen & _WEAK_CARDS],
            _UNSEEN[unseen & ~_WEAK_CARDS],
            *map(_pack_player, players),
            *map(_EVENTS[seat], engine.history(current)),
        ]
    )


def pack_result(ended: Round, seat: int) -> bytes:
    """The `RoundResult` of a round that is over."""
    tokens, facts = engine.tokens_won(ended), engine.history(ended)
    outcome = game.RoundResult(winners=ended.winners, spy_bonus=ended.spy_bonus, tokens=tokens)
    return b"".join([outcome.SerializeToString(), *map(_RESULT_EVENTS[seat], facts)])


class _Pieces(dict[K, bytes]):
    """Encodes each key once. On this path, a call to a cached function is too slow."""

    def __init__(self, encode: Callable[[K], bytes]) -> None:
        self._encode = encode

    def __missing__(self, key: K) -> bytes:
        return self.setdefault(key, self._encode(key))


def _prefix(number: int, size: int) -> bytes:
    """What stands before a nested message of `size` bytes, in a field numbered below 16."""
    prefix = bytearray([number << 3 | 2])
    while size > 127:
        prefix.append(size & 127 | 128)
        size >>= 7
    prefix.append(size)
    return bytes(prefix)


def _nested(number: int, message: bytes) -> bytes:
    return _prefix(number, len(message)) + message


def _pack_results(field: int, rounds: Sequence[Round], seat: int) -> bytes:
    return b"".join([_nested(field, pack_result(ended, seat)) for ended in rounds])


@lru_cache
def _pack_time_limit(seconds: float) -> bytes:
    return pb.Turn(time_limit_ms=round(1000 * seconds)).SerializeToString()


@cache
def _pack_seat(seat: int, rules: Rules) -> bytes:
    return game.View(seat=seat, rules=messages.rules_message(rules)).SerializeToString()


def _pack_legal(moves: tuple[Move, ...]) -> tuple[bytes, tuple[Move, ...]]:
    legal = game.LegalMoves(moves=map(messages.move_message, moves))
    return _LEGAL.setdefault(id(moves), (game.View(legal=legal).SerializeToString(), moves))


@lru_cache(maxsize=1 << 15)
def _pack_player(player: engine.CompactPlayer) -> bytes:
    seat, discards, protected, out, tokens, known = player
    message = game.Player(seat=seat, protected=bool(protected), out=out, tokens=tokens)
    message.known_card = messages.card_number(known)
    packed = message.SerializeToString() + _nested(game.Player.DISCARDS_FIELD_NUMBER, discards)
    return _nested(game.View.PLAYERS_FIELD_NUMBER, packed)


def _pack_cards(field: str, cards: Sequence[Card]) -> bytes:
    view = game.View()
    getattr(view, field).extend(messages.card_numbers(cards))
    return view.SerializeToString()


def _pack_event(field: int, seat: int, fact: engine.Fact) -> bytes:
    return _nested(field, messages.event_message(fact.seen[seat]).SerializeToString())


def _events(field: int) -> list[Callable[[engine.Fact], bytes]]:
    return [_Pieces(partial(_pack_event, field, seat)).__getitem__ for seat in range(6)]


# By identity, since the rules make each list of moves once and hashing one is slow. An entry
# holds its list, so that the id cannot pass to another.
_LEGAL: dict[int, tuple[bytes, tuple[Move, ...]]] = {}
_TURN_PREFIXES = _Pieces(partial(_prefix, pb.Batch.TURNS_FIELD_NUMBER))
_VIEW_PREFIXES = _Pieces(partial(_prefix, pb.Turn.VIEW_FIELD_NUMBER))
_EVENTS = _events(game.View.EVENTS_FIELD_NUMBER)
_RESULT_EVENTS = _events(game.RoundResult.EVENTS_FIELD_NUMBER)
_DECK_SIZES = [game.View(deck_size=size).SerializeToString() for size in range(22)]
_HANDS = _Pieces(partial(_pack_cards, "hand"))
_FACE_UP = _Pieces(partial(_pack_cards, "face_up"))
_UNSEEN = _Pieces[int](lambda tally: _pack_cards("unseen", engine.tallied(tally)))
