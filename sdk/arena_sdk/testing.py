"""Bots without the arena: views for unit tests, and whole games in this process."""

import math
import secrets
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from statistics import variance

from arena_sdk._seats import Factory, LocalSeat, is_factory
from arena_sdk._win_rate import WinRate, win_interval
from arena_sdk.rules import Card, GameResult, Rules, View
from arena_sdk.rules.engine import Dealer, Game
from arena_sdk.rules.staging import Scene, stage

__all__ = ["make_view", "play_games", "win_rate"]

_SHARES_A_WORKER = 4  # so that a slow core holds up little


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
    bots: Mapping[str, Factory],
    games: int = 200,
    *,
    seed: str | None = None,
    edition: str = "classic",
    tokens: int | None = None,
    workers: int | None = 1,
) -> list[dict[str, GameResult]]:
    """Seat `bots` at one table, and return each game's results by name.

    Each bot is a class, or a function that makes one for each game. More than one of `workers`
    play in other processes, and `None` means one for each core.

    These are the games of `arena tournament run` with the same names, seed and rules, in the
    order of their ids, so `games` is rounded up to whole rotations. There is no clock, and no
    forfeit: a bot's exception reaches the caller, and an illegal move raises `IllegalMove`.

    >>> class First(Bot):
    ...     def play(self, view):
    ...         return view.legal_moves[0]
    >>> games = play_games({"one": First, "other": First}, games=10, seed="docs")
    >>> sum(game["one"].won for game in games)
    5
    """
    if not isinstance(bots, Mapping) or not all(map(is_factory, bots.values())):
        raise TypeError(
            "give each bot as a name and a class, or a function that makes the bot: "
            '{"mine": lambda: Mine(care=0.3), "greedy": Greedy}'
        )
    if workers is not None and workers < 1:
        raise ValueError(f"workers must be at least 1, or None for every core, not {workers}")
    rules = Rules(len(bots), edition, tokens)
    play = partial(_play, dict(bots), rules, secrets.token_hex(16) if seed is None else str(seed))
    deals = range(math.ceil(games / rules.players))
    if workers == 1:
        return play(deals)
    # Unlike multiprocessing, joblib can send a lambda, or a class from a notebook.
    import joblib

    workers = workers or joblib.cpu_count()
    size = max(1, math.ceil(len(deals) / (workers * _SHARES_A_WORKER)))
    shares = (joblib.delayed(play)(deals[at : at + size]) for at in deals[::size])
    return [game for share in joblib.Parallel(workers)(shares) for game in share]


def _play(
    bots: Mapping[str, Factory], rules: Rules, seed: str, deals: range
) -> list[dict[str, GameResult]]:
    dealer, results = Dealer(seed, rules, bots), []
    for deal in deals:
        for rotation in range(rules.players):
            seats = [
                LocalSeat(name, seat, bots[name], dealer.bot_seed(deal, seat))
                for seat, name in enumerate(dealer.seating(sorted(bots), deal, rotation))
            ]
            game = Game(rules, dealer.decks(deal))
            while not game.over:
                seats[game.round.turn].move(game)
            results.append({seat.name: seat.leave(game) for seat in seats})
    return results


def win_rate(games: Sequence[Mapping[str, GameResult]], name: str) -> WinRate:
    """The share of `play_games`' games that `name` won, with the 95% interval of the standings.

    >>> class First(Bot):
    ...     def play(self, view):
    ...         return view.legal_moves[0]
    >>> print(win_rate(play_games({"one": First, "other": First}, 100, seed="docs"), "one"))
    50.0% (47.3% to 52.7%)
    """
    if not games or name not in games[0]:
        played = f"the bots are {', '.join(map(repr, games[0]))}" if games else "there are none"
        raise ValueError(f"{name!r} played none of these games; {played}")
    players = len(games[0])
    deals = [
        [game[name] for game in games[at : at + players]] for at in range(0, len(games), players)
    ]
    if any(len({result.seat for result in deal}) < players for deal in deals):
        raise ValueError("a win rate needs each deal from every seat, in the order of play_games")
    shares = [sum(result.won for result in deal) / players for deal in deals]
    rate = sum(game[name].won for game in games) / len(games)
    spread = variance(shares) if len(deals) > 1 else (rate - 1 / players) ** 2
    return WinRate(rate, *win_interval(rate, len(deals), len(deals) * spread))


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
