"""Follows a game as it goes, whole or from one seat, and tells it in words or as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from arena.model.games import Cause
from arena.model.transcript import Replay
from arena.results.documents import Document
from arena.results.replay.narration import cards, describe
from arena.store.games import StoredGame
from arena.text import listed
from arena_sdk.rules import Card, events
from arena_sdk.rules.game import Game

_MARGIN = " " * 6


@dataclass(frozen=True)
class RoundStarted:
    number: int
    face_up: tuple[Card, ...]


@dataclass(frozen=True)
class Happened:
    """`move` counts the game's decisions from 1, and is set on the event that is one."""

    event: events.Event
    move: int | None = None
    cause: Cause | None = None


@dataclass(frozen=True)
class Printed:
    seat: int
    text: str


@dataclass(frozen=True)
class RoundEnded:
    winners: tuple[int, ...]
    spy_bonus: int | None
    tokens: tuple[int, ...]


@dataclass(frozen=True)
class GameEnded:
    ranks: tuple[int, ...]
    tokens: tuple[int, ...]


Moment = RoundStarted | Happened | Printed | RoundEnded | GameEnded


class Commentary:
    """Call `news` before the first decision of `game`, and after each."""

    def __init__(self, game: Game, seat: int | None = None) -> None:
        self._game, self._seat = game, seat
        self._rounds_ended = 0
        self._events_told = 0

    def news(self, cause: Cause | None = None) -> Iterator[Moment]:
        """What has happened since the last call. `cause` is why that decision was a forfeit."""
        game, move = self._game, len(self._game.choices) or None
        for current in [*game.ended[self._rounds_ended :], *([] if game.over else [game.round])]:
            view = current.view(self._seat or 0)
            if not self._events_told:
                yield RoundStarted(self._rounds_ended + 1, view.face_up)
            seen = current.events if self._seat is None else view.events
            for event in seen[self._events_told :]:
                # Another bot's fault may quote what only that bot knew.
                yield Happened(event, move, cause if self._seat in (None, event.seat) else None)
                move = cause = None
            self._events_told = len(seen)
            if current.over:
                result = game.round_result(self._rounds_ended, view.seat)
                yield RoundEnded(result.winners, result.spy_bonus, result.tokens)
                self._rounds_ended, self._events_told = self._rounds_ended + 1, 0
        if game.over:
            yield GameEnded(game.ranks, game.tokens)


def retell(game: StoredGame, seat: int | None) -> Iterator[Moment]:
    replay = Replay(game.rules, game.transcript)
    commentary = Commentary(replay.game, seat)
    causes = {fault.move: fault.cause for fault in game.faults}
    for made, _ in enumerate(replay):
        yield from commentary.news(causes.get(made))
    yield from commentary.news(causes.get(len(replay.game.choices)))


def in_words(moment: Moment, names: Sequence[str]) -> list[str]:
    """Lines, with the number of each move in the margin. `names` are by seat."""
    match moment:
        case RoundStarted(number, face_up):
            return ["", f"Round {number}" + (f". Face up: {cards(face_up)}." if face_up else "")]
        case Happened(event, move, cause):
            lines = [f"{move or '':>4}  {describe(event, names)}"]
            if cause:
                # A server tells only the kind of another owner's fault.
                what = cause.message.rstrip(".") or f"had a fault: {cause.kind}"
                lines.append(f"{_MARGIN}It {what}.")
                lines += [f"{_MARGIN}  | {line}" for line in cause.detail.splitlines()]
            return lines
        case Printed(seat, text):
            return [f"{_MARGIN}  [{names[seat]}] {line}" for line in text.splitlines()]
        case RoundEnded(winners, spy_bonus, tokens):
            spy = "" if spy_bonus is None else f" {names[spy_bonus]} takes a token for the Spy."
            score = ", ".join(f"{name} {count}" for name, count in zip(names, tokens, strict=True))
            return [f"{_MARGIN}{_win(winners, names)} the round.{spy} Tokens: {score}."]
        case GameEnded(ranks):
            first = [seat for seat, rank in enumerate(ranks) if rank == 1]
            return ["", f"{_win(first, names)} the game."]


def as_json(moments: Iterable[Moment]) -> Document:
    """The game's `rounds`, `ranks` and `tokens`. A card that was not seen is null."""
    rounds: list[Document] = []
    document: Document = {"rounds": rounds}
    for moment in moments:
        match moment:
            case RoundStarted(_, face_up):
                rounds.append({"face_up": _plain(face_up), "events": []})
            case Happened(event, move, cause):
                entry = {"kind": type(event).__name__.lower(), **_fields(event)}
                entry |= {"move": move} if move else {}
                entry |= {"fault": cause.kind.value, "message": cause.message} if cause else {}
                rounds[-1]["events"].append(entry)
            case Printed():
                rounds[-1]["events"].append({"kind": "printed", **_fields(moment)})
            case RoundEnded():
                rounds[-1].update(_fields(moment))
            case GameEnded():
                document.update(_fields(moment))
    return document


def _win(seats: Sequence[int], names: Sequence[str]) -> str:
    return f"{listed([names[seat] for seat in seats])} {'wins' if len(seats) == 1 else 'share'}"


def _fields(record: events.Event | Moment) -> Document:
    return {field.name: _plain(getattr(record, field.name)) for field in fields(record)}


def _plain(value: object) -> Any:
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return value.name.lower() if isinstance(value, Card) else value
