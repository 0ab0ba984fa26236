"""Steps many games, and writes a row of each array for each game, without making a `View`.

A row holds only the mover's `compact_view` and what it saw of the `history`. The module is
compiled where it can be, with the types in `rows.pxd`. Its arrays are flat, and start as zeros.
"""

from collections.abc import Callable
from typing import Any

from arena_sdk._seats import LocalSeat
from arena_sdk.opponents import Clues
from arena_sdk.rules import Card, Rules
from arena_sdk.rules.cards import TALLY
from arena_sdk.rules.codes import cards_of
from arena_sdk.rules.engine import Game, choice, compact_view, events_seen, history, tokens_won
from arena_sdk.rules.events import Compared, Played, Saw, Swapped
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


class LiveGame:
    """One game, the `bots` in its seats, and what its observations recall of the round."""

    def __init__(self, game: Game, bots: dict[int, LocalSeat]) -> None:
        self.game, self.bots = game, bots
        self.round = None
        self.facts_read = 0
        # By seat, with -1 for none: the card, target and guess of its latest play.
        self.played, self.target, self.guess = [-1] * 6, [-1] * 6, [-1] * 6
        # At `6 * seat + other`: the card that `other` last saw in `seat`'s hand, or put there.
        self.shown = [-1] * 36

    def let_bots_play(self) -> None:
        game = self.game
        while not game.over and game.round.turn in self.bots:
            self.bots[game.round.turn].move(game)
        if game.over:
            for bot in self.bots.values():
                bot.leave(game)

    def catch_up(self) -> None:
        current: Any = self.game.round
        if current is not self.round:
            self.round, self.facts_read = current, 0
            for seat in range(6):
                self.played[seat] = -1
            for place in range(36):
                self.shown[place] = -1
        news: list[Any] = history(current, self.facts_read)
        self.facts_read += len(news)
        for event in news:
            kind = type(event)
            if kind is Played:
                seat, target, guess = event.seat, event.target, event.guess
                self.played[seat] = event.card
                self.target[seat] = -1 if target is None else target
                self.guess[seat] = -1 if guess is None else guess
            elif kind is Saw or kind is Compared or kind is Swapped:
                # Both seats witness these, and each reads only its own part of `shown`.
                seat, other = event.seat, event.target
                self.shown[6 * other + seat] = event.target_card if kind is Compared else event.card
                if kind is not Saw:
                    mine = event.card if kind is Compared else event.target_card
                    self.shown[6 * seat + other] = mine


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
        self._numbers: dict[int, bytes] = {}  # the legal actions of each `choice`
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
            key = choice(current)
            numbers = self._numbers.get(key)
            if numbers is None:
                numbers = bytes(legal_actions(current.legal_moves, seat, self._players))
                self._numbers[key] = numbers
            for place in range(len(numbers)):
                number = numbers[place]
                choices[row * self._actions + number] = place + 1
            held, face_up, deck_size, unseen, players = compact_view(current, seat)
            hand = cards_of(held)
            table.catch_up()
            self._write_cards(row * self._width, hand, cards_of(face_up), deck_size, unseen)
            out = self._write_seats(row * self._width + _FIRST_SEAT, table, seat, players)
            if clues is not None:
                events = events_seen(current, seat)
                self._clue_writer.write(row, seat, hand, unseen, out, events)

    def held_cards(self, cards: Any) -> None:
        players = self._players
        for row in range(len(self.tables)):
            table = self.tables[row]
            current = table.game.round
            hands, seat = current.hands, current.turn
            for place in range(players):
                hand = hands[(seat + place) % players]
                cards[row * players + place] = hand[0] if hand else -1

    def _write_cards(
        self, start: int, hand: tuple[Card, ...], face_up: tuple[Card, ...], pile: int, unseen: int
    ) -> None:
        card: int
        for card in hand:
            self._values[start + _HAND + card] += self._shares[card]
        card = hand[0]
        self._values[start + _HELD + card] = 1.0
        for card in range(10):
            self._values[start + _UNSEEN + card] = (unseen >> 4 * card & 15) * self._shares[card]
        for card in face_up:
            self._values[start + _FACE_UP + card] += self._shares[card]
        self._values[start + _PILE] = pile / self._deck_size

    def _write_seats(self, first: int, table: LiveGame, seat: int, players: list[Any]) -> int:
        """Returns a bit for each seat that is out."""
        count, gone = self._players, 0
        for player in players:
            other, discards, protected, out, tokens, known = player
            start = first + (other - seat) % count * (_TARGET + count)
            while discards:
                card, discards = (discards & 15) - 1, discards >> 4
                self._values[start + _DISCARDS + card] += self._shares[card]
            if known:
                self._values[start + _KNOWN + known - 1] = 1.0
            self._values[start + _PROTECTED] = protected
            self._values[start + _OUT] = out
            self._values[start + _TOKENS] = tokens / self._to_win
            gone |= out << other
            if table.played[other] >= 0:
                self._values[start + _PLAYED + table.played[other]] = 1.0
                if table.target[other] >= 0:
                    self._values[start + _TARGET + (table.target[other] - seat) % count] = 1.0
                if table.guess[other] >= 0:
                    self._values[start + _GUESSED + table.guess[other]] = 1.0
            if table.shown[6 * seat + other] >= 0:
                self._values[start + _SHOWN + table.shown[6 * seat + other]] = 1.0
        return gone
