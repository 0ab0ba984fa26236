"""One round of Love Letter: the rules engine of the referee, and of bots that search."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache
from random import Random
from typing import ClassVar

from arena_sdk.rules import events
from arena_sdk.rules.cards import (
    BARON,
    BYTE,
    CARDS,
    CHANCELLOR,
    FULL_TALLY,
    GUARD,
    HANDMAID,
    KING,
    PRIEST,
    PRINCE,
    PRINCESS,
    SPY,
    TALLY,
    Card,
    CardCounts,
    Rules,
    tallied,
)
from arena_sdk.rules.events import Event
from arena_sdk.rules.facts import Fact, fact
from arena_sdk.rules.moves import IllegalMove, Move, chancellor_choices, plays, why_illegal
from arena_sdk.rules.sampling import Sampler
from arena_sdk.rules.view import Player, View

# The two commonest facts, where they are quickest to find.
_DEALT = [[fact(events.Dealt, seat, card) for card in CARDS] for seat in range(6)]
_DREW = [[fact(events.Drew, seat, card) for card in CARDS] for seat in range(6)]
# For checking a view, which must not use up the caller's random numbers.
_ANY_DRAW = Random(0)

CompactPlayer = tuple[int, bytes, int, bool, int, Card | None]
"""The fields of a `Player`, with a byte for each discard."""


class Round:
    """A round with every card known, from the deal to its end.

    `deck` is the face-down card; with two players, the three face-up cards; a card for each
    seat that is not `absent`, from seat 0; then the draw pile, top first. `tokens` are those
    won before this round. The seat whose `turn` it is has already drawn.

    >>> current = Round(Rules(), Rules().deck)
    >>> current.play(Move(Card.GUARD, 1, Card.PRIEST))
    >>> current.over, current.winners
    (True, (0,))
    """

    _sampler: ClassVar[Sampler | None] = None  # the latest: a search samples one view many times

    def __init__(
        self,
        rules: Rules,
        deck: Sequence[Card],
        starter: int = 0,
        tokens: Sequence[int] = (),
        absent: Collection[int] = (),
    ) -> None:
        seats = set(range(rules.players))
        if tuple(sorted(deck)) != rules.deck or not all(type(card) is Card for card in deck):
            raise ValueError(f"the deck must be a shuffle of the {rules.edition} edition's cards")
        if starter not in seats.difference(absent):
            raise ValueError(f"seat {starter} is not at the table, so it cannot start")
        if not seats.issuperset(absent) or len(seats.difference(absent)) < 2:
            raise ValueError("`absent` must name seats at the table, and leave two or more")
        if tokens and len(tokens) != rules.players:
            raise ValueError(f"`tokens` must have a number for each of {rules.players} seats")
        self._deal(rules, deck, starter, tuple(tokens) or (0,) * rules.players, absent)

    @staticmethod
    def sample(view: View, rng: Random) -> Round:
        """A round that could lie behind `view`: its `view(view.seat)` is that very view.

        Every deck that agrees with what the seat has seen is equally likely, and so is every
        choice of another seat's Chancellor. Nothing is read into why anybody chose a move.

        >>> Round.sample(make_view("guard baron", known={1: "king"}), Random()).hands[1]
        (Card.KING,)
        """
        sampler = Round._sampler
        if sampler is None or sampler.view is not view:
            sampler = Round._sampler = _checked_sampler(view)
        return Round._drawn(sampler, rng)

    @staticmethod
    def _drawn(sampler: Sampler, rng: Random) -> Round:
        deck, script = sampler.draw(rng)
        drawn = deal(sampler.view.rules, deck, sampler.starter, sampler.tokens, sampler.absent)
        for action in script:
            if isinstance(action, int):
                drawn.forfeit(action)
            else:
                drawn._apply(action)
        drawn._tokens = sampler.tokens  # those of a round that is over already include its prize
        return drawn

    def _deal(
        self,
        rules: Rules,
        deck: Sequence[Card],
        starter: int,
        tokens: tuple[int, ...],
        absent: Collection[int],
    ) -> None:
        players = rules.players
        self.rules = rules
        self.over = False
        self.winners: tuple[int, ...] = ()
        self.legal_moves: tuple[Move, ...] = ()
        self.spy_bonus: int | None = None
        self._tokens = tokens
        self._pile = pile = list(deck)
        pile.reverse()
        self._aside = pile.pop()
        self._hidden = FULL_TALLY[rules.edition]  # the cards that are not face up
        self._face_up: tuple[Card, ...] = ()
        if players == 2:
            first, second, third = self._face_up = (pile.pop(), pile.pop(), pile.pop())
            self._hidden -= TALLY[first] + TALLY[second] + TALLY[third]
        self._hands: list[tuple[Card, ...]] = [()] * players
        self._discards = [b""] * players
        # Sets of seats are bit masks. `_seen_by[s]` is who knows the card that s held
        # before its latest draw.
        self._seen_by = [0] * players
        self._in = self._protected = 0
        self._returned_by: tuple[int, ...] = ()  # whose Chancellor put each card under the pile
        self._facts: list[Fact] = []
        for seat in range(players):
            if seat not in absent:
                card = pile.pop()
                self._hands[seat] = (card,)
                self._in |= 1 << seat
                self._facts.append(_DEALT[seat][card])
        self._start_turn(starter)

    @property
    def hands(self) -> tuple[tuple[Card, ...], ...]:
        """Each seat's cards, and none for a seat that is out."""
        return tuple(self._hands)

    @property
    def events(self) -> tuple[Event, ...]:
        """The round so far, with nothing hidden."""
        return tuple([each.happened for each in self._facts])

    def play(self, move: Move) -> None:
        """Make the move of the seat whose turn it is, or raise `IllegalMove`."""
        try:
            index = self.legal_moves.index(move)
        except ValueError:
            why = why_illegal(move, self._hands[self.turn], self.legal_moves)
            raise IllegalMove(f"seat {self.turn} {why}") from None
        self._apply(self.legal_moves[index])

    def forfeit(self, seat: int) -> None:
        """Take `seat` out of the round, on its turn or off it."""
        if self.over or seat not in range(self.rules.players):
            raise ValueError(f"seat {seat} is not in a round that is being played")
        self._facts.append(fact(events.Forfeited, seat, self._hands[seat]))
        self._put_out(seat)
        if seat == self.turn or self._in.bit_count() == 1:
            self._end_turn()
        elif self.legal_moves[0].keep is None:
            exposed = self._in & ~self._protected
            held, drawn = self._hands[self.turn]
            self.legal_moves = plays(self.rules.edition, self.turn, held, drawn, exposed)

    def view(self, seat: int) -> View:
        """What `seat` knows now."""
        if seat not in range(self.rules.players):
            raise ValueError(f"there is no seat {seat} at a table of {self.rules.players}")
        players = [_player(*player) for player in self._players(seat)]
        return View(
            seat,
            self.rules,
            self._hands[seat],
            self.legal_moves if seat == self.turn else (),
            tuple(players),
            self._face_up,
            len(self._pile),
            tuple([each.seen[seat] for each in self._facts]),
            _counts(self._unseen(seat)),
        )

    def copy(self) -> Round:
        """A round that can be played on without changing this one."""
        twin = Round.__new__(Round)
        twin.rules, twin.turn, twin.legal_moves = self.rules, self.turn, self.legal_moves
        twin.over, twin.winners, twin.spy_bonus = self.over, self.winners, self.spy_bonus
        twin._aside, twin._face_up, twin._hidden = self._aside, self._face_up, self._hidden
        twin._in, twin._protected, twin._tokens = self._in, self._protected, self._tokens
        twin._returned_by = self._returned_by
        twin._pile, twin._hands, twin._facts = self._pile[:], self._hands[:], self._facts[:]
        twin._discards, twin._seen_by = self._discards[:], self._seen_by[:]
        return twin

    def _players(self, seat: int) -> list[CompactPlayer]:
        protected, seen_by = self._protected, self._seen_by
        return [
            (
                other,
                self._discards[other],
                protected >> other & 1,
                not hand,
                self._tokens[other],
                hand[0] if seen_by[other] >> seat & 1 else None,
            )
            for other, hand in enumerate(self._hands)
        ]

    def _unseen(self, seat: int) -> int:
        tally = self._hidden
        for card in self._hands[seat]:
            tally -= TALLY[card]
        if any(self._seen_by):
            for other, witnesses in enumerate(self._seen_by):
                if witnesses >> seat & 1:
                    tally -= TALLY[self._hands[other][0]]
        if self._returned_by:
            for card, owner in zip(self._pile, self._returned_by, strict=False):
                if owner == seat:
                    tally -= TALLY[card]
        return tally

    def _start_turn(self, seat: int) -> None:
        self.turn = seat
        self._protected &= ~(1 << seat)
        held, drawn = self._hands[seat][0], self._pile.pop()
        self._hands[seat] = (held, drawn)
        self._facts.append(_DREW[seat][drawn])
        exposed = self._in & ~self._protected
        self.legal_moves = plays(self.rules.edition, seat, held, drawn, exposed)

    def _apply(self, move: Move) -> None:
        """Make a move that was taken from `legal_moves`."""
        seat = self.turn
        card, target, guess, keep, bottom = move
        if keep is not None:
            self._return_cards(seat, keep, bottom)
            self._end_turn()
            return
        held, kept = self._hands[seat]
        if card is held:
            self._seen_by[seat] = 0
        else:
            kept = held
        self._hands[seat] = (kept,)
        self._discards[seat] += BYTE[card]
        self._hidden -= TALLY[card]
        self._facts.append(fact(events.Played, seat, card, target, guess))
        if target is None:
            if card is HANDMAID:
                self._protected |= 1 << seat
            elif card is PRINCESS:
                self._eliminate(seat, PRINCESS)
            elif card is CHANCELLOR and self._pile:
                self._draw_for_chancellor(seat)
                return
        elif card is GUARD:
            if self._hands[target][0] is guess:
                self._eliminate(target, GUARD)
        elif card is PRIEST:
            self._seen_by[target] |= 1 << seat
            self._facts.append(fact(events.Saw, seat, target, self._hands[target][0]))
        elif card is BARON:
            self._compare(seat, target)
        elif card is PRINCE:
            self._discard_and_draw(target)
        elif card is KING:
            self._swap(seat, target)
        self._end_turn()

    def _compare(self, seat: int, target: int) -> None:
        mine, theirs = self._hands[seat][0], self._hands[target][0]
        self._facts.append(fact(events.Compared, seat, target, mine, theirs))
        self._seen_by[seat] |= 1 << target
        self._seen_by[target] |= 1 << seat
        if mine is not theirs:
            self._eliminate(seat if mine < theirs else target, BARON)

    def _discard_and_draw(self, seat: int) -> None:
        card = self._hands[seat][0]
        self._facts.append(fact(events.Discarded, seat, card))
        self._discard_hand(seat)
        if card is PRINCESS:
            self._eliminate(seat, PRINCE)
        else:
            drawn = self._pile.pop() if self._pile else self._aside
            self._hands[seat] = (drawn,)
            self._facts.append(fact(events.Drew, seat, drawn))

    def _swap(self, seat: int, target: int) -> None:
        hands, seen_by = self._hands, self._seen_by
        self._facts.append(fact(events.Swapped, seat, target, hands[seat][0], hands[target][0]))
        hands[seat], hands[target] = hands[target], hands[seat]
        seen_by[seat], seen_by[target] = (
            (seen_by[target] | 1 << target) & ~(1 << seat),
            (seen_by[seat] | 1 << seat) & ~(1 << target),
        )

    def _draw_for_chancellor(self, seat: int) -> None:
        for _ in range(min(2, len(self._pile))):
            card = self._pile.pop()
            self._hands[seat] += (card,)
            self._facts.append(fact(events.Drew, seat, card))
        self._seen_by[seat] = 0
        self.legal_moves = chancellor_choices(self._hands[seat])

    def _return_cards(self, seat: int, keep: Card, bottom: tuple[Card, ...]) -> None:
        self._hands[seat] = (keep,)
        self._returned_by = (seat,) * len(bottom) + self._returned_by[: len(self._pile)]
        self._pile[:0] = reversed(bottom)
        self._facts.append(fact(events.Returned, seat, len(bottom), bottom))

    def _eliminate(self, seat: int, by: Card) -> None:
        hand = self._hands[seat]
        self._facts.append(fact(events.Eliminated, seat, by, hand[0] if hand else None))
        self._put_out(seat)

    def _put_out(self, seat: int) -> None:
        self._discard_hand(seat)
        self._in &= ~(1 << seat)
        self._protected &= self._in

    def _discard_hand(self, seat: int) -> None:
        hand = self._hands[seat]
        for card in hand:
            self._hidden -= TALLY[card]
            self._discards[seat] += BYTE[card]
        self._hands[seat] = ()
        self._seen_by[seat] = 0

    def _end_turn(self) -> None:
        left = self._in
        if not left & (left - 1):
            self._finish((left.bit_length() - 1,))
        elif not self._pile:
            shown = {seat: hand[0] for seat, hand in enumerate(self._hands) if hand}
            for seat, card in shown.items():
                self._facts.append(fact(events.Showed, seat, card))
                self._seen_by[seat] = ~(1 << seat)
            best = max(shown.values())
            self._finish(tuple([seat for seat, card in shown.items() if card is best]))
        else:
            seat = (self.turn + 1) % self.rules.players
            while not left >> seat & 1:
                seat = (seat + 1) % self.rules.players
            self._start_turn(seat)

    def _finish(self, winners: tuple[int, ...]) -> None:
        self.over = True
        self.winners = winners
        self.legal_moves = ()
        tokens = list(self._tokens)
        for seat in winners:
            tokens[seat] += 1
        if self.rules.edition != "classic":
            spies = [
                s for s, cards in enumerate(self._discards) if BYTE[SPY] in cards and self._hands[s]
            ]
            if len(spies) == 1:
                self.spy_bonus = spies[0]
                tokens[spies[0]] += 1
        self._tokens = tuple(tokens)


