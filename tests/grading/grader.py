"""Gradings, without the command."""

from functools import partial

from arena.grading import stages as grading
from arena.grading.marking import Marking
from arena.grading.marks import grades
from arena.grading.matching import roster_of
from arena.grading.references import references_of
from arena.intake.find import find_bot, find_students
from arena.store import games, tournaments
from tests.support import configured


class Grader:
    def __init__(self, db, workers):
        self.db, self.workers = db, workers

    def create(self, students, against, max_games=160, **flags):
        settings = configured(**{"games": 20, "tokens": 1} | flags)
        references = references_of(against, partial(find_bot, stored={}), settings.rules.players)
        taken = [name for each in references for name in each.seats]
        field = find_students(list(map(str, students)), {}, taken)
        how = (settings, Marking(max_games=max_games, seed="a class"), 100, self.workers)
        return grading.create(self.db, field, roster_of(field.students), references, *how)

    def __call__(self, *what, **flags):
        return self.finish(self.create(*what, **flags))

    def finish(self, number):
        grading.play(self.db, number, self.workers)
        with self.db.read() as session:
            self.stored = tournaments.load(session, number)
            self.games = list(games.find(session, number))
            return {grade.student: grade for grade in grades(session, self.stored).students}
