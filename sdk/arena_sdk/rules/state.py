"""The rules of one round: the engine of the referee, and of bots that search.

It is compiled where it can be, with the types in `state.pxd`.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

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
from arena_sdk.rules.facts import Fact, fact
from arena_sdk.rules.memo import memo
from arena_sdk.rules.moves import IllegalMove, Move, chancellor_choices, plays, why_illegal
from arena_sdk.rules.view import Player, View

S = TypeVar("S", bound="State")
FIELDS = (
    *("rules", "turn", "legal_moves", "over", "winners", "spy_bonus"),
    *("_tokens", "_pile", "_aside", "_hidden", "_face_up", "_hands", "_discards"),
    *("_seen_by", "_in", "_protected", "_returned_by", "_facts"),
)
# The two commonest facts, where they are quickest to find.
_DEALT = [[fact(events.Dealt, seat, card) for card in CARDS] for seat in range(6)]
_DREW = [[fact(events.Drew, seat, card) for card in CARDS] for seat in range(6)]
_SEATS = [tuple(range(players)) for players in range(7)]
_CARD_OF = {card: card for card in CARDS}  # also by any kind of number that equals it
_TALLY = TALLY  # compiled, this copy is an array

CompactPlayer = tuple[int, bytes, int, bool, int, Card | None]
"""The fields of a `Player`, with a byte for each discard."""


class State:
    """Every card's place, and who knows what. `Round` is its public face."""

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
            self._hidden -= _TALLY[first] + _TALLY[second] + _TALLY[third]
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

    def _forfeit(self, seat: int) -> None:
        self._facts.append(fact(events.Forfeited, seat, self._hands[seat]))
        self._put_out(seat)
        if seat == self.turn or not self._in & (self._in - 1):
            self._end_turn()
        elif self.legal_moves[0].keep is None:
            exposed = self._in & ~self._protected
            held, drawn = self._hands[self.turn]
            self.legal_moves = plays(self.rules.edition, self.turn, held, drawn, exposed)

    def _players(self, seat: int) -> list[CompactPlayer]:
        players = []
        for other in range(len(self._hands)):
            hand, witnesses = self._hands[other], self._seen_by[other]
            known = hand[0] if witnesses >> seat & 1 else None
            protected, tokens = self._protected >> other & 1, self._tokens[other]
            players.append((other, self._discards[other], protected, not hand, tokens, known))
        return players

    def _unseen(self, seat: int) -> int:
        tally = self._hidden
        for card in self._hands[seat]:
            tally -= _TALLY[card]
        for other in range(len(self._hands)):
            witnesses = self._seen_by[other]
            if witnesses >> seat & 1:
                tally -= _TALLY[self._hands[other][0]]
        if self._returned_by:
            for card, owner in zip(self._pile, self._returned_by, strict=False):
                if owner == seat:
                    tally -= _TALLY[card]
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
        seat = self.turn
        card, target, guess, keep, bottom = move[:]  # a plain tuple unpacks quickest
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
        self._hidden -= _TALLY[card]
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
            self._hidden -= _TALLY[card]
            self._discards[seat] += BYTE[card]
        self._hands[seat] = ()
        self._seen_by[seat] = 0

    def _end_turn(self) -> None:
        left = self._in
        if not left & (left - 1):
            self._finish((int(left).bit_length() - 1,))
        elif not self._pile:
            shown = {seat: hand[0] for seat, hand in enumerate(self._hands) if hand}
            for seat, card in shown.items():
                self._facts.append(fact(events.Showed, seat, card))
                self._seen_by[seat] = ~(1 << seat)
            best = max(shown.values())
            self._finish(tuple([seat for seat, card in shown.items() if card is best]))
        else:
            seat = (self.turn + 1) % len(self._hands)
            while not left >> seat & 1:
                seat = (seat + 1) % len(self._hands)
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
    blank: S,
    rules: Rules,
    deck: Sequence[Card],
    starter: int,
    tokens: tuple[int, ...],
    absent: Collection[int],
) -> S:
    blank._deal(rules, deck, starter, tokens, absent)
    return blank


