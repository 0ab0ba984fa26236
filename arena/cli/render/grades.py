"""Grades, as they are printed. The CSV is a file that a gradebook takes back."""

from collections import Counter
from collections.abc import Iterator

from arena.cli.options import Style
from arena.cli.render.output import Grid, print_result
from arena.grading.marks import Grade, Grades, Part, ReferenceResult
from arena.notes import note
from arena.shell import command
from arena.standings.ranking import describe_rules
from arena.store.tournaments import Status
from arena.text import counted, some
from arena.textfiles.private import make_output_private
from arena.textfiles.spreadsheets import verbatim

_VERDICTS = {True: "passed", False: "failed", None: "too close"}


def print_grades(grades: Grades, style: Style, db: str) -> None:
    make_output_private()
    name = f" ({grades.name})" if grades.name else ""
    games = counted(grades.games, "game")
    above = [f"Grading {grades.id}{name}: {describe_rules(grades.rules)}; {games}"]
    above += [f"Seed: {grades.seed}"] * bool(grades.seed)
    verdicts = Counter(_verdict(grade) for grade in grades.students)
    below = [
        f"{_who(grade)} {grade.reason}"
        for grade in grades.students
        if grade.status is Part.WITHDRAWN or (grade.status is Part.MISSING and grade.bot)
    ]
    below += [", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()) + "."]
    below += ["In brackets is where the true win rate lies, with 95% confidence."]
    save = command("tournament", "show", grades.id, "--format", "csv", db=db)
    below += [f"A pass is worth {_points(grades)} points. To grade with another value: --points N"]
    below += [f"For the gradebook: {save} > upload.csv"]
    print_result(style, grades, _grid(grades), data=_data(grades), above=above, below=below)
    for line in _doubts(grades, db):
        note(f"Warning: {line}")


def _doubts(grades: Grades, db: str) -> Iterator[str]:
    """What the teacher has to settle."""
    if grades.status is not Status.FINISHED:
        resume = command("tournament", "resume", grades.id, db=db)
        yield f"this grading is {grades.status}, so some grades are still open. To finish: {resume}"
    elif close := [_who(g) for g in grades.students if _verdict(g) == _VERDICTS[None]]:
        most = counted(grades.max_games, "game")
        yield f"too close to call after {most}, so the grade is left empty: {some(close, 20)}."
    if strays := [_who(grade) for grade in grades.students if not grade.on_roster]:
        yield f"these submissions match nobody on the roster, and come last: {some(strays, 20)}."
    for bots in grades.identical:
        names = [_who(grade) for grade in grades.students if grade.bot in bots]
        yield f"these students sent identical files: {some(names, 20)}."
    for grade in grades.students:
        if grade.status is Part.MISSING and grade.passed is None:
            yield f"{_who(grade)} {grade.reason}. Use a roster with the site's ids."


def _points(grades: Grades) -> float:
    points = grades.assignment.points
    return int(points) if points.is_integer() else points


def _who(grade: Grade) -> str:
    return f"{grade.student} ({grade.id})" if grade.id else grade.student


def _verdict(grade: Grade) -> str:
    return _VERDICTS[grade.passed] if grade.status is Part.PLAYED else grade.status.value


def _grid(grades: Grades) -> Grid:
    references = [f"{each.bot} ≥ {each.threshold * 100:g}%" for each in grades.references]
    rows = [
        [
            grade.student,
            grade.id or "",
            _verdict(grade),
            *(
                _rate(result) if grade.status is Part.PLAYED else ""
                for result in grade.against.values()
            ),
            f"{sum(result.games for result in grade.against.values()):,}",
            ", ".join(["late"] * grade.late + ["not on the roster"] * (not grade.on_roster)),
        ]
        for grade in grades.students
    ]
    columns = ["Student", "Id", "Result", *references, "Games", "Note"]
    return Grid(columns, rows, words=["Student", "Id", "Result", "Note"])


def _rate(result: ReferenceResult) -> str:
    if result.interval is None:
        return ""
    low, high = result.interval
    return f"{result.win_rate:.1%} ({low * 100:.0f}–{high * 100:.0f})"


def _data(grades: Grades) -> Grid:
    figures = ("games", "win rate", "low", "high")
    points = {True: _points(grades), False: 0, None: ""}
    answers = {True: "yes", False: "no", None: ""}
    return Grid(
        [
            *grades.assignment.headings,
            *("Grade", "status", "late", "passed", "reason"),
            *(f"{each.bot} {figure}" for each in grades.references for figure in figures),
        ],
        [
            [
                *map(verbatim, grade.cells),
                points[grade.passed],
                *(grade.status.value, answers[grade.late], answers[grade.passed], grade.reason),
                *(
                    figure
                    for result in grade.against.values()
                    for figure in (result.games, result.win_rate, *(result.interval or ("", "")))
                ),
            ]
            for grade in grades.students
        ],
    )
