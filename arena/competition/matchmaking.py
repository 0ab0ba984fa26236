"""Chooses the ladder's next tournament, from what is known of its bots. It is pure.

A new version first plays a few games to measure its speed, then up to `--games` against everyone.
Later tournaments are for bots whose rank is still unclear. Their goal is `--ladder-games` once
every owner has a bot in play. Until then it is the share of that which falls to the tables that
exist, so that coming early is no advantage.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from arena.competition.hosting import Hosting
from arena.model import Entrant, Settings

# Ratings move only when a tournament ends, and a new version waits for that, so each is kept short.
_TOURNAMENT_SECONDS = 30
_MOST_HOSTS = 8
_QUICK_PACE = 0.25
_REFEREE_PACE = 0.0005
_MOVES_A_TOKEN = 4
# In shares of --ladder-games: the least that a small field aims for, and the most that any does.
_LEAST_GOAL, _MOST_GOAL = 0.25, 2
_LEVEL = 0.98


@dataclass(frozen=True)
class Candidate:
    """A bot that could play now.

    It is `placed` if its rank range is one rank, and `arrived` if it is remote and has yet to host
    a tournament on this connection. `pace` is its seconds a game, and it has `hosted` so many.
    It is `lacking` so many games to take its row from an older version.
    """

    bot: Entrant
    games: int = 0
    placed: bool = False
    pace: float = 0.0
    hosted: int = 0
    arrived: bool = False
    lacking: int = 0


@dataclass(frozen=True)
class Lineup:
    """Only the `field`'s tables with one of the `hosts` are played."""

    field: tuple[Entrant, ...]
    hosts: tuple[Entrant, ...]
    settings: Settings


def next_lineup(
    field: Sequence[Candidate], hosting: Hosting, number: int, absent: int = 0
) -> Lineup | None:
    """The `number`th tournament, or `None` if there is nothing left to learn.

    More games mean a smaller sigma and so a higher rating. So bots that are close are kept level
    in games, whenever each came. `absent` owners may yet bring a bot.
    """
    settings, players = hosting.settings, hosting.settings.rules.players
    if len(field) < players:
        return None
    goal = _goal(field, hosting, absent)
    wanting = [
        each
        for each in field
        if each.arrived or each.lacking or (not _known(each, hosting) and each.games < goal)
    ]
    if not wanting:
        return None
    if new := [each for each in wanting if not each.games and not each.hosted]:
        return _first_lineup(field, new, hosting)
    # A slow bot shortens every table of its tournament, so every other one goes without them.
    quick = [each for each in field if each.pace < _QUICK_PACE]
    if number % 2 and len(quick) >= players and set(quick) & set(wanting):
        field, wanting = quick, [each for each in wanting if each in quick]
    # Only those furthest behind host, and only until they are level. The rest gain as guests.
    fewest = min((each.games for each in wanting if each.games), default=0)
    behind = [
        each for each in wanting if each.arrived or each.lacking or 2 * each.games <= fewest + goal
    ]
    behind.sort(key=lambda bot: (bot.games >= settings.games and not bot.arrived, bot.hosted))
    hosts = behind[:_MOST_HOSTS]
    if not any(each.arrived for each in hosts):
        short = max(goal - max(each.games for each in hosts), *(each.lacking for each in hosts))
        games = math.ceil(short / _tables(len(field), hosting))
        hosting = hosting.but(settings=settings.but(games=min(games, settings.games)))
    guests = [each for each in field if each not in hosts]
    random.Random(number).shuffle(guests)
    return _fitted(hosts, guests, 1, hosting)


def _known(bot: Candidate, hosting: Hosting) -> bool:
    # A remote bot's version is only its word, so a clear rank does not excuse it.
    return bot.placed and bot.games >= hosting.settings.games and not bot.bot.remote


def _goal(field: Sequence[Candidate], hosting: Hosting, absent: int) -> float:
    """The games that a bot whose rank is unclear should have."""
    players, most = hosting.settings.rules.players, hosting.ladder_games
    # Bots gain games as guests of each newcomer, so the tables of those to come are left room.
    share = math.comb(len(field) - 1, players - 1) / math.comb(len(field) + absent - 1, players - 1)
    goal = max(most * max(share, _LEAST_GOAL), min(most, hosting.settings.games))
    top = max((each.games for each in field if not each.placed), default=0)
    # Nearer than one deal at each table, they would only overtake each other in turn.
    level = min(top * _LEVEL, top - players * _tables(len(field), hosting))
    return max(goal, min(level, most * _MOST_GOAL))


def _tables(bots: int, hosting: Hosting) -> int:
    """How many a host sits at in one tournament, at most."""
    settings = hosting.settings
    return min(math.comb(bots - 1, settings.rules.players - 1), settings.max_tables)


def _first_lineup(field: Sequence[Candidate], new: Sequence[Candidate], hosting: Hosting) -> Lineup:
    """Until it has been timed, a version is taken to use all its time on every move."""
    limits, rules = hosting.settings.limits, hosting.settings.rules
    slowest = limits.move_time * _MOVES_A_TOKEN * rules.tokens + limits.time_bank
    guests = sorted((each for each in field if each not in new), key=lambda each: each.pace)
    return _fitted([replace(each, pace=slowest) for each in new], guests, len(new), hosting)


def _fitted(hosts: list[Candidate], guests: list[Candidate], keep: int, hosting: Hosting) -> Lineup:
    """As many deals as there is time for. Short of one, bots leave, but for `keep` hosts."""
    settings, players = hosting.settings, hosting.settings.rules.players
    while True:
        field = hosts + guests
        pace = fmean(bot.pace for bot in hosts) + (players - 1) * fmean(bot.pace for bot in field)
        deals = _TOURNAMENT_SECONDS * hosting.workers / (players * (pace + _REFEREE_PACE))
        tables = math.comb(len(field), players) - math.comb(len(guests), players)
        # With a table for each bot, all play, and the field is connected.
        most = max(min(settings.max_tables, int(deals)), len(field))
        if deals >= min(tables, settings.max_tables) or len(field) == players:
            break
        if len(hosts) > max(keep, len(guests)):
            hosts.pop()
        elif len(guests) > 1:
            guests.pop()
        else:
            break
    games = min(settings.games, players * max(1, int(deals / min(tables, most))))
    return Lineup(
        tuple(each.bot for each in field),
        tuple(each.bot for each in hosts),
        settings.but(games=games, max_tables=most),
    )
