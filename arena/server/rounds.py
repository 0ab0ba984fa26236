"""Chooses the ladder's next tournament, from what is known of its bots. It is pure."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from arena.records import Entrant, Settings
from arena.server.terms import Terms

# Ratings move only when a round ends, and a new version waits for that, so rounds are kept short.
_ROUND_SECONDS = 30
_FIRST_GAMES = 10
_MOST_HOSTS = 8
_REFEREE_SECONDS = 0.0005


@dataclass(frozen=True)
class Candidate:
    """A bot that could play now.

    It is `placed` if its rank range is one rank, and `arrived` if it is remote and has yet to host
    a round on this connection. `pace` is its seconds a game, and it has `hosted` so many rounds.
    """

    bot: Entrant
    games: int = 0
    placed: bool = False
    pace: float = 0.0
    hosted: int = 0
    arrived: bool = False


@dataclass(frozen=True)
class Round:
    """Only the `field`'s tables with one of the `hosts` are played."""

    field: tuple[Entrant, ...]
    hosts: tuple[Entrant, ...]
    settings: Settings


def next_round(field: Sequence[Candidate], terms: Terms, number: int) -> Round | None:
    """The `number`th round, or `None` if there is nothing left to learn."""
    settings = terms.settings
    wanting = [each for each in field if _wants_games(each, terms)]
    if len(field) < settings.rules.players or not wanting:
        return None
    if new := [each for each in wanting if not each.games and not each.hosted]:
        return _fitted(field, new, min(settings.games, _FIRST_GAMES), terms)
    # A slow bot shortens every table of its round, so every other round goes without them.
    quick = [each for each in field if each.pace * settings.games < _ROUND_SECONDS]
    if number % 2 and len(quick) >= settings.rules.players and set(quick) & set(wanting):
        field, wanting = quick, [each for each in wanting if each in quick]
    wanting.sort(key=lambda each: (not each.arrived, each.hosted, each.games))
    return _fitted(field, wanting[:_MOST_HOSTS], settings.games, terms)


def _wants_games(bot: Candidate, terms: Terms) -> bool:
    # A remote bot's version is only its word, so a clear rank does not excuse it.
    known = bot.placed and bot.games >= terms.settings.games and not bot.bot.remote
    return bot.arrived or (not known and bot.games < terms.ladder_games)


def _fitted(
    field: Sequence[Candidate], hosts: Sequence[Candidate], games: int, terms: Terms
) -> Round:
    """A round of as many `games` a table as there is time for."""
    settings, players = terms.settings, terms.settings.rules.players
    most = max(settings.max_tables, len(field))
    tables = math.comb(len(field), players) - math.comb(len(field) - len(hosts), players)
    pace = fmean(each.pace for each in hosts) + (players - 1) * fmean(each.pace for each in field)
    affordable = _ROUND_SECONDS * terms.workers / (min(tables, most) * (pace + _REFEREE_SECONDS))
    return Round(
        tuple(each.bot for each in field),
        tuple(each.bot for each in hosts),
        replace(settings, games=max(1, min(games, int(affordable))), max_tables=most),
    )
