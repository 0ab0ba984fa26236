"""Follows a game as it goes, whole or from one seat, and tells it in words or as JSON."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from arena.model.games import Cause, Fault, StoredGame
from arena.results import documents
from arena.results.documents import CardName, Document, GameSummary
from arena.results.replay.narration import cards, describe, describe_view, winners
from arena_sdk.rules import Card, Rules, events
from arena_sdk.rules.engine import Game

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
    replay = game.replay()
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
        case RoundEnded(seats, spy_bonus, tokens):
            spy = "" if spy_bonus is None else f" {names[spy_bonus]} takes a token for the Spy."
            score = ", ".join(f"{name} {count}" for name, count in zip(names, tokens, strict=True))
            return [f"{_MARGIN}{winners(seats, names, 'share')} the round.{spy} Tokens: {score}."]
        case GameEnded(ranks):
            first = [seat for seat, rank in enumerate(ranks) if rank == 1]
            return ["", f"{winners(first, names, 'share')} the game."]


class ToldRound(Document):
    """A card that was not seen is null."""

    face_up: Sequence[CardName]
    events: list[dict[str, Any]]
    winners: Sequence[int] = ()
    spy_bonus: int | None = None
    tokens: Sequence[int] = ()


class ToldGame(GameSummary):
    rules: Rules
    seat: int | None
    rounds: list[ToldRound]


def in_rounds(moments: Iterable[Moment]) -> list[ToldRound]:
    rounds: list[ToldRound] = []
    for moment in moments:
        match moment:
            case RoundStarted(_, face_up):
                rounds.append(ToldRound(face_up=face_up, events=[]))
            case Happened(event, move, cause):
                entry = {"kind": type(event).__name__.lower(), **_fields(event)}
                entry |= {"move": move} if move else {}
                entry |= {"fault": cause.kind, "message": cause.message} if cause else {}
                rounds[-1].events.append(entry)
            case Printed():
                rounds[-1].events.append({"kind": "printed", **_fields(moment)})
            case RoundEnded():
                rounds[-1] = ToldRound.of(rounds[-1], **vars(moment))
    return rounds


def _fields(record: events.Event | Moment) -> dict[str, Any]:
    return {field.name: _plain(getattr(record, field.name)) for field in fields(record)}


def _plain(value: object) -> Any:
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return value.name.lower() if isinstance(value, Card) else value


class ExplainedFault(documents.Fault):
    message: str
    detail: str
    view: list[str]


class ExplainedGame(GameSummary):
    faults: Sequence[ExplainedFault | documents.Fault]


def explained(game: StoredGame, bots: Collection[str] | None) -> ExplainedGame:
    """With the faults of `bots` explained, or those of all."""
    faults = [
        ExplainedFault.of(
            bare, message=own.cause.message, detail=own.cause.detail, view=position_at(game, own)
        )
        if bots is None or bare.bot in bots
        else bare
        for bare, own in zip(GameSummary.of_game(game).faults, game.faults, strict=True)
    ]
    return ExplainedGame.of_game(game, faults=faults)


def position_at(game: StoredGame, fault: Fault) -> list[str]:
    return describe_view(game.replay().view_at(fault.move), game.seats)
