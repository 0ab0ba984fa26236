"""One round of Love Letter, as bots that search use it. `state` has the rules themselves."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import Any

from arena_sdk.rules import sight, state
from arena_sdk.rules.beliefs import Beliefs, chosen_cards
from arena_sdk.rules.cards import Card, Rules
from arena_sdk.rules.events import Dealt, Drew, Event, Forfeited, Played, Returned
from arena_sdk.rules.moves import Move
from arena_sdk.rules.sampling import Limits, Sampler
from arena_sdk.rules.view import View

# For checking a view, which must not use up the caller's random numbers.
_ANY_DRAW = Random(0)
_SEATS = [frozenset(range(players)) for players in range(7)]
_latest: Sampler | None = None  # a search samples one view many times


class Round(state.State):
    """A round with every card known, from the deal to its end.

    `deck` is the face-down card; with two players, the three face-up cards; a card for each
    seat that is not `absent`, from seat 0; then the draw pile, top first. `tokens` are those
    won before this round. The seat whose `turn` it is has already drawn.

    >>> current = Round(Rules(), Rules().deck)
    >>> current.play(Move(Card.GUARD, 1, Card.PRIEST))
    >>> current.over, current.winners
    (True, (0,))
    """

    def __init__(
        self,
        rules: Rules,
        deck: Sequence[Card],
        starter: int = 0,
        tokens: Sequence[int] = (),
        absent: Collection[int] = (),
    ) -> None:
        cards = state.checked_deck(rules, deck)
        seats = _SEATS[rules.players]
        if starter not in seats or starter in absent:
            raise ValueError(f"seat {starter} is not at the table, so it cannot start")
        if absent and (not seats.issuperset(absent) or len(seats.difference(absent)) < 2):
            raise ValueError("`absent` must name seats at the table, and leave two or more")
        if len(tokens) not in (0, rules.players):
            raise ValueError(f"`tokens` must have a number for each of {rules.players} seats")
        state.deal(self, rules, cards, starter, tuple(tokens) or (0,) * rules.players, absent)

    @staticmethod
    def sample(view: View, rng: Random, odds: Beliefs | None = None) -> Round:
        """A round that could lie behind `view`: its `view(view.seat)` is that very view.

        Every deck that agrees with what the seat has seen is equally likely, and so is every
        choice of another seat's Chancellor. Nothing is read into why anybody chose a move.

        `odds` puts your own belief in the place of that, by seat and then by card. One seat gets
        exactly its odds, less any card that it cannot hold. Several get nearly theirs, since they
        compete for the same cards. Of a seat that has drawn, they are for the card held before.

        >>> Round.sample(make_view("guard baron", known={1: "king"}), Random()).hands[1]
        (Card.KING,)
        >>> Round.sample(make_view("guard baron"), Random(), {1: {Card.GUARD: 1}}).hands[1]
        (Card.GUARD,)
        """
        global _latest
        sampler = _latest
        if sampler is None or sampler.view is not view:
            sampler = _latest = _checked_sampler(view)
        limits = chosen_cards(sampler, odds, rng) if odds else sampler.no_limits
        return _drawn(sampler, rng, limits)

    @property
    def hands(self) -> tuple[tuple[Card, ...], ...]:
        """Each seat's cards, and none for a seat that is out."""
        return sight.hands(self)

    @property
    def events(self) -> tuple[Event, ...]:
        """The round so far, with nothing hidden."""
        return tuple(sight.history(self, 0))

    def play(self, move: Move) -> None:
        """Make the move of the seat whose turn it is, or raise `IllegalMove`."""
        state.play(self, move)

    def forfeit(self, seat: int) -> None:
        """Take `seat` out of the round, on its turn or off it."""
        if self.over or seat not in range(self.rules.players):
            raise ValueError(f"seat {seat} is not in a round that is being played")
        state.forfeit(self, seat)

    def view(self, seat: int) -> View:
        """What `seat` knows now."""
        return sight.view(self, seat)

    def history(self) -> Iterator[tuple[View, Move]]:
        """Each move so far, oldest first, with the view that its player had.

        >>> current = Round(Rules(), Rules().deck)
        >>> current.play(Move(Card.PRIEST, 1))
        >>> [(view.hand, move) for view, move in current.history()]
        [((Card.GUARD, Card.PRIEST), Move(Card.PRIEST, target=1))]
        """
        happened, replay = self.events, _as_dealt(self)
        for event in happened:
            if isinstance(event, Forfeited):
                replay.forfeit(event.seat)
            elif isinstance(event, Played | Returned):
                if isinstance(event, Played):
                    move = Move(event.card, event.target, event.guess)
                else:
                    move = next(each for each in replay.legal_moves if each.bottom == event.bottom)
                yield replay.view(event.seat), move
                replay.play(move)

    def copy(self) -> Round:
        """A round that can be played on without changing this one."""
        return state.copy(self, Round.__new__(Round))

    # Compiled fields are not in `__dict__`, where pickle and copy would look.
    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        return None, {name: getattr(self, name) for name in state.FIELDS}


def deal(
    rules: Rules,
    deck: Sequence[Card],
    starter: int,
    tokens: tuple[int, ...],
    absent: Collection[int] = (),
) -> Round:
    """`Round(...)` without its checks. A short `deck` gives a short pile."""
    return state.deal(Round.__new__(Round), rules, deck, starter, tokens, absent)


def _as_dealt(current: Round) -> Round:
    """`current` as it was before the first move."""
    rules, happened, view = current.rules, current.events, current.view(0)
    aside, pile = sight.undrawn(current)
    taken = [each.card for each in happened if isinstance(each, Dealt | Drew) and each.card]
    # What a Chancellor returned comes after the last card of the deck.
    deck = [aside, *view.face_up, *taken, *pile][: len(rules.deck)]
    dealt = [each.seat for each in happened if isinstance(each, Dealt)]
    tokens = [
        player.tokens - (player.seat in current.winners) - (player.seat == current.spy_bonus)
        for player in view.players
    ]
    starter = happened[len(dealt)].seat
    return deal(rules, deck, starter, tuple(tokens), _SEATS[rules.players].difference(dealt))


def _drawn(sampler: Sampler, rng: Random, limits: Limits) -> Round:
    deck, script = sampler.draw(rng, limits)
    drawn = deal(sampler.view.rules, deck, sampler.starter, sampler.tokens, sampler.absent)
    for action in script:
        if isinstance(action, int):
            drawn.forfeit(action)
        else:
            state.apply(drawn, action)
    drawn._tokens = sampler.tokens  # those of a round that is over already include its prize
    return drawn


def _checked_sampler(view: View) -> Sampler:
    try:
        sampler = Sampler(view)
        if _drawn(sampler, _ANY_DRAW, sampler.no_limits).view(view.seat) == view:
            return sampler
    except (IndexError, ValueError):
        pass
    raise ValueError(
        "no round could lie behind this view, whose events do not lead to its other fields; "
        "to make up a view, use arena_sdk.testing.make_view"
    )
