"""Real tournaments and ladders of made-up games, for checking what is done with many of them."""

import random
from concurrent.futures import Future

from arena.competition.hosting import Hosting
from arena.competition.ladder import LadderKeeper
from arena.intake.find import Field
from arena.model import Activity, GameRecord, Snapshot, UnitResult
from arena.standings.ranking import ladder_standings, tournament_document, tournament_standings
from arena.store import competition, owners, tournaments
from arena.tournament import run
from tests.support import configured

BUILT_IN_SKILLS = {
    "random": -2.0,
    "cautious": -0.9,
    "greedy": -0.5,
    "counting": 0.3,
    "search": 0.8,
    "nash": 1.0,
    "master": 1.0,
}


def bot(name, skill=0.0, version=1):
    return Snapshot(name, {"bot.py": f"{skill} {name} {version}".encode()})


class MadeUpWorkers:
    """A bot performs at its skill plus luck, which follows from the seed unless `rng` is given."""

    size = 1

    def __init__(self, rng=None):
        self._rng, self._skills = rng, {}

    def admit(self, snapshot, limits):
        skill = BUILT_IN_SKILLS.get(snapshot.name) or float(snapshot.files["bot.py"].split()[0])
        self._skills[snapshot.digest] = skill
        return _done(None)

    def play(self, unit):
        skills = [self._skills[each.digest] for each in unit.entrants]
        places = list(range(len(skills)))
        seats = tuple(places[unit.rotation :] + places[: unit.rotation])
        rng = self._rng or random.Random(f"{unit.seed}{unit.deck_names}{unit.rotation}{unit.deals}")
        games = []
        for deal in unit.deals:
            forms = [rng.gauss(skills[each], 1) for each in seats]
            ranks = tuple([1 + sum(other > form for other in forms) for form in forms])
            games.append(GameRecord(deal, seats, ranks, ranks, 1, b"", ()))
        return _done(UnitResult(tuple(games), (Activity(len(games)),) * len(seats)))

    def last_words(self, seed):
        return []


def _done(result):
    future = Future()
    future.set_result(result)
    return future


def create(db, *bots, seed="a test", games=200, players=2, **options):
    field = Field({each.name: each for each in sorted(bots, key=lambda each: each.name)})
    settings = configured(games=games, players=players, sandbox="off")
    return run.create(db, field, settings, MadeUpWorkers(), seed=seed, **options)


def play(db, *bots, **options):
    """Returns the tournament's document."""
    number = create(db, *bots, **options)
    run.play(db, number, MadeUpWorkers())
    with db.read() as session:
        stored = tournaments.load(session, number)
        return tournament_document(stored, tournament_standings(session, stored))


def ladder(db):
    with db.read() as session:
        return ladder_standings(session)[0]


def rows(db):
    return {row.bot: row for row in ladder(db).standings}


class Competition:
    """The server's own ladder, which plays until it is idle after each submission."""

    def __init__(self, db, rng, games, ladder_games):
        hosting = Hosting(
            settings=configured(games=games, sandbox="off"), ladder_games=ladder_games
        )
        self._db, self._workers = db, MadeUpWorkers(rng)
        self._ladder = LadderKeeper(db, hosting, dict, None, None)

    def invite(self, name):
        with self._db.write() as session:
            owners.issue(session, name)

    def submit(self, snapshot):
        self.invite(snapshot.name)
        with self._db.write() as session:
            competition.place(session, owners.find(session, snapshot.name), snapshot, 1)
        while (work := self._ladder._next()) is not None:  # noqa: SLF001
            self._ladder._play(work, self._workers)  # noqa: SLF001
