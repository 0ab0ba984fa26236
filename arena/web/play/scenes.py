"""The table at one moment, as the person sees it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from arena_sdk.rules import Card, View, events

PERSON = 0
"""The person's seat. It starts the game."""


@dataclass(frozen=True)
class TableScene:
    """It has `winners` once its round is over, and `ranks` once the game is."""

    view: View
    round: int
    winners: tuple[int, ...]
    spy_bonus: int | None
    ranks: tuple[int, ...]

    @cached_property
    def hands(self) -> list[tuple[Card | None, ...]]:
        """By seat, with `None` for a card that the person has not seen."""
        held: Counter[int] = Counter()
        known = {player.seat: player.known_card for player in self.view.players}
        for event in self.view.events:
            match event:
                case events.Dealt() | events.Drew():
                    held[event.seat] += 1
                case events.Played() | events.Discarded():
                    held[event.seat] -= 1
                case events.Returned() | events.Eliminated():
                    held[event.seat] = int(isinstance(event, events.Returned))
                case events.Showed():
                    known[event.seat] = event.card
        return [
            self.view.hand if seat == PERSON else (card, None, None)[: held[seat]]
            for seat, card in known.items()
        ]

    def state(self, seat: int) -> str:
        player = self.view.players[seat]
        if seat in self.winners:
            return "winner"
        if player.out:
            return "out"
        if len(self.hands[seat]) > 1:
            return "to play"
        return "protected" if player.protected and not self.winners else ""
