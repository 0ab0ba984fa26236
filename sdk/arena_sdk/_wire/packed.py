"""Turns as 32-bit words, for a bot whose SDK reads this `FORMAT`.

The words are the engine's own integers, which `rules.codes` explains. So the referee makes no
object to write them, and a bot makes a part of its view only when it reads that part. A list is
its length, and then its items. A seed, a tally and a row of discards take two words each.

    turn        game, seed, milliseconds, a list of results, view
    game over   game, seed, a list of results, seat, a list of ranks, a list of tokens
    result      seat, a list of winners, one more than the Spy's seat, lists of tokens and events
    view        choice, players, tokens to win, face up, deck size, unseen, each player, events
    player      discards, and a word with bits for protected (1), out (1), known card (4), tokens

It is compiled where it can be, with the types in `packed.pxd`.
"""

# It reads a round's own fields, since any other way would make objects.
# ruff: noqa: SLF001

import sys
from array import array
from collections.abc import Iterator, Sequence
from typing import Any

from arena_sdk._wire.turns import GameOver, Turn
from arena_sdk.rules import GameResult, Player, RoundResult, Rules, View
from arena_sdk.rules.codes import cards_of, counts_of, event_of, mover_of, moves_of, player_of
from arena_sdk.rules.events import Event
from arena_sdk.rules.memo import memo
from arena_sdk.rules.state import State

FORMAT = 3 if sys.byteorder == "little" else 4
"""The words are in the machine's own order, so unlike machines do not share a format."""

Asked = tuple[int, int, int, Sequence[RoundResult], View]
"""A turn as a bot gets it: the game, the seed, its milliseconds, the rounds ended, and the view."""
Told = tuple[int, int, Sequence[RoundResult], GameResult]
"""A game's end as a bot gets it."""

_CHOICE, _PLAYERS, _TO_WIN, _FACE_UP, _DECK_SIZE, _UNSEEN = range(6)
_FIRST_PLAYER, _A_PLAYER = 7, 3


class Writer:
    def __init__(self) -> None:
        self._words, self._size = memoryview(array("I", bytes(4096))), 0

    def turns(self, turns: Sequence[Turn]) -> bytes:
        for turn in turns:
            self._put(turn.game)
            self._put_two(turn.seed)
            self._put(turn.milliseconds())
            self._results(turn.rounds_ended, turn.round.turn)
            self._view(turn.round, turn.round.turn)
        return self._take()

    def games_over(self, ended: Sequence[GameOver]) -> bytes:
        for over in ended:
            self._put(over.game)
            self._put_two(over.seed)
            self._results(over.rounds_ended, over.seat)
            self._put(over.seat)
            self._list(over.ranks)
            self._list(over.tokens)
        return self._take()

    def _view(self, current: State, seat: int) -> None:
        self._put(current._choice)
        self._put(current._players)
        self._put(current.rules.tokens)
        self._put(current._face_up)
        self._put(current._pile_size)
        self._put_two(current._unseen(seat))
        for other in range(current._players):
            protected, out = current._protected >> other & 1, ~current._in >> other & 1
            known, tokens = current._known_card(other, seat), current._tokens[other]
            self._put_two(current._discards[other])
            self._put(protected | out << 1 | known << 2 | tokens << 6)
        self._events(current, seat)

    def _results(self, rounds: Sequence[State], seat: int) -> None:
        self._put(len(rounds))
        for ended in rounds:
            self._put(seat)
            self._list(ended.winners)
            self._put(0 if ended.spy_bonus is None else ended.spy_bonus + 1)
            self._list(ended._tokens)
            self._events(ended, seat)

    def _events(self, current: State, seat: int) -> None:
        self._put(current._logged)
        for place in range(current._logged):
            self._put(current._event_seen(place, seat))

    def _list(self, numbers: tuple[int, ...]) -> None:
        self._put(len(numbers))
        for number in numbers:
            self._put(number)

    def _put_two(self, number: int) -> None:
        self._put(number & 0xFFFFFFFF)
        self._put(number >> 32)

    def _put(self, word: int) -> None:
        if self._size == len(self._words):
            self._words = memoryview(array("I", bytes(self._words) * 2))
        self._words[self._size] = word
        self._size += 1

    def _take(self) -> bytes:
        size, self._size = self._size, 0
        return bytes(self._words[:size])


