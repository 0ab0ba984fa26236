"""Steps many games, and writes a row of each array for each game, without making a `View`.

A row holds only what the mover may know. The module is compiled where it can be, with the types
in `rows.pxd`. Its arrays are flat, and start as zeros.
"""

# It reads a round's own fields, since any other way would make objects.
# ruff: noqa: SLF001

from collections.abc import Callable
from typing import Any

from arena_sdk._seats import LocalSeat
from arena_sdk.opponents import Clues
from arena_sdk.rules import Card, Rules, engine
from arena_sdk.rules.cards import TALLY
from arena_sdk.rules.codes import COMPARED, PLAYED, SAW, SWAPPED, cards_of, mover_of, moves_of
from arena_sdk.rules.engine import events_seen, memo, tokens_won
from arena_sdk.rules.events import Played
from arena_sdk.rules.state import State
from arena_sdk.training import observations
from arena_sdk.training.actions import action_count, legal_actions

# Compiled, these copies are C integers.
_HAND, _HELD, _UNSEEN = observations.HAND, observations.HELD, observations.UNSEEN
_FACE_UP, _PILE, _FIRST_SEAT = observations.FACE_UP, observations.PILE, observations.FIRST_SEAT
_DISCARDS, _KNOWN, _SHOWN = observations.DISCARDS, observations.KNOWN, observations.SHOWN
_PLAYED, _GUESSED, _TARGET = observations.PLAYED, observations.GUESSED, observations.TARGET
_PROTECTED, _OUT, _TOKENS = observations.PROTECTED, observations.OUT, observations.TOKENS

# A seat's row of clues. Trained policies depend on it, so it may never change.
_ODDS, _LATEST, _EARLIER, _KNOWN_BY, _CLUES_A_SEAT = 0, 10, 30, 50, 56
CLUES_A_SEAT = _CLUES_A_SEAT


@memo
def _numbers_of(choice_and_players: int) -> bytes:
    choice, players = divmod(choice_and_players, 8)
    return bytes(legal_actions(moves_of(choice), mover_of(choice)[0], players))


def _first_card(row: int) -> int:
    """The one held before any draw, or -1 if there is none."""
    while row > 15:
        row >>= 4
    return row - 1


class LiveGame:
    """One game, and the `bots` in its seats."""

    def __init__(self, game: engine.Game, bots: dict[int, LocalSeat]) -> None:
        self.game, self.bots = game, bots

    def let_bots_play(self) -> None:
        game = self.game
        while not game.over and game.round.turn in self.bots:
            self.bots[game.round.turn].move(game)
        if game.over:
            for bot in self.bots.values():
                bot.leave(game)


class ClueWriter:
    """Writes what `encode_clues` gives into `values`."""

    values: Any

    def __init__(self, players: int) -> None:
        self._players, self._clues = players, Clues(players)

    def write(
        self, row: int, seat: int, hand: tuple[Card, ...], unseen: int, out: int, events: list[Any]
    ) -> None:
        """`unseen` is a tally, and bit n of `out` says that seat n is out."""
        players = self._players
        self._clues.follow(events)
        unseen_by_rivals = unseen
        for card in hand:
            unseen_by_rivals += TALLY[card]
        for place in range(players):
            other = (seat + place) % players
            if out >> other & 1:
                continue
            trail, start = self._clues.hands[other], (row * players + place) * _CLUES_A_SEAT
            if trail.seen >= 0:
                self.values[start + _ODDS + trail.seen] = 1.0
            else:
                self._write_odds(start + _ODDS, trail, unseen if place else unseen_by_rivals)
            self._write_play(start + _LATEST, trail.latest)
            self._write_play(start + _EARLIER, trail.earlier)
            for witness in range(players):
                if not out >> witness & 1:
                    at = start + _KNOWN_BY + (witness - seat) % players
                    self.values[at] = trail.known_by[witness]

    def _write_odds(self, start: int, trail: Any, tally: int) -> None:
        total = 0.0
        for card in range(10):
            total += trail.fits[card] * (tally >> 4 * card & 15)
        for card in range(10):
            self.values[start + card] = trail.fits[card] * (tally >> 4 * card & 15) / total

    def _write_play(self, start: int, event: Played | None) -> None:
        if event is not None:
            card = event.card
            self.values[start + card] = 1.0
            if event.guess is not None:
                card = event.guess
                self.values[start + 10 + card] = 1.0


