"""Whether the ladder is fair, and stays cheap: python -m benchmarks.ladder [RUNS]

It uses the server's own scheduling and database, with simulated games. Four identical bots are
submitted in turn, and one goes on to an eighth version. Their mean ranks should be equal.
"""

import contextlib
import math
import random
import sys
import tempfile
from dataclasses import replace
from itertools import islice
from statistics import NormalDist, fmean, median
from time import process_time
from unittest import mock

from arena.ratings.scorer import rated
from arena.ratings.skill import Parameters
from arena.standings import scoring
from arena.standings.ranking import ladder_standings
from arena.store import ladders
from arena.store.database import open_database
from tests.made_up import BUILT_IN_SKILLS, Competition, bot, ladder, play, rows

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


def redealt(db, rng):
    """The ratings, if each table that the ladder counts were played again for as many games."""
    with db.read() as session:
        standings = ladder_standings(session)[1]
    names = {key: name for name, key in standings.keys.items()}
    while True:
        tallies = {}
        for table, tally in standings.board.tallies.items():
            first, second = (BUILT_IN_SKILLS.get(names[each], 0) for each in table)
            chance = NormalDist(0, math.sqrt(2)).cdf(first - second)
            wins = sum(rng.random() < chance for _ in range(tally.games))
            tallies[table] = replace(tally, finishes={"01:12": wins, "10:12": tally.games - wins})
        scores = rated(tallies, names, Parameters.for_table(2)).scores
        yield {names[key]: score.rating for key, score in scores.items()}


def fairness(runs, redeals=20):
    """Dealing a finished schedule again is far cheaper than a run, and sharpens the means."""
    played, again, games = [], [], []
    for run in range(runs):
        with new_database() as db:
            students, keen = four_students(db, run)
            watched = [row.bot for row in (*students, keen)]
            real = {row.bot: row.rating for row in students}
            others = islice(redealt(db, random.Random(run)), redeals)
            first, *rest = (
                [sum(each[rival] >= each[name] for rival in STUDENTS) for name in watched]
                for each in (real, *others)
            )
        played.append(first)
        again += rest
        games.append([row.games for row in (*students, keen)])
        if run % 8 == 7:
            print(f"After {run + 1} runs: first, second, third, last, on its eighth version")
            for name, found in (("games", games), ("rank", played), ("rank, redealt", again)):
                print(
                    f"  mean {name}:", *(f"{fmean(each):.2f}" for each in zip(*found, strict=True))
                )
    assert all(abs(fmean(each) - 2.5) <= 0.2 for each in zip(*played, *again, strict=True))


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
    fairness(int(sys.argv[1]) if sys.argv[1:] else 48)