class Reader:
    """Reads one field of a `Batch`. A view keeps its reader, and the place `at` which it starts."""

    def __init__(self, data: bytes) -> None:
        self._words, self._next = memoryview(data).cast("I"), 0

    def turns(self) -> Iterator[Asked]:
        while self._next < len(self._words):
            yield self._take(), self._take_two(), self._take(), self._results(), self._view()

    def games_over(self) -> Iterator[Told]:
        while self._next < len(self._words):
            game, seed, results = self._take(), self._take_two(), self._results()
            yield game, seed, results, GameResult(self._take(), self._list(), self._list())

    def face_up(self, at: int) -> object:
        return cards_of(self._words[at + _FACE_UP])

    def deck_size(self, at: int) -> int:
        return self._words[at + _DECK_SIZE]

    def unseen(self, at: int) -> object:
        return counts_of(self._two(at + _UNSEEN))

    def players(self, at: int) -> tuple[Player, ...]:
        return tuple([self._player(at, seat) for seat in range(self._words[at + _PLAYERS])])

    def events(self, at: int) -> tuple[Event, ...]:
        start = self._start_of_player(at, self._words[at + _PLAYERS]) + 1
        end = start + self._words[start - 1]
        return tuple([event_of(self._words[place]) for place in range(start, end)])

    def _player(self, at: int, seat: int) -> Player:
        own = self._start_of_player(at, seat)
        bits = self._words[own + 2]
        return player_of((seat, self._two(own), bits & 1, bits >> 1 & 1, bits >> 6, bits >> 2 & 15))

    def _start_of_player(self, at: int, seat: int) -> int:
        return at + _FIRST_PLAYER + _A_PLAYER * seat

    def _view(self) -> View:
        at, view = self._next, object.__new__(_PackedView)
        players, to_win = self._words[at + _PLAYERS], self._words[at + _TO_WIN]
        parts = view.__dict__
        parts.update(_first_parts(self._words[at + _CHOICE] | players << 24 | to_win << 28))
        parts["_reader"], parts["_at"] = self, at
        self._next = self._start_of_player(at, players)
        self._next += 1 + self._words[self._next]
        return view

    def _results(self) -> list[RoundResult]:
        results = []
        for _ in range(self._take()):
            seat, winners, spy, tokens = self._take(), self._list(), self._take(), self._list()
            events = tuple(map(event_of, self._list()))
            results.append(RoundResult(seat, winners, spy - 1 if spy else None, tokens, events))
        return results

    def _list(self) -> tuple[int, ...]:
        return tuple([self._take() for _ in range(self._take())])

    def _take(self) -> int:
        self._next += 1
        return self._words[self._next - 1]

    def _take_two(self) -> int:
        self._next += 2
        return self._two(self._next - 2)

    def _two(self, at: int) -> int:
        high = self._words[at + 1]
        return self._words[at] | high << 32


@memo
def _first_parts(key: int) -> dict[str, object]:
    """The parts of a view that nearly every bot reads."""
    choice = key & 0xFFFFFF
    seat, hand = mover_of(choice)
    rules = Rules(key >> 24 & 15, "2019" if choice & 1 else "classic", key >> 28)
    parts = {"seat": seat, "rules": rules, "hand": hand, "legal_moves": moves_of(choice)}
    return {**parts, "_reader": None, "_at": None}  # or each view's copy would have to grow


class _Part:
    """A field of a view that is made on first use, and then left in this object's place."""

    def __init__(self, name: str) -> None:
        self._name, self._make = name, getattr(Reader, name)

    def __get__(self, view: View | None, owner: type) -> Any:
        if view is None:
            return self
        parts = view.__dict__
        value = parts[self._name] = self._make(parts["_reader"], parts["_at"])
        return value


_LATER = ("players", "face_up", "deck_size", "events", "unseen")
_PackedView: type[View] = type("View", (View,), {name: _Part(name) for name in _LATER})
