"""A small competition with all that the site must cope with, played by real bots."""

import contextlib
import sqlite3
from dataclasses import dataclass, replace
from pathlib import Path

from arena.builtins.bots import built_in
from arena.intake.find import Field, named
from arena.model import Purpose, Snapshot
from arena.store import schema, tournaments
from arena.store.database import Database, open_database
from arena.tournament import run
from tests.support import configured, write_bot

HTML = '<img src=x onerror="alert(1)">/../#?%2F'
FORMULA = "=[bold]Ünï[/bold]&amp;{{7*7}}"
TITLE = "</title><script>alert(2)</script>"
SECRET = "hush-hush"
SEALED_SEED = "a seed in play"
TEAM = "introduction-to-ai-team"
PRIVATE = "confidential"

FLAKY = f"""
if self.rng.random() < 0.03:
    print("{SECRET} output", flush=True)
    raise ValueError("{SECRET} message")  # {SECRET} source
return self.rng.choice(view.legal_moves)
"""


class _Stop(Exception):
    pass


def _interrupt(games, _):
    if games:
        raise _Stop


@dataclass
class Competition:
    """Tournament 1 is open. 3 is unfinished, and so 2, which has its seed, is sealed too.

    4 and 5 are private.
    """

    db: Database
    folder: Path
    workers: object

    def play(self):
        flaky = write_bot(self.folder / "flaky.py", FLAKY).read_bytes()
        broken = f"raise SystemExit('{SECRET} exit')".encode()
        field = [
            built_in("counting"),
            replace(built_in("random"), name=HTML),
            Snapshot(FORMULA, {"bot.py": flaky}),
            Snapshot("broken", {"bot.py": broken}),
        ]
        first = self.create(field, "an open seed", TITLE, games=20, tokens=2)
        self.finish(self.create(field[:2], SEALED_SEED, games=4, tokens=1))
        self.finish(first)
        self.interrupt(self.create(field[:2], SEALED_SEED, games=8, tokens=1))
        pupil = Snapshot(f"{PRIVATE}-pupil", {"bot.py": flaky})
        rewritten = replace(built_in("greedy"), name="counting")
        for purpose in (Purpose.GRADING, Purpose.COMPARISON):
            few = [pupil, rewritten, field[1]]
            # A comparison cannot be played as a tournament, so it is relabelled afterwards.
            number = self.create(few, purpose.value, PRIVATE, Purpose.GRADING, games=2, tokens=3)
            self.finish(number)
            with self.db.write() as session:
                session.get_one(schema.TournamentRow, number).purpose = purpose.value
        return self

    def crowd(self):
        """Tournament 1 has six seats, and 2 has 25 bots. Their long names all start alike."""
        self.finish(self.create(self.teams(6), "six", games=6, players=6, edition="2019"))
        self.finish(self.create(self.teams(25), "many", games=2, tokens=1))
        return self

    @staticmethod
    def teams(count):
        return [
            replace(built_in(("random", "greedy")[number % 2]), name=f"{TEAM}-{number}")
            for number in range(count)
        ]

    def create(self, field, seed, name="", purpose=Purpose.TOURNAMENT, **flags):
        settings = configured(**flags)
        return run.create(
            self.db,
            Field(named(field)),
            settings,
            self.workers,
            seed=seed,
            name=name,
            purpose=purpose,
        )

    def finish(self, number):
        run.play(self.db, number, self.workers)

    def interrupt(self, number):
        with contextlib.suppress(_Stop):
            run.play(self.db, number, self.workers, _interrupt)

    def game_ids(self, number):
        with self.db.read() as session:
            return tournaments.load(session, number).game_ids

    @contextlib.contextmanager
    def copy(self, folder):
        """One that a test may change."""
        with (
            contextlib.closing(sqlite3.connect(self.folder / "arena.db")) as source,
            contextlib.closing(sqlite3.connect(folder / "arena.db")) as target,
        ):
            source.backup(target)
        with contextlib.closing(open_database(str(folder / "arena.db"), writing=True)) as db:
            yield Competition(db, folder, self.workers)
