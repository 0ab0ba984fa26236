"""The protocol's messages as lines of JSON, for a bot on standard input.

Protobuf's own JSON takes a millisecond a turn. So it encodes each small part of a view once, and a
line is a join of those pieces. The tests hold this equal to its form of the whole message.
"""

import json
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from google.protobuf.message import Message

from arena_sdk._wire import messages
from arena_sdk._wire.turns import GameOver, Turn
from arena_sdk.rules import Card, Move, Player, Round, Rules, View
from arena_sdk.rules.engine import round_result
from arena_sdk.rules.events import Event
from arena_sdk.v1 import game_pb2 as game
from arena_sdk.v1 import referee_pb2 as pb

_CARDS = {card: f'"{game.Card.Name(messages.card_number(card))}"' for card in Card}


def turn_line(turn: Turn, number: int) -> str:
    """A `Turn`."""
    view = turn.round.view(turn.round.turn)
    return (
        f'{{"id":{number},"game":{turn.game},"seed":"{turn.seed}",'
        f'"timeLimitMs":{turn.milliseconds()},"view":{_view(view)},'
        f'"roundsEnded":[{_results(turn.rounds_ended, view.seat)}]}}\n'
    )


def game_over_line(over: GameOver) -> str:
    """A `Batch` of one `GameOver`."""
    return (
        f'{{"gamesEnded":[{{"game":{over.game},"seed":"{over.seed}","seat":{over.seat},'
        f'"ranks":{_text(over.ranks)},"tokens":{_text(over.tokens)},'
        f'"roundsEnded":[{_results(over.rounds_ended, over.seat)}]}}]}}\n'
    )


def lines_of(turns: Iterable[pb.Turn], ended: Iterable[pb.GameOver]) -> str:
    """The same lines, from messages that another referee has made."""
    told = [f'{{"gamesEnded":[{_encoded(over)}]}}\n' for over in ended]
    return "".join(told + [f"{_encoded(turn)}\n" for turn in turns])


def time_up_line(number: int) -> str:
    """A `PlayResponse`."""
    return _encoded(pb.PlayResponse(time_up=pb.TimeUp(turn=number))) + "\n"


def _view(view: View) -> str:
    unseen = ",".join([_CARDS[card] for card, n in sorted(view.unseen.items()) for _ in range(n)])
    return (
        f'{{"seat":{view.seat},"rules":{_rules(view.rules)},"hand":[{_cards(view.hand)}],'
        f'"legal":{{"moves":[{_moves(view.legal_moves)}]}},'
        f'"players":[{",".join(map(_player, view.players))}],"faceUp":[{_cards(view.face_up)}],'
        f'"deckSize":{view.deck_size},"events":[{_events(view.events)}],"unseen":[{unseen}]}}'
    )


def _results(rounds: Sequence[Round], seat: int) -> str:
    return ",".join([_result(ended, seat) for ended in rounds])


def _result(ended: Round, seat: int) -> str:
    result = round_result(ended, seat)
    bonus = "" if result.spy_bonus is None else f'"spyBonus":{result.spy_bonus},'
    return (
        f'{{"winners":{_text(result.winners)},{bonus}"tokens":{_text(result.tokens)},'
        f'"events":[{_events(result.events)}]}}'
    )


def _cards(cards: Iterable[Card]) -> str:
    return ",".join(map(_CARDS.__getitem__, cards))


def _events(events: Iterable[Event]) -> str:
    return ",".join(map(_event, events))


@cache
def _rules(rules: Rules) -> str:
    return _encoded(messages.rules_message(rules))


@cache
def _moves(moves: tuple[Move, ...]) -> str:
    return ",".join(map(_move, moves))


@cache
def _move(move: Move) -> str:
    return _encoded(messages.move_message(move))


@cache
def _event(event: Event) -> str:
    return _encoded(messages.event_message(event))


@lru_cache(maxsize=1 << 12)
def _player(player: Player) -> str:
    known = '"CARD_UNSPECIFIED"' if player.known_card is None else _CARDS[player.known_card]
    return (
        f'{{"seat":{player.seat},"discards":[{_cards(player.discards)}],'
        f'"protected":{str(player.protected).lower()},"out":{str(player.out).lower()},'
        f'"tokens":{player.tokens},"knownCard":{known}}}'
    )


def _encoded(message: Message) -> str:
    from google.protobuf.json_format import MessageToDict  # most runs have no such bot

    # Zeros are written, since a reader without protobuf would not know to fill in seat 0.
    return _text(MessageToDict(message, always_print_fields_with_no_presence=True))


def _text(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
