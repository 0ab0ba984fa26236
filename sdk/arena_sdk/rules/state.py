"""The rules of one round: the engine of the referee, and of bots that search.

A round is a few small integers, which `codes` explains. Compiled, with the types in `state.pxd`,
they lie together in one object, and a move makes no new one.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from arena_sdk.rules.cards import CARDS, FULL_TALLY, TALLY, Card, Rules
from arena_sdk.rules.codes import (
    COMPARED,
    DEALT,
    DISCARDED,
    DREW,
    ELIMINATED,
    FORFEITED,
    PLAYED,
    RETURNED,
    SAW,
    SHOWED,
    SWAPPED,
    cards_of,
    moves_of,
)
from arena_sdk.rules.moves import IllegalMove, Move, why_illegal

S = TypeVar("S", bound="State")
FIELDS = (
    *("rules", "turn", "legal_moves", "over", "winners", "spy_bonus", "_tokens", "_players"),
    *("_modern", "_deck", "_pile_size", "_returned_by", "_hidden", "_face_up", "_hands"),
    *("_discards", "_seen_by", "_in", "_protected", "_choice", "_events", "_logged"),
)
# Here a card is always its number.
SPY, GUARD, PRIEST, BARON, HANDMAID, PRINCE, CHANCELLOR, KING, COUNTESS, PRINCESS = range(1, 11)
_TALLY = [0, *TALLY, 0, 0, 0, 0, 0]  # by any four bits
_NOBODY = -1
_SEATS_IN = [tuple([seat for seat in range(6) if mask >> seat & 1]) for mask in range(64)]
_CARD_OF = {card: card for card in CARDS}  # also by any kind of number that equals it


class State:
    """Every card's place, and who knows what. `Round` is its public face."""

    def _deal(
        self, rules: Rules, deck: bytes, starter: int, tokens: tuple[int, ...], absent: int
    ) -> None:
        self.rules, self._players, self._modern = rules, rules.players, rules.edition != "classic"
        self.over = False
        self.winners: tuple[int, ...] = ()
        self.spy_bonus: int | None = None
        self._tokens = tokens
        self._deck, self._pile_size = deck, len(deck) - 1  # the first card is set aside
        self._returned_by: tuple[int, ...] = ()  # whose Chancellor added each of its last cards
        self._hidden = FULL_TALLY[rules.edition]  # the cards that are not face up
        self._make_arrays()
        self._face_up = self._in = self._protected = self._logged = 0
        for _ in range(3 if self._players == 2 else 0):
            card = self._draw()
            self._face_up = self._face_up << 4 | card
            self._hidden -= _TALLY[card]
        for seat in range(self._players):
            if not absent >> seat & 1:
                self._hands[seat] = self._draw()
                self._in |= 1 << seat
                self._record(DEALT, seat, _NOBODY, 0, self._hands[seat])
        self._start_turn(self._checked(starter))

    def _make_arrays(self) -> None:
        self._hands = [0] * 6
        self._discards = [0] * 6
        # Sets of seats are bit masks. `_seen_by[s]` is who knows the card that s held
        # before its latest draw.
        self._seen_by = [0] * 6
        self._events = [0] * 64

    def _apply(self, move: Move) -> None:
        seat = self.turn
        played, aim, named, keep, bottom = move[:]  # a plain tuple unpacks quickest
        if keep is not None:
            self._return_cards(seat, keep, bottom)
            self._end_turn()
            return
        card, guess = _number(played), _number(named)
        target = _NOBODY if aim is None else self._checked(aim)
        if card == self._hands[seat] >> 4:
            self._hands[seat] &= 15
            self._seen_by[seat] = 0
        else:
            self._hands[seat] >>= 4
        self._discard(seat, card)
        self._record(PLAYED, seat, target, card << 4 | guess if guess else card, 0)
        if target == _NOBODY:
            if card == HANDMAID:
                self._protected |= 1 << seat
            elif card == PRINCESS:
                self._eliminate(seat, PRINCESS)
            elif card == CHANCELLOR and self._pile_size:
                self._draw_for_chancellor(seat)
                return
        elif card == GUARD:
            if self._hands[target] == guess:
                self._eliminate(target, GUARD)
        elif card == PRIEST:
            self._seen_by[target] |= 1 << seat
            self._record(SAW, seat, target, 0, self._hands[target])
        elif card == BARON:
            self._compare(seat, target)
        elif card == PRINCE:
            self._discard_and_draw(target)
        elif card == KING:
            self._swap(seat, target)
        self._end_turn()

    def _forfeit(self, seat: int) -> None:
        self._record(FORFEITED, seat, _NOBODY, self._hands[seat], 0)
        self._put_out(seat)
        if seat == self.turn or not self._in & (self._in - 1):
            self._end_turn()
        else:
            self._offer(self.legal_moves[0].keep is not None)

    def _start_turn(self, seat: int) -> None:
        self.turn = seat
        self._protected &= ~(1 << seat)
        self._take(seat, self._draw())
        self._offer(False)

    def _offer(self, returning: bool) -> None:
        exposed, hand = self._in & ~self._protected, self._hands[self.turn]
        self._choice = self._modern | self.turn << 1 | exposed << 4 | returning << 10 | hand << 11
        self.legal_moves: tuple[Move, ...] = moves_of(self._choice)

    def _compare(self, seat: int, target: int) -> None:
        mine, theirs = self._hands[seat], self._hands[target]
        self._record(COMPARED, seat, target, 0, mine << 4 | theirs)
        self._seen_by[seat] |= 1 << target
        self._seen_by[target] |= 1 << seat
        if mine != theirs:
            self._eliminate(seat if mine < theirs else target, BARON)

    def _discard_and_draw(self, seat: int) -> None:
        card = self._hands[seat]
        self._record(DISCARDED, seat, _NOBODY, card, 0)
        self._discard_hand(seat)
        if card == PRINCESS:
            self._eliminate(seat, PRINCE)
        else:
            self._take(seat, self._draw() if self._pile_size else self._deck[0] + 1)

    def _swap(self, seat: int, target: int) -> None:
        mine, theirs = self._hands[seat], self._hands[target]
        self._record(SWAPPED, seat, target, 0, mine << 4 | theirs)
        self._hands[seat], self._hands[target] = theirs, mine
        self._seen_by[seat], self._seen_by[target] = (
            (self._seen_by[target] | 1 << target) & ~(1 << seat),
            (self._seen_by[seat] | 1 << seat) & ~(1 << target),
        )

    def _draw_for_chancellor(self, seat: int) -> None:
        for _ in range(min(2, self._pile_size)):
            self._take(seat, self._draw())
        self._seen_by[seat] = 0
        self._offer(True)

    def _return_cards(self, seat: int, keep: Card, bottom: tuple[Card, ...]) -> None:
        self._hands[seat], row = _number(keep), 0
        self._deck += bytes(bottom)
        self._pile_size += len(bottom)
        self._returned_by += (seat,) * len(bottom)
        for card in bottom:
            row = row << 4 | _number(card)
        self._record(RETURNED, seat, _NOBODY, len(bottom), row)

    def _eliminate(self, seat: int, by: int) -> None:
        card = self._hands[seat]
        self._record(ELIMINATED, seat, _NOBODY, by << 4 | card if card else by, 0)
        self._put_out(seat)

    def _put_out(self, seat: int) -> None:
        self._discard_hand(seat)
        self._in &= ~(1 << seat)
        self._protected &= self._in

    def _end_turn(self) -> None:
        if not self._in & (self._in - 1):
            self._finish(self._in)
        elif not self._pile_size:
            self._finish(self._show_down())
        else:
            seat = (self.turn + 1) % self._players
            while not self._in >> seat & 1:
                seat = (seat + 1) % self._players
            self._start_turn(seat)

    def _show_down(self) -> int:
        """Returns the seats with the highest card."""
        best = winners = 0
        for seat in range(self._players):
            card = self._hands[seat]
            if card:
                self._record(SHOWED, seat, _NOBODY, card, 0)
                self._seen_by[seat] = ~(1 << seat)
                if card > best:
                    best, winners = card, 0
                if card == best:
                    winners |= 1 << seat
        return winners

    def _finish(self, winners: int) -> None:
        self.over, self.winners, self.legal_moves = True, _SEATS_IN[winners], ()
        tokens = list(self._tokens)
        for seat in self.winners:
            tokens[seat] += 1
        if self._modern:
            spies = [s for s in _SEATS_IN[self._in] if Card.SPY in cards_of(self._discards[s])]
            if len(spies) == 1:
                self.spy_bonus = spies[0]
                tokens[spies[0]] += 1
        self._tokens = tuple(tokens)

    def _draw(self) -> int:
        self._pile_size -= 1
        return self._deck[len(self._deck) - 1 - self._pile_size] + 1

    def _take(self, seat: int, card: int) -> None:
        self._hands[seat] = self._hands[seat] << 4 | card
        self._record(DREW, seat, _NOBODY, 0, card)

    def _discard(self, seat: int, card: int) -> None:
        self._discards[seat] = self._discards[seat] << 4 | card
        self._hidden -= _TALLY[card]

    def _discard_hand(self, seat: int) -> None:
        for shift in (8, 4, 0):
            if self._hands[seat] >> shift:
                self._discard(seat, self._hands[seat] >> shift & 15)
        self._hands[seat] = self._seen_by[seat] = 0

    def _record(self, kind: int, seat: int, target: int, shown: int, secret: int) -> None:
        """Every seat sees the row that is `shown`, and only `seat` and `target` the `secret`."""
        if self._logged == 64:  # compiled, nothing else guards the end of an array
            raise ValueError("no round has so many events")
        aim = target + 1
        self._events[self._logged] = kind | seat << 4 | aim << 8 | shown << 12 | secret << 24
        self._logged += 1

    def _checked(self, seat: int) -> int:
        if not 0 <= seat < self._players:
            raise ValueError(f"there is no seat {seat} at a table of {self._players}")
        return int(seat)

    # Of all that is not face up, a seat is told its own hand, and what these three give.

    def _event_seen(self, place: int, seat: int) -> int:
        code = self._events[place]
        return code if seat == code >> 4 & 15 or seat + 1 == code >> 8 & 15 else code & 0xFFFFFF

    def _known_card(self, holder: int, seat: int) -> int:
        hand = self._hands[holder] if self._seen_by[holder] >> seat & 1 else 0
        return hand >> 4 or hand

    def _unseen(self, seat: int) -> int:
        hand = self._hands[seat]
        tally = self._hidden - _TALLY[hand >> 8 & 15] - _TALLY[hand >> 4 & 15] - _TALLY[hand & 15]
        for other in range(self._players):
            if self._seen_by[other]:
                tally -= _TALLY[self._known_card(other, seat)]
        if self._returned_by:
            for back in range(1, min(len(self._returned_by), self._pile_size) + 1):
                if self._returned_by[-back] == seat:
                    tally -= _TALLY[self._deck[-back] + 1]
        return tally


