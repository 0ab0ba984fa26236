"""Whether the ladder is fair, and stays cheap: python -m tests.benchmarks.ladder [RUNS]"""

import contextlib
import math
import random
import sys
import tempfile
from statistics import fmean, median
from time import process_time
from unittest import mock

from arena.results import scoring
from arena.store import ladders
from arena.store.database import open_database
from tests.made_up import Competition, bot, ladder, play, rows

STUDENTS = "abcd"


@contextlib.contextmanager
def new_database():
    with tempfile.TemporaryDirectory() as folder:
        db = open_database(f"{folder}/arena.db", writing=True)
        with contextlib.closing(db):
            yield db


def four_students(db, run, ladder_games=800, versions=8):
    """Their rows in the order that they first submitted, and that of the one who kept on."""
    rng = random.Random(run)
    names = rng.sample(STUDENTS, 4)
    competition = Competition(db, rng, 200, ladder_games)
    for name in names if run % 2 else ():  # otherwise each gets a token at the last moment
        competition.invite(name)
    keen = names[run // 2 % 4]
    for name in names:
        competition.submit(bot(name))
    for version in range(2, versions + 1):
        competition.submit(bot(keen, version=version))
    found = rows(db)
    return [found[name] for name in names], found[keen]


def fairness(runs):
    ranks, games = ([[] for _ in range(5)] for _ in range(2))
    for run in range(runs):
        with new_database() as db:
            students, keen = four_students(db, run)
        for place, row in enumerate([*students, keen]):
            ranks[place].append(sum(other.rank <= row.rank for other in students))
            games[place].append(row.games)
    for place, name in enumerate(["first", "second", "third", "last", "on its eighth version"]):
        print(f"{name}: mean rank {fmean(ranks[place]):.2f}, {fmean(games[place]):.0f} games")
    print(f"Each mean of {runs} runs has a standard error of {math.sqrt(1.25 / runs):.2f}.")
    assert all(abs(fmean(each) - 2.5) <= 0.2 for each in ranks)


def lift(db, helpers_play):
    """Boss's mu, if it has first beaten five weak helpers that were then replaced."""
    field = [bot("boss"), bot("b", 0.3), bot("c", -0.3)]
    for number in range(5 * helpers_play):
        play(db, field[0], bot(f"helper {number}", -3), seed=str(number))
    play(db, *field, *(bot(f"helper {number}", version=2) for number in range(5)), games=30)
    return rows(db)["boss"].mu


def costs(db, versions, games=20):
    """CPU seconds to read and to update a ladder of 30 bots: after 30 versions, and after all."""
    field, spent, count = (
        [bot(f"bot {number}", number / 30) for number in range(30)],
        [],
        ladders.count,
    )

    def timed(*arguments):
        started = process_time()
        count(*arguments)
        spent.append(process_time() - started)

    def measured():
        reads = []
        for _ in range(15):
            started = process_time()
            assert len(ladder(db).standings) == 30
            reads.append(process_time() - started)
        return median(reads), median(spent[-5:])

    play(db, *field, games=games)
    with mock.patch.object(scoring.ladders, "count", timed):
        for version in range(31, versions + 1):
            place = version % 30
            field[place] = bot(f"bot {place}", place / 30, version)
            play(db, *field, games=games, seed=str(version), newcomers=[field[place].name])
            if version == 35:
                early = measured()
    return early, measured()


if __name__ == "__main__":
    with new_database() as one, new_database() as other:
        lifted = lift(one, True) - lift(other, False)
    print(f"Five replaced helpers lift a bot by {lifted:.3f} in mu.", flush=True)
    assert lifted < 0.2
    with new_database() as db:
        for what, early, late in zip(["Reading", "Updating"], *costs(db, 1000), strict=True):
            print(f"{what}: {early * 1000:.0f} ms, and {late / early:.2f} times that after 1,000.")
            assert late <= 2 * early
    fairness(int(sys.argv[1]) if sys.argv[1:] else 200)
