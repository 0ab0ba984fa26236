"""Follows a game as it goes, whole or from one seat, and tells it in words and as a document."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from arena.model import Cause, Fault, StoredGame
from arena.replay.mistakes import CostlyMove, Mistake, marks
from arena.replay.narration import cards, describe, describe_ending, describe_view, winners
from arena.standings import documents
from arena.standings.documents import CardName, Document, GameSummary
from arena.text import counted
from arena_sdk.rules import Card, RoundResult, Rules, View, events
from arena_sdk.rules.engine import Game

_MARGIN = " " * 6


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


class Commentary:
    """Call `news` before the first decision of `game`, and after each. `names` are by seat."""

    def __init__(self, game: Game, names: Sequence[str], seat: int | None = None) -> None:
        self.game, self.rounds = game, list[ToldRound]()
        self._names, self._seat = names, seat
        self._rounds_ended = self._events_told = 0

    def news(
        self, cause: Cause | None = None, mark: Mistake | CostlyMove | None = None
    ) -> Iterator[str]:
        """Lines on what has happened since the last call. `cause` is why that was a forfeit, and
        `mark` what was wrong with the move."""
        game, move = self.game, len(self.game.choices) or None
        for current in [*game.ended[self._rounds_ended :], *([] if game.over else [game.round])]:
            view = current.view(self._seat or 0)
            if not self._events_told:
                yield from self._start_round(view)
            seen = current.events if self._seat is None else view.events
            for event in seen[self._events_told :]:
                # Another bot's fault may quote what only that bot knew.
                yield from self._event(
                    event, move, cause if self._seat in (None, event.seat) else None
                )
                if mark:
                    yield self._marked(mark)
                move = cause = mark = None
            self._events_told = len(seen)
            if current.over:
                yield self._end_round(game.round_result(self._rounds_ended, view.seat))
        if game.over:
            yield "\n" + " ".join(describe_ending(game, self._names, "share"))

    def printed(self, seat: int, text: str) -> list[str]:
        self.rounds[-1].events.append({"kind": "printed", "seat": seat, "text": text})
        return [f"{_MARGIN}  [{self._names[seat]}] {line}" for line in text.splitlines()]

    def _start_round(self, view: View) -> Iterator[str]:
        if not self.rounds:
            seats = ", ".join(f"{seat} {name}" for seat, name in enumerate(self._names))
            tokens = counted(view.rules.tokens, "token")
            yield f"The {view.rules.edition} edition, first to {tokens}. Seats: {seats}."
        self.rounds.append(ToldRound(face_up=view.face_up, events=[]))
        yield f"\nRound {len(self.rounds)}" + f". Face up: {cards(view.face_up)}." * bool(
            view.face_up
        )

    def _event(self, event: events.Event, move: int | None, cause: Cause | None) -> Iterator[str]:
        """`move` counts the game's decisions from 1, and is set on the event that is one."""
        entry = {name: _plain(value) for name, value in asdict(event).items()}
        entry |= {"move": move} if move else {}
        entry |= {"fault": cause.kind, "message": cause.message} if cause else {}
        self.rounds[-1].events.append({"kind": type(event).__name__.lower(), **entry})
        yield f"{move or '':>4}  {describe(event, self._names)}"
        if cause:
            # A server tells only the kind of another owner's fault.
            yield f"{_MARGIN}It {cause.message.rstrip('.') or f'had a fault: {cause.kind}'}."
            yield from (f"{_MARGIN}  | {line}" for line in cause.detail.splitlines())

    def _marked(self, mark: Mistake | CostlyMove) -> str:
        sure = isinstance(mark, Mistake)
        self.rounds[-1].events[-1]["mistake" if sure else "costly"] = mark.model_dump(mode="json")
        return f"{_MARGIN}  {'Sure mistake' if sure else 'Costly move'}. {mark.why}"

    def _end_round(self, result: RoundResult) -> str:
        names, spy = self._names, result.spy_bonus
        self.rounds[-1] = ToldRound.of(
            result, face_up=self.rounds[-1].face_up, events=self.rounds[-1].events
        )
        self._rounds_ended, self._events_told = self._rounds_ended + 1, 0
        bonus = "" if spy is None else f" {names[spy]} takes a token for the Spy."
        score = ", ".join(
            f"{name} {count}" for name, count in zip(names, result.tokens, strict=True)
        )
        return (
            f"{_MARGIN}{winners(result.winners, names, 'share')} the round.{bonus} Tokens: {score}."
        )


def retell(game: StoredGame, seat: int | None) -> tuple[list[str], ToldGame]:
    replay, causes = game.replay(), {fault.move: fault.cause for fault in game.faults}
    commentary = Commentary(replay.game, game.seats, seat)
    lines, mark = list[str](), None
    for made, move in enumerate(replay):
        lines += commentary.news(causes.get(made), mark)
        current, mark = replay.game.round, None
        if move and seat in (None, current.turn):  # a mark can turn on what only its seat has seen
            sure, costly = marks(current.view(current.turn), move, game.seats)
            mark = sure or costly
    lines += commentary.news(causes.get(len(replay.game.choices)), mark)
    return lines, ToldGame.of_game(game, seat=seat, rounds=commentary.rounds)


class ExplainedFault(documents.FaultDocument):
    message: str
    detail: str
    view: list[str]


class ExplainedGame(GameSummary):
    faults: Sequence[ExplainedFault | documents.FaultDocument]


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


def _plain(value: object) -> Any:
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return value.name.lower() if isinstance(value, Card) else value
