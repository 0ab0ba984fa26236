"""A stored game as a series of pictures of the table, all-seeing or from one seat.

A seat's frames are made from that seat's views alone, so they hold no card that it did not see.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from arena.model.transcript import Replay
from arena.results.replay.mistakes import Mistake, sure_mistake
from arena.results.replay.narration import describe, describe_move
from arena.store.games import StoredGame
from arena.text import listed
from arena_sdk.rules import Card, Move, Round, View, events
from arena_sdk.rules.game import Game


@dataclass(frozen=True)
class Place:
    """One seat. A card in `hand` is `None` where it is hidden; `seen_by` have seen the first."""

    seat: int
    hand: tuple[Card | None, ...]
    discards: tuple[Card, ...]
    tokens: int
    protected: bool
    out: bool
    seen_by: tuple[int, ...]
    chosen: int | None = None
    """The index in `hand` of the card being played, or being kept after a Chancellor."""


@dataclass(frozen=True)
class Frame:
    """The table as a decision was made, or, with no `move`, as a round ended.

    `round` and `move` count from 1 over the game, as a fault's `move` does.
    """

    round: int
    move: int | None
    turn: int | None
    target: int | None
    winners: tuple[int, ...]
    places: tuple[Place, ...]
    face_up: tuple[Card, ...]
    face_down: tuple[Card | None, ...]
    pile: int
    unseen: Mapping[Card, int] | None
    headline: str
    outcome: tuple[str, ...] = ()
    mistake: Mistake | None = None


def frames(stored: StoredGame, seat: int | None = None) -> list[Frame]:
    replay = Replay(stored.rules, stored.transcript)
    film = _Film(stored, replay.game, seat)
    for number, move in enumerate(replay, 1):
        film.settle()
        film.shoot(number, move)
    film.settle()
    return film.frames


class _Film:
    """`shoot` pictures the table before a move, and `settle` adds what came of it."""

    def __init__(self, stored: StoredGame, game: Game, seat: int | None) -> None:
        self.frames: list[Frame] = []
        self._stored, self._game, self._seat = stored, game, seat
        self._round = game.round
        self._told = 0
        self._move: Move | None = None

    def shoot(self, number: int, move: Move | None) -> None:
        current, names = self._game.round, self._stored.seats
        self._round, self._told, self._move = current, len(current.events), move
        turn = current.turn
        frame = replace(self._picture(len(self._game.decks)), move=number, turn=turn)
        if move is None:
            kind = next(fault.cause.kind for fault in self._stored.faults if fault.seat == turn)
            self.frames.append(replace(frame, headline=f"{names[turn]} forfeits the game: {kind}."))
            return
        visible = self._seat in (None, turn)
        if move.keep is None:
            headline = f"{names[turn]} plays {describe_move(move, turn, names)}."
        else:
            headline = f"{names[turn]} keeps " + (f"the {move.keep}." if visible else "one card.")
        places = list(frame.places)
        places[turn] = _choosing(places[turn], move, visible)
        # Another seat's mistake can turn on a card that only it has seen.
        mistake = sure_mistake(current.view(turn), move, names) if visible else None
        self.frames.append(
            replace(
                frame, target=move.target, places=tuple(places), headline=headline, mistake=mistake
            )
        )

    def settle(self) -> None:
        if not self.frames:
            return
        current, last, names = self._round, self.frames[-1], self._stored.seats
        seen = current.events if self._seat is None else current.view(self._seat).events
        news = list(seen[self._told :])
        if not current.over and current.legal_moves[0].keep is None:
            news.pop()  # the draw that starts the next turn
        told = (events.Played, events.Forfeited, events.Showed)
        outcome = [describe(event, names) for event in news if not isinstance(event, told)]
        if self._move and self._move.guess and not outcome:
            outcome = ["A miss."]
        self.frames[-1] = replace(last, outcome=tuple(outcome))
        if current.over:
            self.frames.append(self._ending(last, news))

    def _ending(self, last: Frame, news: Sequence[events.Event]) -> Frame:
        current, names = self._round, self._stored.seats
        frame = self._picture(last.round)
        shown = [describe(event, names) for event in news if isinstance(event, events.Showed)]
        outcome = ["The pile is empty.", *shown] if shown else ["Nobody else is left."]
        if current.spy_bonus is not None:
            outcome.append(f"{names[current.spy_bonus]} takes a token for the Spy.")
        headline = f"{_win([names[seat] for seat in current.winners])} round {last.round}."
        if self._game.over and current is self._game.round:
            first = [name for name, rank in zip(names, self._game.ranks, strict=True) if rank == 1]
            outcome, headline = [headline, *outcome], f"{_win(first)} the game."
        taken = not last.pile and any(isinstance(event, events.Drew) for event in news)
        return replace(
            frame,
            winners=current.winners,
            face_down=() if taken else frame.face_down,
            headline=headline,
            outcome=tuple(outcome),
        )

    def _picture(self, number: int) -> Frame:
        current, seat = self._round, self._seat
        if seat is None:
            views = [current.view(each) for each in range(current.rules.players)]
            hands: Sequence[tuple[Card | None, ...]] = current.hands
        else:
            views = [current.view(seat)]
            hands = [_hand_as_seen(views[0], current, other.seat) for other in views[0].players]
        view = views[0]
        places = [
            Place(
                player.seat,
                hands[player.seat],
                player.discards,
                player.tokens,
                player.protected,
                player.out,
                () if current.over else _witnesses(views, player.seat),
            )
            for player in view.players
        ]
        return Frame(
            round=number,
            move=None,
            turn=None,
            target=None,
            winners=(),
            places=tuple(places),
            face_up=view.face_up,
            face_down=(self._game.decks[number - 1][0] if seat is None else None,),
            pile=view.deck_size,
            unseen=None if seat is None else view.unseen,
            headline="",
        )


def _hand_as_seen(view: View, current: Round, seat: int) -> tuple[Card | None, ...]:
    if seat == view.seat:
        return view.hand
    size = len(current.hands[seat])
    return (view.players[seat].known_card, None, None)[:size]


def _witnesses(views: Sequence[View], seat: int) -> tuple[int, ...]:
    return tuple(view.seat for view in views if view.players[seat].known_card)


def _choosing(place: Place, move: Move, visible: bool) -> Place:
    if visible:
        return replace(place, chosen=place.hand.index(move.keep or move.card))
    if move.keep is not None:
        return place
    if place.hand[0] is move.card:
        return replace(place, chosen=0)
    # Whether it was the card held or the card drawn is not the viewer's to know.
    return replace(place, hand=(place.hand[0], move.card), chosen=1)


def _win(names: list[str]) -> str:
    return f"{listed(names)} {'wins' if len(names) == 1 else 'win'}"
