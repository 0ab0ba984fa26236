"""The protocol's own messages as the rules' values, for a referee that does not pack its turns."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import get_args

from arena_sdk._wire.messages import CARD_FIELDS, CARD_LIST_FIELDS, EDITIONS
from arena_sdk._wire.packed import Asked, Told
from arena_sdk.rules.cards import CARDS, Card, CardCounts, Rules
from arena_sdk.rules.events import Event
from arena_sdk.rules.moves import Move
from arena_sdk.rules.view import GameResult, Player, RoundResult, View
from arena_sdk.v1 import game_pb2 as game
from arena_sdk.v1 import referee_pb2 as pb

_CARD_OR_NONE = (None, *CARDS)
_EVENT_TYPES: dict[str, type[Event]] = {kind.__name__.lower(): kind for kind in get_args(Event)}


def turns(batch: pb.Batch) -> Iterator[Asked]:
    for turn in batch.turns:
        results = [_result(each, turn.view.seat) for each in turn.rounds_ended]
        yield turn.game, turn.seed, turn.time_limit_ms, results, _view(turn.view)


def games_over(batch: pb.Batch) -> Iterator[Told]:
    for over in batch.games_ended:
        results = [_result(each, over.seat) for each in over.rounds_ended]
        result = GameResult(over.seat, tuple(over.ranks), tuple(over.tokens))
        yield over.game, over.seed, results, result


def _view(view: game.View) -> View:
    edition = next(name for name, number in EDITIONS.items() if number == view.rules.edition)
    return View(
        view.seat,
        Rules(view.rules.players, edition, view.rules.tokens),
        _cards(view.hand),
        tuple(map(_move, view.legal.moves)),
        tuple(map(_player, view.players)),
        _cards(view.face_up),
        view.deck_size,
        _events(view.events),
        CardCounts(_cards(view.unseen)),
    )


def _result(result: game.RoundResult, seat: int) -> RoundResult:
    spy_bonus = result.spy_bonus if result.HasField("spy_bonus") else None
    events = _events(result.events)
    return RoundResult(seat, tuple(result.winners), spy_bonus, tuple(result.tokens), events)


def _move(move: game.Move) -> Move:
    guess, keep = _CARD_OR_NONE[move.guess], _CARD_OR_NONE[move.keep]
    return Move(CARDS[move.card - 1], _target(move), guess, keep, _cards(move.bottom))


def _player(player: game.Player) -> Player:
    discards, known = _cards(player.discards), _CARD_OR_NONE[player.known_card]
    return Player(player.seat, discards, player.protected, player.out, player.tokens, known)


def _events(events: Iterable[game.Event]) -> tuple[Event, ...]:
    """Without those of a kind that only a newer referee knows."""
    return tuple([_event(event) for event in events if event.WhichOneof("kind")])


def _event(event: game.Event) -> Event:
    kind = event.WhichOneof("kind") or ""
    body = getattr(event, kind)
    values = {field.name: getattr(body, field.name) for field in fields(_EVENT_TYPES[kind])}
    for name in values.keys() & CARD_FIELDS:
        values[name] = _CARD_OR_NONE[values[name]]
    for name in values.keys() & CARD_LIST_FIELDS:
        values[name] = _cards(values[name])
    if kind == "played":
        values["target"] = _target(body)
    return _EVENT_TYPES[kind](**values)


def _cards(numbers: Iterable[int]) -> tuple[Card, ...]:
    return tuple([CARDS[number - 1] for number in numbers])


def _target(message: game.Move | game.Played) -> int | None:
    return message.target if message.HasField("target") else None
