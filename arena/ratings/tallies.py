"""Sums games into a tally for each table, and tallies into larger ones."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, product

from arena.model import Finish, Outcome, RankedBy, Tallies, Tally
from arena.model.scores import rated_pairs

_MOST_PATTERNS = 10_000


def by_deal(outcomes: Iterable[Outcome], players: int) -> Iterator[list[Outcome]]:
    """Games in the schedule's order, gathered into the rotations of one deal at one table."""
    for _, games in groupby(outcomes, key=lambda outcome: outcome.position // players):
        yield list(games)


def tallied(deals: Iterable[Sequence[Outcome]], ranked_by: RankedBy = RankedBy.WINS) -> Tallies:
    tallies: Tallies = {}
    patterns: Counter[tuple[tuple[object, ...], ...]] = Counter()  # they recur: sum them in bulk

    def flush() -> None:
        for pattern, count in patterns.items():
            games = [Outcome._make((0, *game)) for game in pattern]
            table = tuple(sorted(games[0].bots))
            _add_deal(_tally_at(tallies, table), table, games, count, ranked_by)
        patterns.clear()

    for deal in deals:
        patterns[tuple([game[1:] for game in deal])] += 1
        if len(patterns) > _MOST_PATTERNS:
            flush()
    flush()
    return dict(sorted(tallies.items()))


def pooled(parts: Iterable[tuple[Sequence[int], Tally]]) -> Tallies:
    """Each tally comes with new ids for its bots, in the order of its own lists."""
    tallies: Tallies = {}
    for bots, part in parts:
        table = tuple(sorted(bots))
        _add_tally(_tally_at(tallies, table), part, [table.index(bot) for bot in bots])
    return dict(sorted(tallies.items()))


def finishes(bots: Sequence[str], tally: Tally) -> Iterator[tuple[Finish, int]]:
    """Each result that TrueSkill is fed from the games between these `bots`, and how often."""
    for key, count in tally.finishes.items():
        places, ranks = key.split(":")
        yield Finish(tuple([bots[int(each)] for each in places]), tuple(map(int, ranks))), count


def _tally_at(tallies: Tallies, table: tuple[int, ...]) -> Tally:
    if table not in tallies:
        tallies[table] = Tally.empty(len(table))
    return tallies[table]


def _add_deal(
    tally: Tally, table: tuple[int, ...], games: list[Outcome], count: int, ranked_by: RankedBy
) -> None:
    places, by_wins = range(len(table)), ranked_by is RankedBy.WINS
    points, wins = [0.0 for _ in places], [0.0 for _ in places]
    for _, bots, ranks, faults in games:
        seated = [table.index(bot) for bot in bots]
        if by_wins:
            ranks = tuple([min(rank, 2) for rank in ranks])
        for key in _finish_keys([str(place) for place in seated], ranks, by_wins):
            tally.finishes[key] = tally.finishes.get(key, 0) + count
        for seat, kind in faults:
            own = tally.faults[seated[seat]]
            own[kind] = own.get(kind, 0) + count
        for seat, (i, rank) in enumerate(zip(seated, ranks, strict=True)):
            tally.seat_games[i][seat] += count
            tally.seat_wins[i][seat] += count * (rank == 1)
            wins[i] += (rank == 1) / len(games)
            for j, theirs in zip(seated, ranks, strict=True):
                if i != j and rank <= theirs:
                    share = 1 if rank < theirs else 0.5
                    if rank == 1 or not by_wins:
                        tally.ahead[i][j] += share * count
                    points[i] += share / (len(table) - 1) / len(games)
    tally.deals += count
    tally.games += count * len(games)
    for i in places:
        tally.points[i] += count * points[i]
        tally.wins[i] += count * wins[i]
        tally.win_squares[i] += count * wins[i] ** 2
        for j in places:
            tally.products[i][j] += count * points[i] * points[j]


def _finish_keys(seats: Sequence[str], ranks: Sequence[int], by_wins: bool) -> list[str]:
    if by_wins and len(seats) > 2:
        return [f"{winner}{loser}:12" for winner, loser in rated_pairs(seats, ranks)]
    finish = Finish.of(seats, ranks)
    return [f"{''.join(finish.bots)}:{''.join(map(str, finish.ranks))}"]


def _add_tally(total: Tally, part: Tally, places: list[int]) -> None:
    """The bot that is `n`th in `part` is at `places[n]` in `total`."""
    total.deals += part.deals
    total.games += part.games
    digits = {ord(str(old)): str(new) for old, new in enumerate(places)}
    for key, count in part.finishes.items():
        bots, ranks = key.split(":")
        key = f"{bots.translate(digits)}:{ranks}"
        total.finishes[key] = total.finishes.get(key, 0) + count
    for old, new in enumerate(places):
        for name in ("points", "wins", "win_squares", "moves", "seconds"):
            getattr(total, name)[new] += getattr(part, name)[old]
        total.faults[new] = dict(Counter(total.faults[new]) + Counter(part.faults[old]))
    for (old, new), (column, other) in product(enumerate(places), repeat=2):
        total.products[new][other] += part.products[old][column]
        total.ahead[new][other] += part.ahead[old][column]
        total.seat_games[new][column] += part.seat_games[old][column]
        total.seat_wins[new][column] += part.seat_wins[old][column]