def deal(
    rules: Rules,
    deck: Sequence[Card],
    starter: int,
    tokens: tuple[int, ...],
    absent: Collection[int] = (),
) -> Round:
    """`Round(...)` without its checks. A short `deck` gives a short pile."""
    dealt = Round.__new__(Round)
    dealt._deal(rules, deck, starter, tokens, absent)
    return dealt


apply = Round._apply
"""`Round.play` without its check, for a move that was taken from `legal_moves`."""


def undrawn(current: Round) -> tuple[Card, tuple[Card, ...]]:
    """The card that was set aside, and the pile, top first."""
    return current._aside, tuple(reversed(current._pile))


def tokens_won(current: Round) -> tuple[int, ...]:
    """By seat. Once the round is over, they include its own."""
    return current._tokens


def compact_view(
    current: Round, seat: int
) -> tuple[tuple[Card, ...], tuple[Card, ...], int, int, list[CompactPlayer]]:
    """A view's `hand`, `face_up`, `deck_size`, `unseen` (as a tally) and `players`."""
    unseen, players = current._unseen(seat), current._players(seat)
    return current._hands[seat], current._face_up, len(current._pile), unseen, players


def history(current: Round) -> Sequence[Fact]:
    """Every event, with what each seat saw of it. Equal facts are one object."""
    return current._facts


def _checked_sampler(view: View) -> Sampler:
    try:
        sampler = Sampler(view)
        if Round._drawn(sampler, _ANY_DRAW).view(view.seat) == view:
            return sampler
    except (IndexError, ValueError):
        pass
    raise ValueError(
        "no round could lie behind this view, whose events do not lead to its other fields; "
        "to make up a view, use arena_sdk.testing.make_view"
    )


@lru_cache(maxsize=1 << 14)
def _player(
    seat: int, discards: bytes, protected: int, out: bool, tokens: int, known: Card | None
) -> Player:
    cards = tuple([CARDS[byte - 1] for byte in discards])
    return Player(seat, cards, bool(protected), out, tokens, known)


@lru_cache(maxsize=1 << 13)
def _counts(tally: int) -> CardCounts:
    return CardCounts(tallied(tally))
