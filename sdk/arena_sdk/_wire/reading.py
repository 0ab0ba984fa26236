"""What a bot is sent, as the rules' values.

A view's small parts recur. So they are left as bytes when a batch is parsed, and each distinct one
is decoded once.
"""

from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any, get_args

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from arena_sdk._wire.messages import CARD_FIELDS, CARD_LIST_FIELDS, EDITIONS
from arena_sdk.rules.cards import CARDS, Card, CardCounts, Rules
from arena_sdk.rules.events import Event
from arena_sdk.rules.memo import memo
from arena_sdk.rules.moves import Move
from arena_sdk.rules.view import Player, RoundResult, View
from arena_sdk.v1 import game_pb2 as pb
from arena_sdk.v1 import referee_pb2

_CARD_OR_NONE = (None, *CARDS)
_EVENT_TYPES: dict[str, type[Event]] = {kind.__name__.lower(): kind for kind in get_args(Event)}
_SHALLOW_MESSAGES = ("View", "LegalMoves", "RoundResult")


def _shallow_protocol() -> descriptor_pool.DescriptorPool:
    """The protocol, with bytes for each message and list of cards in the shallow messages."""
    pool = descriptor_pool.DescriptorPool()
    for module in (pb, referee_pb2):
        file = descriptor_pb2.FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
        for message in file.message_type:
            for field in message.field if message.name in _SHALLOW_MESSAGES else ():
                if field.type in (field.TYPE_MESSAGE, field.TYPE_ENUM):
                    field.type = field.TYPE_BYTES
                    field.ClearField("type_name")
        pool.AddSerializedFile(file.SerializeToString())
    return pool


_SHALLOW = _shallow_protocol()


def parser(message: Any) -> Callable[[bytes], Any]:
    """Like `message.FromString`. What it returns is for `read_view` and `read_round_result`."""
    shallow = _SHALLOW.FindMessageTypeByName(message.DESCRIPTOR.full_name)
    return message_factory.GetMessageClass(shallow).FromString


_parse_legal = parser(pb.LegalMoves)


def read_round_result(message: Any, seat: int) -> RoundResult:
    return RoundResult(
        seat,
        tuple(message.winners),
        message.spy_bonus if message.HasField("spy_bonus") else None,
        tuple(message.tokens),
        _events(message.events),
    )


def read_view(message: Any) -> View:
    """The view in `message`. Most bots read little of one, so each part is decoded on first use."""
    view = object.__new__(_LazyView)
    parts = view.__dict__
    parts["_message"] = message
    parts["legal_moves"] = _moves(message.legal)
    return view


def _cards(numbers: Iterable[int]) -> tuple[Card, ...]:
    return tuple([CARDS[number - 1] for number in numbers])


def _target(message: pb.Move | pb.Played) -> int | None:
    return message.target if message.HasField("target") else None


@memo
def _rules(data: bytes) -> Rules:
    message = pb.Rules.FromString(data)
    edition = next(name for name, number in EDITIONS.items() if number == message.edition)
    return Rules(message.players, edition, message.tokens)


@memo
def _moves(data: bytes) -> tuple[Move, ...]:
    return tuple(map(_move, _parse_legal(data).moves[:]))


@memo
def _move(data: bytes) -> Move:
    move = pb.Move.FromString(data)
    guess, keep = _CARD_OR_NONE[move.guess], _CARD_OR_NONE[move.keep]
    return Move(CARDS[move.card - 1], _target(move), guess, keep, _cards(move.bottom))


@memo
def _player(data: bytes) -> Player:
    player = pb.Player.FromString(data)
    known = _CARD_OR_NONE[player.known_card]
    discards = _cards(player.discards)
    return Player(player.seat, discards, player.protected, player.out, player.tokens, known)


@memo
def _event(data: bytes) -> Event | None:
    message = pb.Event.FromString(data)
    kind = message.WhichOneof("kind")
    if kind is None:  # from a newer referee
        return None
    body = getattr(message, kind)
    values = {field.name: getattr(body, field.name) for field in fields(_EVENT_TYPES[kind])}
    for name in values.keys() & CARD_FIELDS:
        values[name] = _CARD_OR_NONE[values[name]]
    for name in values.keys() & CARD_LIST_FIELDS:
        values[name] = _cards(values[name])
    if kind == "played":
        values["target"] = _target(body)
    return _EVENT_TYPES[kind](**values)


def _events(messages: Any) -> tuple[Event, ...]:
    return tuple(filter(None, map(_event, messages[:])))


@memo
def _card_list(packed: bytes) -> tuple[Card, ...]:
    """The referee packs each list of cards, whose numbers are then a byte each."""
    return _cards(packed)


@memo
def _counts(packed: bytes) -> CardCounts:
    return CardCounts(_cards(packed))


class _Part:
    """A field of a view that decodes itself, and leaves the value in its own place."""

    def __init__(self, decode: Callable[[Any], object]) -> None:
        self._decode = decode

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, view: View | None, owner: type) -> Any:
        if view is None:
            return self
        parts = view.__dict__
        value = parts[self._name] = self._decode(parts["_message"])
        return value


def _part(decode: Callable[[Any], object]) -> Any:
    return _Part(decode)


class _LazyView(View):
    seat = _part(lambda view: view.seat)
    rules = _part(lambda view: _rules(view.rules))
    hand = _part(lambda view: _card_list(b"".join(view.hand[:])))
    players = _part(lambda view: tuple(map(_player, view.players[:])))
    face_up = _part(lambda view: _card_list(b"".join(view.face_up[:])))
    deck_size = _part(lambda view: view.deck_size)
    events = _part(lambda view: _events(view.events))
    unseen = _part(lambda view: _counts(b"".join(view.unseen[:])))


_LazyView.__qualname__ = "View"  # for its repr
