"""Turns as the protocol's own messages, for a bot that does not read them packed.

Encoded messages may be joined: the result decodes as their merge. So protobuf encodes each small
part of a view once, and a view is a join of those pieces. The tests hold it equal to `Round.view`.
"""

from collections.abc import Iterable, Sequence
from functools import cache

from arena_sdk._wire import messages
from arena_sdk._wire.turns import GameOver, Turn
from arena_sdk.rules import Round, Rules, engine
from arena_sdk.rules.engine import codes, memo
from arena_sdk.v1 import game_pb2 as game
from arena_sdk.v1 import referee_pb2 as pb


def response(turns: Sequence[Turn], ended: Sequence[GameOver], first: int) -> bytes:
    """A `PlayResponse`, whose turns are numbered from `first`."""
    told = [_nested(pb.Batch.GAMES_ENDED_FIELD_NUMBER, _game_over(each)) for each in ended]
    asked = [
        _nested(pb.Batch.TURNS_FIELD_NUMBER, _turn(turn, number & messages.ID_MASK))
        for number, turn in enumerate(turns, first)
    ]
    return _nested(pb.PlayResponse.BATCH_FIELD_NUMBER, b"".join(told + asked))


def view(current: Round) -> bytes:
    """The `View` of the seat whose turn it is."""
    _, face_up, deck_size, unseen, players = engine.compact_view(current, current.turn)
    pieces = [_choice(engine.choice(current)), _rules(current.rules), _table((face_up, deck_size))]
    pieces.append(_unseen(unseen))
    pieces += map(_player, players)
    pieces += map(_event, engine.compact_events(current, current.turn))
    return b"".join(pieces)


def _turn(turn: Turn, number: int) -> bytes:
    message = pb.Turn(id=number, game=turn.game, seed=turn.seed, time_limit_ms=turn.milliseconds())
    results = _results(pb.Turn.ROUNDS_ENDED_FIELD_NUMBER, turn.rounds_ended, turn.round.turn)
    seen = _nested(pb.Turn.VIEW_FIELD_NUMBER, view(turn.round))
    return message.SerializeToString() + seen + results


def _game_over(over: GameOver) -> bytes:
    message = pb.GameOver(
        game=over.game, seed=over.seed, seat=over.seat, ranks=over.ranks, tokens=over.tokens
    )
    results = _results(pb.GameOver.ROUNDS_ENDED_FIELD_NUMBER, over.rounds_ended, over.seat)
    return message.SerializeToString() + results


def _results(field: int, rounds: Iterable[Round], seat: int) -> bytes:
    pieces = b""
    for ended in rounds:
        tokens = engine.tokens_won(ended)
        result = game.RoundResult(winners=ended.winners, spy_bonus=ended.spy_bonus, tokens=tokens)
        events = map(_past_event, engine.compact_events(ended, seat))
        pieces += _nested(field, b"".join([result.SerializeToString(), *events]))
    return pieces


def _nested(field: int, message: bytes) -> bytes:
    """`message` as a field that is numbered below 16."""
    prefix, size = bytearray([field << 3 | 2]), len(message)
    while size > 127:
        prefix.append(size & 127 | 128)
        size >>= 7
    prefix.append(size)
    return bytes(prefix) + message


@memo
def _choice(choice: int) -> bytes:
    seat, hand = codes.mover_of(choice)
    legal = game.LegalMoves(moves=map(messages.move_message, codes.moves_of(choice)))
    return game.View(seat=seat, hand=messages.card_numbers(hand), legal=legal).SerializeToString()


@cache
def _rules(rules: Rules) -> bytes:
    return game.View(rules=messages.rules_message(rules)).SerializeToString()


@memo
def _table(face_up_and_deck_size: tuple[int, int]) -> bytes:
    row, deck_size = face_up_and_deck_size
    face_up = messages.card_numbers(codes.cards_of(row))
    return game.View(face_up=face_up, deck_size=deck_size).SerializeToString()


@memo
def _unseen(tally: int) -> bytes:
    return game.View(unseen=messages.card_numbers(engine.tallied(tally))).SerializeToString()


@memo
def _player(compact: codes.CompactPlayer) -> bytes:
    player = messages.player_message(codes.player_of(compact))
    return game.View(players=[player]).SerializeToString()


@memo
def _event(code: int) -> bytes:
    return game.View(events=[messages.event_message(codes.event_of(code))]).SerializeToString()


@memo
def _past_event(code: int) -> bytes:
    event = messages.event_message(codes.event_of(code))
    return game.RoundResult(events=[event]).SerializeToString()
