"""The protocol's busiest messages as bytes. No other module writes a wire tag.

Encoded messages may be joined: the result decodes as their merge. So each small part of a view is
encoded once, by protobuf itself, and a view is a join of cached pieces. The tests hold this
equal to `Round.view`.
"""

import struct
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from arena_sdk._wire import messages
from arena_sdk.rules import Card, GameResult, Move, Round, Rules, engine
from arena_sdk.rules.engine import compact_view, history, memo
from arena_sdk.rules.events import Event
from arena_sdk.v1 import game_pb2 as game
from arena_sdk.v1 import referee_pb2 as pb

_BATCH_BYTES = 1 << 20
_WEAK_CARDS = 0xFFFF  # a tally is packed in two halves, of which there are few
# Turn(id=), Turn(game=, seed=), GameOver(game=, seed=), and Answers(answers=[Answer(turn=, move=)])
# for a move below 128.
_pack_id, _ID_BYTES, _ID_MASK = struct.Struct("<BI").pack, 5, 0xFFFFFFFF
_pack_start = struct.Struct("<BIBQ").pack
_pack_move, _MOVE_BYTES = struct.Struct("<3sIBB").pack, 9
HELD_UP = pb.Answers(held_up=True).SerializeToString()


def pack_turn(
    handle: int, seed: int, time_limit: float, current: Round, ended: Sequence[Round]
) -> bytes:
    """The turn of the seat to move, for `number_turns`."""
    view, rest = pack_view(current), _time_limit(time_limit)
    if ended:
        rest += _pack_results(pb.Turn.ROUNDS_ENDED_FIELD_NUMBER, ended, current.turn)
    start, prefix = _pack_start(0x15, handle, 0x19, seed), _view_prefix(len(view))
    size = len(start) + len(prefix) + len(view) + len(rest) + _ID_BYTES
    return b"".join((_turn_prefix(size), start, prefix, view, rest))


def number_turns(turns: Sequence[bytes], first: int) -> list[bytes]:
    """Pieces of a `Batch`."""
    return [turn + _pack_id(0x0D, number & _ID_MASK) for number, turn in enumerate(turns, first)]


def pack_game_over(handle: int, seed: int, result: GameResult, ended: Sequence[Round]) -> bytes:
    """A piece of a `Batch`."""
    notice = _pack_start(0x0D, handle, 0x11, seed)
    notice += _pack_game_result(result.seat, result.ranks, result.tokens)
    if ended:
        notice += _pack_results(pb.GameOver.ROUNDS_ENDED_FIELD_NUMBER, ended, result.seat)
    return _game_over_prefix(len(notice)) + notice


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


def plain_moves(request: bytes, first: int, end: int) -> bytes:
    """The moves in a `PlayRequest`, if the SDK packed it, and it answers turns from `first` on.

    Otherwise none, and protobuf must read it. Turn `end` has not been sent.
    """
    moves = request[len(request) % _MOVE_BYTES + _MOVE_BYTES - 1 :: _MOVE_BYTES]
    if first + len(moves) > end or not moves.isascii():
        return b""
    again = [pack_answer(turn & _ID_MASK, move) for turn, move in enumerate(moves, first)]
    return moves if request == pack_answers(b"".join(again)) else b""


def pack_view(current: Round) -> bytes:
    """The `View` of the seat whose turn it is."""
    seat = current.turn
    hand, face_up, deck_size, unseen, players = compact_view(current, seat)
    legal = _LEGAL.get(id(current.legal_moves)) or _pack_legal(current.legal_moves)
    rules, event = current.rules, _EVENTS[seat]
    pieces = [
        _seat_and_rules((seat, rules.players, rules.edition, rules.tokens)),
        legal[0],
        _hand(hand),
        _DECK_SIZES[deck_size],
        _face_up(face_up),
        _unseen(unseen & _WEAK_CARDS),
        _unseen(unseen & ~_WEAK_CARDS),
    ]
    for other, discards, protected, out, tokens, known in players:
        # One number for a key: each of a tuple's parts would be a trip to memory.
        size, card = len(discards), 0 if known is None else known + 1
        key = (((tokens * 32 + size) * 16 + card) * 8 + other) * 4 + protected * 2 + out
        start = _PLAYERS.get(key)
        if start is None:
            start = _PLAYERS[key] = _pack_player(other, size, protected, out, tokens, known)
        pieces.append(start)
        pieces.append(discards)
    for fact in history(current):
        pieces.append(event(fact))
    return b"".join(pieces)


