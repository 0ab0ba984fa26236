"""Bots without the arena: views for unit tests, and whole games in this process."""

import math
import secrets
from collections.abc import Collection, Mapping, Sequence

from arena_sdk.bot import Bot, seated
from arena_sdk.rules import Card, GameResult, IllegalMove, Rules, View
from arena_sdk.rules.engine import Dealer, Game, why_illegal
from arena_sdk.rules.staging import Scene, stage

__all__ = ["make_view", "play_games"]


def make_view(
    hand: str,
    *,
    players: int = 2,
    edition: str = "classic",
    known: Mapping[int, str] | None = None,
    protected: Collection[int] = (),
    out: Collection[int] = (),
    discards: Mapping[int, str] | None = None,
    face_up: str = "",
    deck_size: int | None = None,
    tokens: Sequence[int] = (),
) -> View:
    """Seat 0's view on its turn, from a few words.

    The view comes from a round that was really played to that point, so its events and counts
    all agree. Nobody is known, protected or out unless you say so. Whatever else you leave open
    is filled in, the same way every time. Raises `ValueError` if no such round is found.

    >>> make_view("guard princess", known={1: "king"}).hand
    (Card.GUARD, Card.PRINCESS)
    """
    if isinstance(protected, int) or isinstance(out, int):
        raise TypeError("give protected and out as lists of seats: protected=[1]")
    rules = Rules(players, edition)
    scene = Scene(
        rules,
        hand=_cards(hand, rules),
        known={seat: _card(name, rules) for seat, name in (known or {}).items()},
        protected=frozenset(protected),
        out=frozenset(out),
        discards={seat: _cards(names, rules) for seat, names in (discards or {}).items()},
        face_up=_cards(face_up, rules),
        deck_size=deck_size,
        tokens=tuple(tokens),
    )
    return stage(scene)


def play_games(
    bots: Mapping[str, type[Bot]],
    games: int = 200,
    *,
    seed: str | None = None,
    edition: str = "classic",
    tokens: int | None = None,
) -> list[dict[str, GameResult]]:
    """Seat `bots` at one table, and return each game's results by name.

    These are the games of `arena tournament run` with the same names, seed and rules, in the
    order of its export, so `games` is rounded up to whole rotations. There is no clock, and no
    forfeit: a bot's exception reaches the caller, and an illegal move raises `IllegalMove`.

    >>> class First(Bot):
    ...     def play(self, view):
    ...         return view.legal_moves[0]
    >>> games = play_games({"one": First, "other": First}, games=10, seed="docs")
    >>> sum(game["one"].won for game in games)
    5
    """
    if not isinstance(bots, Mapping) or not all(
        isinstance(each, type) and issubclass(each, Bot) for each in bots.values()
    ):
        raise TypeError('give each bot as a name and a class: {"mine": Mine, "greedy": Greedy}')
    rules = Rules(len(bots), edition, tokens)
    dealer = Dealer(secrets.token_hex(16) if seed is None else str(seed), rules, bots)
    results = []
    for deal in range(math.ceil(games / rules.players)):
        for rotation in range(rules.players):
            seats = [
                _Seat(name, seat, seated(bots[name], dealer.bot_seed(deal, seat)))
                for seat, name in enumerate(dealer.seating(sorted(bots), deal, rotation))
            ]
            game = Game(rules, dealer.decks(deal))
            while not game.over:
                seats[game.round.turn].move(game)
            results.append({seat.name: seat.leave(game) for seat in seats})
    return results


class _Seat:
    """Calls a bot's methods in the order that it would hear from the referee."""

    def __init__(self, name: str, number: int, bot: Bot) -> None:
        self.name, self._number, self._bot = name, number, bot
        self._rounds_told = 0

    def move(self, game: Game) -> None:
        self._tell_rounds(game)
        view = game.round.view(self._number)
        move = self._bot.play(view)
        try:
            index = view.legal_moves.index(move)
        except ValueError:
            why = why_illegal(move, view.hand, view.legal_moves)
            raise IllegalMove(f"{self.name} {why}") from None
        game.choose(index)

    def leave(self, game: Game) -> GameResult:
        self._tell_rounds(game)
        result = game.result(self._number)
        self._bot.game_over(result)
        return result

    def _tell_rounds(self, game: Game) -> None:
        if type(self._bot).round_over is not Bot.round_over:
            for number in range(self._rounds_told, len(game.ended)):
                self._bot.round_over(game.round_result(number, self._number))
            self._rounds_told = len(game.ended)


def _cards(names: str, rules: Rules) -> tuple[Card, ...]:
    if not isinstance(names, str):
        raise TypeError(f'give cards as one string, such as "guard princess", not {names!r}')
    return tuple(_card(name, rules) for name in names.replace(",", " ").split())


def _card(name: str, rules: Rules) -> Card:
    cards = {card.name.lower(): card for card in rules.deck}
    try:
        return cards[str(name).lower()]
    except KeyError:
        raise ValueError(
            f"the {rules.edition} edition has no {name!r}; its cards are {', '.join(cards)}"
        ) from None
