"""A stored game as a series of pictures of the table, all-seeing or from one seat.

A seat's frames are made from that seat's views alone, so they hold no card that it did not see.
A fault is told in its own words, so give only a game that has come through `results.public`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field

from arena.model import StoredGame
from arena.replay.mistakes import CostlyMove, Mistake, marks
from arena.replay.narration import describe, describe_ending, describe_move, winners
from arena.standings.documents import CardName, Document, GameSummary
from arena_sdk.rules import Card, Move, Round, Rules, View, engine, events


class FramedSeat(Document):
    seat: int
    hand: Sequence[CardName | None] = Field(description="Null for a hidden card.")
    discards: Sequence[CardName]
    tokens: int
    protected: bool
    out: bool
    seen_by: Sequence[int] = Field((), exclude=True)
    """Who has seen the first card of `hand`."""
    chosen: int | None = Field(None, exclude=True)
    """The index in `hand` of the card being played, or being kept after a Chancellor."""


class Frame(Document):
    """The table as a decision was made, or, where `move` is null, as a round ended."""

    round: int
    move: int | None
    turn: int | None
    winners: Sequence[int]
    players: list[FramedSeat]
    face_up: Sequence[CardName]
    deck_size: int
    text: list[str]
    mistake: Mistake | None
    costly: CostlyMove | None = None
    target: int | None = Field(None, exclude=True)
    face_down: Sequence[Card | None] = Field((), exclude=True)
    unseen: Mapping[Card, int] | None = Field(None, exclude=True)


class FramedGame(GameSummary):
    rules: Rules
    seat: int | None = Field(description="Whose view this is; null for the all-seeing one.")
    frames: list[Frame]


def frames(stored: StoredGame, seat: int | None = None) -> list[Frame]:
    replay = stored.replay()
    made = _Frames(stored, replay.game, seat)
    for number, move in enumerate(replay, 1):
        made.add_outcome()
        made.add(number, move)
    made.add_outcome()
    return made.frames


class _Frames:
    """`add` pictures the table before a move, and `add_outcome` tells what came of it."""

    def __init__(self, stored: StoredGame, game: engine.Game, seat: int | None) -> None:
        self.frames: list[Frame] = []
        self._stored, self._game, self._seat = stored, game, seat
        self._round = game.round
        self._told = 0
        self._move: Move | None = None

    def add(self, number: int, move: Move | None) -> None:
        current, names = self._game.round, self._stored.seats
        self._round, self._told, self._move = current, len(current.events), move
        frame, turn = self._picture(len(self._game.decks)), current.turn
        frame.move, frame.turn = number, turn
        self.frames.append(frame)
        if move is None:
            cause = next(fault.cause for fault in self._stored.faults if fault.seat == turn)
            frame.text = [f"{names[turn]} forfeits the game.", f"It {cause.message}."]
            return
        visible = self._seat in (None, turn)
        if move.keep is None:
            frame.text = [f"{names[turn]} plays {describe_move(move, turn, names)}."]
        else:
            frame.text = [
                f"{names[turn]} keeps " + (f"the {move.keep}." if visible else "one card.")
            ]
        _mark_choice(frame.players[turn], move, visible)
        frame.target = move.target
        if visible:  # another seat's mistake can turn on a card that only it has seen
            frame.mistake, frame.costly = marks(current.view(turn), move, names)

    def add_outcome(self) -> None:
        if not self.frames:
            return
        current, last, names = self._round, self.frames[-1], self._stored.seats
        seen = current.events if self._seat is None else current.view(self._seat).events
        news = list(seen[self._told :])
        if not current.over and current.legal_moves[0].keep is None:
            news.pop()  # the draw that starts the next turn
        told = (events.Played, events.Forfeited, events.Showed)
        outcome = [describe(event, names) for event in news if not isinstance(event, told)]
        last.text += outcome or (["A miss."] if self._move and self._move.guess else [])
        if current.over:
            self.frames.append(self._ending(last, news))

    def _ending(self, last: Frame, news: Sequence[events.Event]) -> Frame:
        current, names = self._round, self._stored.seats
        frame = self._picture(last.round)
        frame.winners = current.winners
        if self._game.over and current is self._game.round:
            frame.text += describe_ending(self._game, names)
        frame.text.append(f"{winners(current.winners, names)} round {last.round}.")
        shown = [describe(event, names) for event in news if isinstance(event, events.Showed)]
        frame.text += ["The pile is empty.", *shown] if shown else ["Nobody else is left."]
        if current.spy_bonus is not None:
            frame.text.append(f"{names[current.spy_bonus]} takes a token for the Spy.")
        if not last.deck_size and any(isinstance(event, events.Drew) for event in news):
            frame.face_down = ()
        return frame

    def _picture(self, number: int) -> Frame:
        current, seat = self._round, self._seat
        if seat is None:
            views = [current.view(each) for each in range(current.rules.players)]
            hands: Sequence[tuple[Card | None, ...]] = current.hands
        else:
            views = [current.view(seat)]
            hands = [_hand_as_seen(views[0], current, other.seat) for other in views[0].players]
        witnesses = [] if current.over else views
        players = [
            FramedSeat.of(
                player,
                hand=hand,
                seen_by=[w.seat for w in witnesses if w.players[player.seat].known_card],
            )
            for player, hand in zip(views[0].players, hands, strict=True)
        ]
        blank: dict[str, Any] = {
            "move": None,
            "turn": None,
            "winners": (),
            "text": [],
            "mistake": None,
        }
        face_down = [Card(self._game.decks[number - 1][0]) if seat is None else None]
        unseen = None if seat is None else dict(views[0].unseen)
        return Frame.of(
            views[0], **blank, round=number, players=players, face_down=face_down, unseen=unseen
        )


def _hand_as_seen(view: View, current: Round, seat: int) -> tuple[Card | None, ...]:
    if seat == view.seat:
        return view.hand
    size = len(current.hands[seat])
    return (view.players[seat].known_card, None, None)[:size]


def _mark_choice(place: FramedSeat, move: Move, visible: bool) -> None:
    if visible:
        place.chosen = place.hand.index(move.keep or move.card)
    elif move.keep is None and place.hand[0] is move.card:
        place.chosen = 0
    elif move.keep is None:
        # Whether it was the card held or the card drawn is not the viewer's to know.
        place.hand, place.chosen = (place.hand[0], move.card), 1
