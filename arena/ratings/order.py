"""The order in which TrueSkill is given the games.

It weighs late games more, so no result may be later than another on the whole. Exports are
verified against this order, so it may never change.
"""

import heapq
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import groupby
from operator import itemgetter

from arena.model import Finish, Order


def spread(counts: Mapping[Finish, int]) -> Iterator[Finish]:
    """The `i`th of a finish's `n` games stands at (i + ½) / n. A hash settles ties."""
    by_count: dict[int, list[tuple[bytes, Finish]]] = defaultdict(list)
    for finish, count in counts.items():
        by_count[count].append((json.dumps(finish).encode(), finish))

    def places(n: int) -> Iterator[tuple[float, int, int]]:
        return (((i + 0.5) / n, i, n) for i in range(n))

    for _, tied in groupby(heapq.merge(*map(places, by_count)), itemgetter(0)):
        games = [(text, i, finish) for _, i, n in tied for text, finish in by_count[n]]
        if len(games) > 1:
            games.sort(key=lambda game: sha256(b"%s%d" % game[:2]).digest())
        for _, _, finish in games:
            yield finish


def listing(games: Mapping[int, Finish | None], order: Order) -> Sequence[int]:
    """The numbers of these games, as an export lists them. One that is unrated has no finish."""
    if order is not Order.SPREAD:
        return sorted(games)
    alike: dict[Finish | None, list[int]] = defaultdict(list)
    for number in sorted(games, reverse=True):
        alike[games[number]].append(number)
    counts = {finish: len(numbers) for finish, numbers in alike.items() if finish}
    return [alike[finish].pop() for finish in spread(counts)] + alike[None][::-1]
