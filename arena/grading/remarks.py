"""What a teacher is told besides the marks."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from arena.classes.gradebook import number_in
from arena.grading.documents import Attempt, Grade, Grades, Part
from arena.shell import command
from arena.store.tournaments import Status
from arena.text import counted, listed, some

_NAMED = 20


def warnings(grades: Grades, db: str) -> Iterator[str]:
    if grades.status is not Status.FINISHED:
        resume = command("tournament", "resume", grades.id, db=db)
        yield f"this grading is {grades.status}, so some marks are still open. To finish: {resume}"
    for name, games in grades.forfeits.items():
        yield f"the reference {name} forfeited {counted(games, 'game')}, whose deals do not count."
    if strays := [grade.who for grade in grades.students if not grade.on_roster]:
        names = some(strays, _NAMED)
        yield f"these submissions match nobody on the roster, and come last: {names}."
    for bots in grades.identical:
        senders = dict.fromkeys(g.group or g.who for g in grades.students if g.bot in bots)
        yield f"these students sent identical files: {some(list(senders), _NAMED)}."
    if changed := [f"{g.who} had {g.previous}" for g in grades.students if _is_changed(g)]:
        yield f"some marks replace others in the gradebook: {some(changed, _NAMED)}."


def summary(grades: Grades, db: str) -> Iterator[str]:
    """The lines below the table."""
    for grade in grades.students:
        if grade.status is not Part.PLAYED and grade.bot:
            yield f"{grade.who} {grade.problem}"
    results = Counter(grade.result for grade in grades.students)
    yield ", ".join(f"{count} {result}" for result, count in results.most_common()) + "."
    yield "In brackets is where the true win rate lies, with 95% confidence."
    if grades.full_marks is None:
        yield "There are no marks, as no column of the roster is chosen: give --assignment NAME."
    else:
        yield f"Full marks: {grades.full_marks}."
    if kept := [f"{g.who} keeps {g.previous}" for g in grades.students if _is_kept(g)]:
        yield f"Left as they are in the gradebook: {listed(kept)}."
    for grade in [each for each in grades.students if each.version][:1]:
        yield f"To read the files that were graded: {_source(grade, db)}"
    if (grades.assignment.gradebook or grades.assignment.plain_roster) and not (
        grades.assignment.upload
    ):
        save = command("tournament", "show", grades.id, "--upload", "upload.csv", db=db)
        yield f"For the gradebook: {save}"


def open_marks(grades: Grades, db: str) -> Iterator[str]:
    """Each with its reason and what to do. Students with the same reason come together."""
    alike: dict[tuple[str, str], list[Grade]] = defaultdict(list)
    for grade in grades.students:
        if grade.open:
            alike[grade.open.reason, grade.open.cure].append(grade)
    if alike:
        yield f"{counted(sum(map(len, alike.values())), 'mark')} left open:"
    for (reason, cure), own in alike.items():
        each = ": each" * (len(own) > 1)
        yield f"- {listed([grade.who for grade in own])}{each} {reason.rstrip('.')}. {cure}"
        for attempt in {a.bot: a for g in own for a in g.candidates if a.version}.values():
            yield f"  {attempt.file}: {_source(attempt, db)}"


def _source(graded: Grade | Attempt, db: str) -> str:
    folder = f"graded-{graded.version}"
    return command("bot", "source", graded.bot, folder, "--version", graded.version, db=db)


def _is_kept(grade: Grade) -> bool:
    return bool(grade.previous) and grade.mark is None and not grade.open


def _is_changed(grade: Grade) -> bool:
    if not grade.previous or grade.mark is None:
        return False
    return grade.mark not in (grade.previous, number_in(grade.previous))
