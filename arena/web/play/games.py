"""People's games against the built-ins, and the limits on how many there are and for how long."""

import asyncio
import math
import secrets
from collections.abc import Awaitable, Callable, Iterator, Sequence
from time import monotonic

from arena.errors import BadInput
from arena.web.play.scenes import PERSON, TableScene
from arena.web.rationing import RateLimit, TooOften
from arena_sdk.rules import Rules, View, engine

MOST_GAMES = 300
MOST_FOR_AN_ADDRESS = 100
"""A whole class may share one address."""
IDLE_SECONDS = 30 * 60
LIFE_SECONDS = 3 * 3600
CROWDED_IDLE_SECONDS = 5 * 60
"""When there is no room, a game that has waited this long gives up its place."""
REQUESTS = "2000/minute"

Choose = Callable[[str, View], Awaitable[int]]
"""Gives the index of a built-in's move."""


def shuffles(rules: Rules) -> Iterator[bytes]:
    return engine.Dealer(secrets.token_hex(16), rules, ()).decks(0)


class PracticeGame:
    """Pages are made from its `scenes`, which hold only the person's views.

    They are those since the person's last step, which was a move or a call for the next round.
    """

    def __init__(self, rules: Rules, opponent: str, address: str, choose: Choose) -> None:
        self.opponent, self.address = opponent, address
        self.began = self.touched = monotonic()
        self.steps = 0
        self.scenes: list[TableScene] = []
        self._game = engine.Game(rules, shuffles(rules), keep_rounds=False)
        self._choose, self._thinking = choose, asyncio.Lock()
        self._open_round()

    def step(self, number: int, index: int) -> None:
        """Make the legal move at `index` or, between rounds, deal.

        A step with another `number` than `steps` is a second click or an old page's, and is lost.
        """
        last = self.scenes[-1]
        if number != self.steps or last.ranks or not (last.winners or last.view.legal_moves):
            return
        if last.winners:
            self._open_round()
        elif index in range(len(last.view.legal_moves)):
            self.scenes = []
            self._move(index)
        else:
            raise BadInput("That is not one of your legal moves. Load the game's page again.")
        self.steps, self.touched = self.steps + 1, monotonic()

    async def let_opponents_play(self) -> None:
        async with self._thinking:
            while not self._round.over and (seat := self._round.turn) != PERSON:
                self._move(await self._choose(self.opponent, self._round.view(seat)))

    def _open_round(self) -> None:
        # The engine deals as soon as a round ends, but the person needs time to see that end.
        self._round, self._number = self._game.round, len(self._game.decks)
        self.scenes = [self._scene()]

    def _move(self, index: int) -> None:
        self._game.choose(index)
        self.scenes.append(self._scene())

    def _scene(self) -> TableScene:
        current, ranks = self._round, self._game.ranks if self._game.over else ()
        return TableScene(
            current.view(PERSON), self._number, current.winners, current.spy_bonus, ranks
        )


class PracticeGames:
    """Each is known by a secret key. Use it only on the site's event loop."""

    def __init__(self, rules: Rules, choose: Choose) -> None:
        self.rules, self._choose = rules, choose
        self.requests = RateLimit(REQUESTS, "moves from this address")
        self._games: dict[str, PracticeGame] = {}

    def find(self, key: str) -> PracticeGame | None:
        now = monotonic()
        self._games = {
            own: game
            for own, game in self._games.items()
            if now < min(game.touched + IDLE_SECONDS, game.began + LIFE_SECONDS)
        }
        return self._games.get(key)

    def begin(self, opponent: str, address: str, instead_of: str = "") -> str:
        """Returns the new game's key. Raises `TooOften` if there is no room."""
        if self.find(instead_of):
            del self._games[instead_of]
        own = [key for key, game in self._games.items() if game.address == address]
        if len(own) >= MOST_FOR_AN_ADDRESS:
            self._make_room(own)
        if len(self._games) >= MOST_GAMES:
            self._make_room(list(self._games))
        key = secrets.token_hex(16)
        self._games[key] = PracticeGame(self.rules, opponent, address, self._choose)
        return key

    def _make_room(self, among: Sequence[str]) -> None:
        oldest = min(among, key=lambda key: self._games[key].touched)
        wait = self._games[oldest].touched + CROWDED_IDLE_SECONDS - monotonic()
        if wait > 0:
            raise TooOften("games at once", math.ceil(wait))
        del self._games[oldest]