def checked_deck(rules: Rules, deck: Sequence[Any]) -> list[Card]:
    """`deck` as cards. NumPy, for one, turns them into their numbers as it shuffles."""
    cards, tally = [], 0
    for each in deck:
        if (card := _CARD_OF.get(each)) is None:
            raise ValueError(f"the deck must hold cards, or their numbers, not {each!r:.60}")
        cards.append(card)
        tally += _TALLY[card]
    if tally != FULL_TALLY[rules.edition] or len(cards) != len(rules.deck):
        raise ValueError(f"the deck must be a shuffle of the {rules.edition} edition's cards")
    return cards


def play(current: State, move: Move) -> None:
    try:
        index = current.legal_moves.index(move)
    except ValueError:
        why = why_illegal(move, current._hands[current.turn], current.legal_moves)
        raise IllegalMove(f"seat {current.turn} {why}") from None
    current._apply(current.legal_moves[index])


def apply(current: State, move: Move) -> None:
    """`Round.play` without its check, for a move that was taken from `legal_moves`."""
    current._apply(move)


def forfeit(current: State, seat: int) -> None:
    current._forfeit(seat)


def view(current: State, seat: int) -> View:
    if seat not in _SEATS[len(current._hands)]:
        raise ValueError(f"there is no seat {seat} at a table of {len(current._hands)}")
    place = int(seat)
    seen = object.__new__(View)  # a frozen class's own `__init__` takes as long as all this
    fields = seen.__dict__
    fields["seat"], fields["rules"], fields["hand"] = place, current.rules, current._hands[place]
    fields["legal_moves"] = current.legal_moves if place == current.turn else ()
    fields["players"] = tuple([_player(player) for player in current._players(seat)])
    fields["face_up"], fields["deck_size"] = current._face_up, len(current._pile)
    fields["events"] = tuple([each.seen[place] for each in current._facts])
    fields["unseen"] = _counts(current._unseen(seat))
    return seen


def copy(current: State, twin: S) -> S:
    twin.rules, twin.turn, twin.legal_moves = current.rules, current.turn, current.legal_moves
    twin.over, twin.winners, twin.spy_bonus = current.over, current.winners, current.spy_bonus
    twin._aside, twin._face_up, twin._hidden = current._aside, current._face_up, current._hidden
    twin._in, twin._protected, twin._tokens = current._in, current._protected, current._tokens
    twin._returned_by = current._returned_by
    twin._pile, twin._hands, twin._facts = current._pile[:], current._hands[:], current._facts[:]
    twin._discards, twin._seen_by = current._discards[:], current._seen_by[:]
    return twin


def undrawn(current: State) -> tuple[Card, tuple[Card, ...]]:
    """The card that was set aside, and the pile, top first."""
    return current._aside, tuple(reversed(current._pile))


def tokens_won(current: State) -> tuple[int, ...]:
    """By seat. Once the round is over, they include its own."""
    return current._tokens


def compact_view(
    current: State, seat: int
) -> tuple[tuple[Card, ...], tuple[Card, ...], int, int, list[CompactPlayer]]:
    """A view's `hand`, `face_up`, `deck_size`, `unseen` (as a tally) and `players`."""
    unseen, players = current._unseen(seat), current._players(seat)
    return current._hands[seat], current._face_up, len(current._pile), unseen, players


def history(current: State) -> Sequence[Fact]:
    """Every event, with what each seat saw of it. Equal facts are one object."""
    return current._facts


def _make_player(compact: CompactPlayer) -> Player:
    seat, discards, protected, out, tokens, known = compact
    cards = tuple([CARDS[byte - 1] for byte in discards])
    return Player(seat, cards, bool(protected), out, tokens, known)


def _make_counts(tally: int) -> CardCounts:
    return CardCounts(tallied(tally))


_player, _counts = memo(_make_player), memo(_make_counts)
