"""What looks wrong in a set of standings, in words that accuse nobody."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from arena.model import Board, Entrant, RankedBy
from arena.ratings.lopsided import lopsided_pairs
from arena.standings.documents import TableWarning, WarningKind
from arena.text import counted, some

_NAMED = 6


def warnings_of(board: Board, entrants: Mapping[int, Entrant]) -> list[TableWarning]:
    """`entrants` are those in the standings, best first."""
    return [*_copies(entrants), *_lopsided(board, entrants), *_unconnected(board, entrants)]


def identical(entrants: Iterable[Entrant]) -> list[list[str]]:
    """The names of each set of bots whose files are the same."""
    alike = defaultdict(list)
    for bot in entrants:
        if bot.contents and not bot.remote:  # we never see a remote bot's files
            alike[bot.contents].append(bot.name)
    return sorted(sorted(each) for each in alike.values() if len(each) > 1)


def _copies(entrants: Mapping[int, Entrant]) -> Iterator[TableWarning]:
    for names in identical(entrants.values()):
        # One bot that fills several seats, as `search` and `search#2`, is nobody's copy.
        if len({re.sub(r"#\d+$", "", name) for name in names}) > 1:
            message = f"{some(names, _NAMED)} have identical files."
            yield TableWarning(kind=WarningKind.IDENTICAL, bots=names, message=message)


def _lopsided(board: Board, entrants: Mapping[int, Entrant]) -> Iterator[TableWarning]:
    if board.ranked_by is RankedBy.PLACES:
        return
    among = {table: each for table, each in board.tallies.items() if entrants.keys() >= {*table}}
    for pair in lopsided_pairs(among):
        bot, other = entrants[pair.bot].name, entrants[pair.other].name
        games = f"{counted(pair.games, 'game')} against {other}"
        if len(next(iter(among))) > 2:
            games = f"the {games} that one of the two won"
        message = (
            f"{bot} won {pair.share:.0%} of {games}, where their other games predict "
            f"{pair.predicted:.0%}. One style can simply beat another, but those games are worth "
            "a look."
        )
        yield TableWarning(kind=WarningKind.LOPSIDED, bots=[bot, other], message=message)


def _unconnected(board: Board, entrants: Mapping[int, Entrant]) -> Iterator[TableWarning]:
    left = [bot for bot in entrants if board.scores[bot].games]
    groups = []
    while left:
        reached, met = set[int](), {left[0]}
        while met:
            reached |= met
            met = {bot for table in board.tallies if not met.isdisjoint(table) for bot in table}
            met -= reached
        groups.append([entrants[bot].name for bot in left if bot in reached])
        left = [bot for bot in left if bot not in reached]
    for names in sorted(groups, key=len, reverse=True)[1:]:
        message = (
            f"No chain of games here connects {some(names, _NAMED)} with the other bots, so "
            "ratings and ranks cannot be compared across that gap."
        )
        yield TableWarning(kind=WarningKind.UNCONNECTED, bots=names, message=message)