class Stepper:
    """Plays `tables`, and takes one from `new_table` whenever a game ends."""

    def __init__(self, rules: Rules, size: int, new_table: Callable[[], LiveGame]) -> None:
        self.tables = [new_table() for _ in range(size)]
        self._new_table = new_table
        self._players, self._to_win, self._deck_size = rules.players, rules.tokens, len(rules.deck)
        self._shares = [1 / (rules.deck.count(card) or 1) for card in Card]
        self._width = observations.observation_size(rules.players)
        self._actions = action_count(rules.players)
        self._clue_writer = ClueWriter(rules.players)

    def step(self, choices: Any, won: Any, rewards: Any) -> None:
        """`choices` are places in each game's legal moves."""
        players = self._players
        for row in range(len(self.tables)):
            table = self.tables[row]
            game = table.game
            current, before = game.round, game.tokens
            game.choose(choices[row])
            if table.bots:
                table.let_bots_play()
            if not current.over:
                continue
            after = tokens_won(current)
            for seat in range(players):
                won[row * players + seat] = after[seat] - before[seat]
            if game.over:
                for seat, rank in enumerate(game.ranks):
                    rewards[row * players + seat] = 1.0 if rank == 1 else -1.0
                self.tables[row] = self._new_table()

    def observe(self, values: Any, choices: Any, seats: Any, clues: Any) -> None:
        """`choices` gets 1 more than each legal action's place in the legal moves."""
        self._values = values
        if clues is not None:
            self._clue_writer.values = clues
        for row in range(len(self.tables)):
            table = self.tables[row]
            current = table.game.round
            seats[row] = seat = current.turn
            numbers = _numbers_of(current._choice << 3 | self._players)
            for place in range(len(numbers)):
                number = numbers[place]
                choices[row * self._actions + number] = place + 1
            hand, unseen, start = current._hands[seat], current._unseen(seat), row * self._width
            self._write_cards(start, hand, current._face_up, current._pile_size, unseen)
            self._write_seats(start + _FIRST_SEAT, seat, current)
            self._write_latest(start + _FIRST_SEAT, seat, current)
            if clues is not None:
                events = events_seen(current, seat)
                self._clue_writer.write(row, seat, cards_of(hand), unseen, ~current._in, events)

    def held_cards(self, cards: Any) -> None:
        players = self._players
        for row in range(len(self.tables)):
            table = self.tables[row]
            current = table.game.round
            for place in range(players):
                hand = current._hands[(current.turn + place) % players]
                cards[row * players + place] = _first_card(hand)

    def _write_cards(self, start: int, hand: int, face_up: int, pile: int, unseen: int) -> None:
        self._count(start + _HAND, hand)
        self._values[start + _HELD + _first_card(hand)] = 1.0
        for card in range(10):
            self._values[start + _UNSEEN + card] = (unseen >> 4 * card & 15) * self._shares[card]
        self._count(start + _FACE_UP, face_up)
        self._values[start + _PILE] = pile / self._deck_size

    def _count(self, start: int, cards: int) -> None:
        while cards:
            card, cards = (cards & 15) - 1, cards >> 4
            self._values[start + card] += self._shares[card]

    def _place(self, other: int, seat: int) -> int:
        """How many seats after `seat` the `other` sits."""
        return other - seat if other >= seat else other - seat + self._players

    def _write_seats(self, first: int, seat: int, current: State) -> None:
        for other in range(self._players):
            start = first + self._place(other, seat) * (_TARGET + self._players)
            self._count(start + _DISCARDS, current._discards[other])
            known, tokens = current._known_card(other, seat), current._tokens[other]
            if known:
                self._values[start + _KNOWN + known - 1] = 1.0
            self._values[start + _PROTECTED] = current._protected >> other & 1
            self._values[start + _OUT] = ~current._in >> other & 1
            self._values[start + _TOKENS] = tokens / self._to_win

    def _write_latest(self, first: int, seat: int, current: State) -> None:
        """Each seat's latest play, and the card that it last saw in `seat`'s hand or put there."""
        played = looked = 0  # a bit for each seat whose latest has been written
        for place in range(current._logged - 1, -1, -1):
            code = current._event_seen(place, seat)
            kind, actor, target = code & 15, code >> 4 & 15, (code >> 8 & 15) - 1
            if kind == PLAYED and not played >> actor & 1:
                played |= 1 << actor
                start = first + self._place(actor, seat) * (_TARGET + self._players)
                cards = code >> 12 & 0xFFF
                if cards > 15:
                    self._values[start + _GUESSED + (cards & 15) - 1] = 1.0
                    cards >>= 4
                self._values[start + _PLAYED + cards - 1] = 1.0
                if target >= 0:
                    self._values[start + _TARGET + self._place(target, seat)] = 1.0
            elif kind in (SAW, COMPARED, SWAPPED):
                other = actor if target == seat else target
                cards = code >> 24
                if cards and (target == seat or kind != SAW) and not looked >> other & 1:
                    looked |= 1 << other
                    # Of the two cards, the actor's comes first.
                    if kind == (SWAPPED if target == seat else COMPARED):
                        cards >>= 4
                    start = first + self._place(other, seat) * (_TARGET + self._players)
                    self._values[start + _SHOWN + (cards & 15) - 1] = 1.0
