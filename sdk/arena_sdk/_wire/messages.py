"""The rules' values as protobuf messages."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from arena_sdk.rules.cards import Card, Rules
from arena_sdk.rules.events import Event
from arena_sdk.rules.moves import Move
from arena_sdk.rules.view import Player
from arena_sdk.v1 import game_pb2 as pb

PROTOCOL_VERSION = 1
PLAY_METHOD = "/arena_sdk.v1.RefereeService/Play"
ID_MASK = 0xFFFFFFFF
"""The numbers of turns and games wrap round."""

EDITIONS = {"classic": pb.EDITION_CLASSIC, "2019": pb.EDITION_2019}
# An event's message has the name and the fields of its record.
CARD_FIELDS = {"card", "guess", "target_card", "by"}
CARD_LIST_FIELDS = {"cards", "bottom"}


def card_number(card: Card | None) -> pb.Card.ValueType:
    return pb.Card.ValueType(0 if card is None else card + 1)


def card_numbers(cards: Iterable[Card]) -> list[pb.Card.ValueType]:
    return [card_number(card) for card in cards]


def rules_message(rules: Rules) -> pb.Rules:
    return pb.Rules(edition=EDITIONS[rules.edition], players=rules.players, tokens=rules.tokens)


def move_message(move: Move) -> pb.Move:
    return pb.Move(
        card=card_number(move.card),
        target=move.target,
        guess=card_number(move.guess),
        keep=card_number(move.keep),
        bottom=card_numbers(move.bottom),
    )


def player_message(player: Player) -> pb.Player:
    return pb.Player(
        seat=player.seat,
        discards=card_numbers(player.discards),
        protected=player.protected,
        out=player.out,
        tokens=player.tokens,
        known_card=card_number(player.known_card),
    )


def event_message(event: Event) -> pb.Event:
    values = {field.name: getattr(event, field.name) for field in fields(event)}
    for name in values.keys() & CARD_FIELDS:
        values[name] = card_number(values[name])
    for name in values.keys() & CARD_LIST_FIELDS:
        values[name] = card_numbers(values[name])
    kind: dict[str, Any] = {type(event).__name__.lower(): values}
    return pb.Event(**kind)
