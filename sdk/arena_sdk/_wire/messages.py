"""The rules' values as protobuf messages, and back."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import cache, lru_cache
from typing import Any, get_args

from arena_sdk.rules.cards import CARDS, Card, CardCounts, Rules
from arena_sdk.rules.events import Event
from arena_sdk.rules.moves import Move
from arena_sdk.rules.view import Player, RoundResult, View
from arena_sdk.v1 import game_pb2 as pb

PROTOCOL_VERSION = 1
PLAY_METHOD = "/arena_sdk.v1.RefereeService/Play"

_CARD_OR_NONE = (None, *CARDS)
_EDITIONS = {"classic": pb.EDITION_CLASSIC, "2019": pb.EDITION_2019}
# An event's message has the name and the fields of its record.
_EVENT_TYPES: dict[str, type[Event]] = {kind.__name__.lower(): kind for kind in get_args(Event)}
_CARD_FIELDS = {"card", "guess", "target_card", "by"}
_CARD_LIST_FIELDS = {"cards", "bottom"}


def card_number(card: Card | None) -> pb.Card.ValueType:
    return pb.Card.ValueType(0 if card is None else card + 1)


def card_numbers(cards: Iterable[Card]) -> list[pb.Card.ValueType]:
    return [card_number(card) for card in cards]


def rules_message(rules: Rules) -> pb.Rules:
    return pb.Rules(edition=_EDITIONS[rules.edition], players=rules.players, tokens=rules.tokens)


def move_message(move: Move) -> pb.Move:
    return pb.Move(
        card=card_number(move.card),
        target=move.target,
        guess=card_number(move.guess),
        keep=card_number(move.keep),
        bottom=card_numbers(move.bottom),
    )


def event_message(event: Event) -> pb.Event:
    values = {field.name: getattr(event, field.name) for field in fields(event)}
    for name in values.keys() & _CARD_FIELDS:
        values[name] = card_number(values[name])
    for name in values.keys() & _CARD_LIST_FIELDS:
        values[name] = card_numbers(values[name])
    kind: dict[str, Any] = {type(event).__name__.lower(): values}
    return pb.Event(**kind)


def read_round_result(message: pb.RoundResult, seat: int) -> RoundResult:
    return RoundResult(
        seat,
        tuple(message.winners),
        message.spy_bonus if message.HasField("spy_bonus") else None,
        tuple(message.tokens),
        _events(message.events),
    )


def read_view(message: pb.View) -> View:
    """The view in `message`. Most bots read little of one, so each part is decoded on first use."""
    view = _LazyView.__new__(_LazyView)
    parts = view.__dict__
    parts["_message"] = message
    parts["legal_moves"] = _moves(message.legal.SerializeToString())
    return view


def _cards(numbers: Iterable[int]) -> tuple[Card, ...]:
    return tuple([CARDS[number - 1] for number in numbers])


def _target(message: pb.Move | pb.Played) -> int | None:
    return message.target if message.HasField("target") else None


@cache
def _rules(data: bytes) -> Rules:
    message = pb.Rules.FromString(data)
    edition = next(name for name, number in _EDITIONS.items() if number == message.edition)
    return Rules(message.players, edition, message.tokens)


@cache
def _moves(data: bytes) -> tuple[Move, ...]:
    return tuple(
        Move(
            CARDS[move.card - 1],
            _target(move),
            _CARD_OR_NONE[move.guess],
            _CARD_OR_NONE[move.keep],
            _cards(move.bottom),
        )
        for move in pb.LegalMoves.FromString(data).moves
    )


@lru_cache(maxsize=1 << 14)
def _player(data: bytes) -> Player:
    player = pb.Player.FromString(data)
    known = _CARD_OR_NONE[player.known_card]
    discards = _cards(player.discards)
    return Player(player.seat, discards, player.protected, player.out, player.tokens, known)


@lru_cache(maxsize=1 << 13)
def _counts(numbers: bytes) -> CardCounts:
    return CardCounts(_cards(numbers))


@cache
def _event(data: bytes) -> Event | None:
    message = pb.Event.FromString(data)
    kind = message.WhichOneof("kind")
    if kind is None:  # from a newer referee
        return None
    body = getattr(message, kind)
    values = {field.name: getattr(body, field.name) for field in fields(_EVENT_TYPES[kind])}
    for name in values.keys() & _CARD_FIELDS:
        values[name] = _CARD_OR_NONE[values[name]]
    for name in values.keys() & _CARD_LIST_FIELDS:
        values[name] = _cards(values[name])
    if kind == "played":
        values["target"] = _target(body)
    return _EVENT_TYPES[kind](**values)


def _events(messages: Iterable[pb.Event]) -> tuple[Event, ...]:
    return tuple(filter(None, [_event(message.SerializeToString()) for message in messages]))


class _Part:
    """A field of a view that decodes itself, and leaves the value in its own place."""

    def __init__(self, decode: Callable[[pb.View], object]) -> None:
        self._decode = decode

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, view: View | None, owner: type) -> Any:
        if view is None:
            return self
        parts = view.__dict__
        value = parts[self._name] = self._decode(parts["_message"])
        return value


def _part(decode: Callable[[pb.View], object]) -> Any:
    return _Part(decode)


class _LazyView(View):
    seat = _part(lambda view: view.seat)
    rules = _part(lambda view: _rules(view.rules.SerializeToString()))
    hand = _part(lambda view: _cards(view.hand))
    players = _part(lambda view: tuple([_player(p.SerializeToString()) for p in view.players]))
    face_up = _part(lambda view: _cards(view.face_up))
    deck_size = _part(lambda view: view.deck_size)
    events = _part(lambda view: _events(view.events))
    unseen = _part(lambda view: _counts(bytes(view.unseen)))


_LazyView.__qualname__ = "View"  # for its repr