def pack_result(ended: Round, seat: int) -> bytes:
    """The `RoundResult` of a round that is over."""
    tokens, facts = engine.tokens_won(ended), history(ended)
    outcome = game.RoundResult(winners=ended.winners, spy_bonus=ended.spy_bonus, tokens=tokens)
    return b"".join([outcome.SerializeToString(), *map(_RESULT_EVENTS[seat], facts)])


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


@memo
def _time_limit(seconds: float) -> bytes:
    return pb.Turn(time_limit_ms=round(1000 * seconds)).SerializeToString()


@lru_cache(maxsize=1 << 12)
def _pack_game_result(seat: int, ranks: tuple[int, ...], tokens: tuple[int, ...]) -> bytes:
    return pb.GameOver(seat=seat, ranks=ranks, tokens=tokens).SerializeToString()


@memo
def _seat_and_rules(seat_and_rules: tuple[int, int, str, int]) -> bytes:
    seat, rules = seat_and_rules[0], Rules(*seat_and_rules[1:])
    return game.View(seat=seat, rules=messages.rules_message(rules)).SerializeToString()


def _pack_legal(moves: tuple[Move, ...]) -> tuple[bytes, tuple[Move, ...]]:
    legal = _nested(game.View.LEGAL_FIELD_NUMBER, b"".join(map(_legal_move, moves)))
    return _LEGAL.setdefault(id(moves), (legal, moves))


@memo
def _legal_move(move: Move) -> bytes:
    return game.LegalMoves(moves=[messages.move_message(move)]).SerializeToString()


def _pack_player(
    seat: int, discards: int, protected: int, out: int, tokens: int, known: Card | None
) -> bytes:
    """All of a view's player but the last bytes, which are so many `discards`."""
    message = game.Player(seat=seat, protected=bool(protected), out=bool(out), tokens=tokens)
    message.known_card = messages.card_number(known)
    start = message.SerializeToString() + _prefix(game.Player.DISCARDS_FIELD_NUMBER, discards)
    return _prefix(game.View.PLAYERS_FIELD_NUMBER, len(start) + discards) + start


def _pack_cards(field: str, cards: Sequence[Card]) -> bytes:
    view = game.View()
    getattr(view, field).extend(messages.card_numbers(cards))
    return view.SerializeToString()


@memo
def _unseen(tally: int) -> bytes:
    return _pack_cards("unseen", engine.tallied(tally))


def _pack_event(field: int, seat: int, fact: engine.Fact) -> bytes:
    return _nested(field, _event(fact.seen[seat]))


@memo
def _event(event: Event) -> bytes:
    return messages.event_message(event).SerializeToString()


def _events(field: int) -> list[Callable[[engine.Fact], bytes]]:
    return [memo(partial(_pack_event, field, seat)) for seat in range(6)]


# By identity, since the rules make each list of moves once and hashing one is slow. An entry
# holds its list, so that the id cannot pass to another.
_LEGAL: dict[int, tuple[bytes, tuple[Move, ...]]] = {}
_turn_prefix = memo(partial(_prefix, pb.Batch.TURNS_FIELD_NUMBER))
_game_over_prefix = memo(partial(_prefix, pb.Batch.GAMES_ENDED_FIELD_NUMBER))
_view_prefix = memo(partial(_prefix, pb.Turn.VIEW_FIELD_NUMBER))
_EVENTS = _events(game.View.EVENTS_FIELD_NUMBER)
_RESULT_EVENTS = _events(game.RoundResult.EVENTS_FIELD_NUMBER)
_DECK_SIZES = [game.View(deck_size=size).SerializeToString() for size in range(22)]
_PLAYERS: dict[int, bytes] = {}
_hand = memo(partial(_pack_cards, "hand"))
_face_up = memo(partial(_pack_cards, "face_up"))
