"""A round in words, told to the person who plays it, with the reason for all that happens."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.replay.narration import a
from arena.text import listed
from arena.web.play.scenes import PERSON, TableScene
from arena_sdk.rules import Card, events

_OUT_BY = {
    Card.GUARD: "Right!",
    Card.BARON: "The weaker card loses.",
    Card.PRINCE: "Nobody may let the Princess go.",
    Card.PRINCESS: "Nobody may let the Princess go.",
}


@dataclass(frozen=True)
class Storyteller:
    """It knows the `opponent`'s name, and the number of `players`."""

    opponent: str
    players: int

    def name(self, seat: int) -> str:
        if seat == PERSON:
            return "you"
        return self.opponent if self.players == 2 else f"{self.opponent} {seat}"

    def turns(self, scene: TableScene) -> list[list[str]]:
        """The sentences of the deal, and then of each turn."""
        happened = scene.view.events
        told: list[list[str]] = [[]]
        for before, event, after in zip(
            (None, *happened), happened, (*happened[1:], None), strict=False
        ):
            if isinstance(event, events.Played):
                told.append([])
            told[-1] += self._sentences(before, event, after)
        return told

    def ending(self, scene: TableScene) -> list[str]:
        """Of a round that is over: who won, and then why."""
        shown = [
            f"{self._does(each.seat, 'show')} {a(each.card)}."
            for each in scene.view.events
            if isinstance(each, events.Showed)
        ]
        why = ["The pile is empty, so the strongest card wins.", *shown]
        told = [
            self._win(scene.winners, f"round {scene.round}"),
            *(why if shown else ["Nobody else is left in the round."]),
        ]
        if scene.spy_bonus is not None:
            told.append(f"{self._does(scene.spy_bonus, 'take')} a token for the only Spy.")
        first = [seat for seat, rank in enumerate(scene.ranks) if rank == 1]
        return [self._win(first, "the game"), *told] if first else told

    def _sentences(
        self, before: events.Event | None, event: events.Event, after: events.Event | None
    ) -> list[str]:
        seat, knocked_out = event.seat, isinstance(after, events.Eliminated)
        match event:
            case events.Dealt(card=Card() as card):
                return [f"You are dealt {a(card)}."]
            case events.Drew(card=Card() as card):
                return [f"You draw {a(card)}."]
            case events.Drew() if isinstance(before, events.Discarded):
                return [f"{self._does(seat, 'draw')} another."]
            case events.Played():
                return self._play(event, knocked_out)
            case events.Saw(target=target, card=card):
                what = a(card) if card else f"{self._whose(target)} card"
                return [f"{self._does(seat, 'see')} {what}."]
            case events.Compared(_, target, card, theirs):
                met = f"It is {self._whose(seat)} {card} against {self._whose(target)} {theirs}."
                tie = [] if knocked_out else ["A tie, so both stay in."]
                return [met if card else "They compare cards in secret.", *tie]
            case events.Discarded(card=card):
                return [f"{self._does(seat, 'discard')} {a(card)}."]
            case events.Swapped(card=None):
                return ["They swap cards."]
            case events.Swapped(_, _, card, theirs):
                given, taken = (card, theirs) if seat == PERSON else (theirs, card)
                return [f"You give {a(given)}, and get {a(taken)}."]
            case events.Returned(_, count, bottom):
                what = listed([a(card) for card in bottom]) or ("a card", "two cards")[count - 1]
                return [f"{self._does(seat, 'put')} {what} under the pile."]
            case events.Eliminated(_, by, card):
                out = "You are out" if seat == PERSON else f"{self.name(seat)} is out"
                return [_OUT_BY[by], f"{out}, holding {a(card)}." if card else f"{out}."]
        return []

    def _play(self, event: events.Played, knocked_out: bool) -> list[str]:
        seat, card, target = event.seat, event.card, event.target
        words = f"{self._does(seat, 'play')} {a(card)}"
        if target is not None:
            itself = "yourself" if seat == PERSON else "itself"
            words += f" on {itself if target == seat else self.name(target)}"
        if event.guess:
            return [f"{words}, guessing {event.guess}.", *([] if knocked_out else ["A miss."])]
        if card is Card.HANDMAID:
            return [f"{words}.", f"Nobody can target {self.name(seat)} for a turn."]
        if target is None and card in (Card.GUARD, Card.PRIEST, Card.BARON, Card.KING):
            return [f"{words}.", "Everybody else is protected, so nothing happens."]
        return [f"{words}."]

    def _does(self, seat: int, verb: str) -> str:
        return f"You {verb}" if seat == PERSON else f"{self.name(seat)} {verb}s"

    def _whose(self, seat: int) -> str:
        return "your" if seat == PERSON else f"{self.name(seat)}'s"

    def _win(self, seats: Sequence[int], what: str) -> str:
        who = listed(["You" if seat == PERSON else self.name(seat) for seat in sorted(seats)])
        mark = "!" if PERSON in seats else "."
        return f"{who} {'win' if PERSON in seats or seats[1:] else 'wins'} {what}{mark}"