def _number(card: Card | None) -> int:
    if card is None:
        return 0
    number = card
    return (number + 1) & 15


def deal(
    blank: S,
    rules: Rules,
    deck: Sequence[int],
    starter: int,
    tokens: tuple[int, ...],
    absent: Collection[int],
) -> S:
    away = 0
    for seat in absent:
        away |= 1 << seat
    blank._deal(rules, bytes(deck), starter, tokens, away)
    return blank


def checked_deck(rules: Rules, deck: Sequence[Any]) -> list[Card]:
    """`deck` as cards. NumPy, for one, turns them into their numbers as it shuffles."""
    cards, tally = [], 0
    for each in deck:
        if (card := _CARD_OF.get(each)) is None:
            raise ValueError(f"the deck must hold cards, or their numbers, not {each!r:.60}")
        cards.append(card)
        tally += _TALLY[_number(card)]
    if tally != FULL_TALLY[rules.edition] or len(cards) != len(rules.deck):
        raise ValueError(f"the deck must be a shuffle of the {rules.edition} edition's cards")
    return cards


def play(current: State, move: Move) -> None:
    try:
        index = current.legal_moves.index(move)
    except ValueError:
        why = why_illegal(move, cards_of(current._hands[current.turn]), current.legal_moves)
        raise IllegalMove(f"seat {current.turn} {why}") from None
    current._apply(current.legal_moves[index])


def apply(current: State, move: Move) -> None:
    """`Round.play` without its check, for a move that was taken from `legal_moves`."""
    current._apply(move)


def forfeit(current: State, seat: int) -> None:
    current._forfeit(current._checked(seat))


def copy(current: State, twin: S) -> S:
    twin.rules, twin.turn, twin.legal_moves = current.rules, current.turn, current.legal_moves
    twin.over, twin.winners, twin.spy_bonus = current.over, current.winners, current.spy_bonus
    twin._players, twin._modern, twin._tokens = current._players, current._modern, current._tokens
    twin._deck, twin._pile_size = current._deck, current._pile_size
    twin._returned_by = current._returned_by
    twin._face_up, twin._hidden, twin._choice = current._face_up, current._hidden, current._choice
    twin._in, twin._protected, twin._logged = current._in, current._protected, current._logged
    twin._make_arrays()
    for seat in range(current._players):
        twin._hands[seat], twin._seen_by[seat] = current._hands[seat], current._seen_by[seat]
        twin._discards[seat] = current._discards[seat]
    for place in range(current._logged):
        twin._events[place] = current._events[place]
    return twin
