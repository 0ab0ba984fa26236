"""What an author asks first: how a bot goes out, how its Guards and Barons fare, when it wins."""

from itertools import pairwise
from typing import NamedTuple, Self

from pydantic import Field

from arena.replay.habits import Ending, ending_for
from arena.standings.documents import Document
from arena_sdk.rules import Round, Rules, events

_LOSSES = {
    Ending.GUARD: "Rounds lost to a Guard",
    Ending.BARON: "  to a Baron, its own or not",
    Ending.PRINCE: "  to a Prince on its Princess",
    Ending.PRINCESS: "  by playing the Princess",
    Ending.SHOWDOWN: "  at the showdown",
}
_PLACES = ("Rounds won when it plays 1st", "  2nd", "  3rd", "  4th", "  5th", "  6th")


class Frequency(NamedTuple):
    times: int
    chances: int

    def __str__(self) -> str:
        """With Agresti and Coull's 95% margin, in points."""
        if not self.chances:
            return "-"
        centre = (self.times + 2) / (self.chances + 4)
        margin = 196 * (centre * (1 - centre) / (self.chances + 4)) ** 0.5
        return f"{self.times / self.chances:.1%} ±{margin:.1f}"


class PlayFigures(Document):
    rounds_lost: dict[Ending, int]
    guards: int = Field(default=0, description="Those that made a guess.")
    guards_hit: int = 0
    barons: int = Field(default=0, description="Those that it played at somebody.")
    barons_lost: int = 0
    rounds_by_turn_order: list[int] = Field(description="From those that it started.")
    won_by_turn_order: list[int]

    @classmethod
    def blank(cls, rules: Rules) -> Self:
        return cls(
            rounds_lost=dict.fromkeys(Ending, 0),
            rounds_by_turn_order=[0] * rules.players,
            won_by_turn_order=[0] * rules.players,
        )

    def count(self, ended: Round, seat: int, place: int) -> None:
        """Add a round in which `seat` had this `place` in the turn order."""
        self.rounds_by_turn_order[place] += 1
        if seat in ended.winners:
            self.won_by_turn_order[place] += 1
        elif ending := ending_for(ended, seat):
            self.rounds_lost[ending] += 1
        for event, sequel in pairwise([*ended.events, None]):
            if event and event.seat == seat:
                out = sequel.seat if isinstance(sequel, events.Eliminated) else None
                if isinstance(event, events.Compared):
                    self.barons += 1
                    self.barons_lost += out == seat
                elif isinstance(event, events.Played) and event.guess:
                    self.guards += 1
                    self.guards_hit += out == event.target

    def rates(self) -> dict[str, Frequency]:
        """By their labels in a table."""
        rounds = sum(self.rounds_by_turn_order)
        places = map(Frequency, self.won_by_turn_order, self.rounds_by_turn_order)
        return {
            **{label: Frequency(self.rounds_lost[how], rounds) for how, label in _LOSSES.items()},
            "Its Guards that hit": Frequency(self.guards_hit, self.guards),
            "Its Barons that lose": Frequency(self.barons_lost, self.barons),
            **dict(zip(_PLACES, places, strict=False)),
        }


def turn_order(ended: Round) -> list[int]:
    """The seats that were dealt in, from the one that started."""
    told = ended.events
    seats = [event.seat for event in told if isinstance(event, events.Dealt)]
    first = seats.index(told[len(seats)].seat)
    return seats[first:] + seats[:first]
