"""Grades, as they are printed."""

from arena.cli.options import Style
from arena.cli.render.output import Grid, print_result
from arena.grading import remarks
from arena.grading.documents import Grade, Grades, Part, ReferenceResult
from arena.grading.sheets import full_sheet
from arena.notes import note
from arena.standings.ranking import describe_rules
from arena.text import counted
from arena.textfiles.private import make_output_private

_VERDICTS = {True: "yes", False: "no", None: "?"}


def print_grades(grades: Grades, style: Style, db: str) -> None:
    make_output_private()
    for line in remarks.warnings(grades, db):
        note(f"Warning: {line}")
    name = f" ({grades.name})" if grades.name else ""
    games = counted(grades.games, "game")
    above = [f"Grading {grades.id}{name}: {describe_rules(grades.rules)}; {games}"]
    above += [f"Seed: {grades.seed}"] * bool(grades.seed)
    left_open = list(remarks.open_marks(grades, db))
    below = [*remarks.summary(grades, db), *left_open]
    data = Grid(*full_sheet(grades))
    print_result(style, grades, _grid(grades), data=data, above=above, below=below)
    for line in left_open if style in (Style.CSV, Style.JSON) else ():
        note(line)


def _grid(grades: Grades) -> Grid:
    references = [f"{each.bot} ≥ {each.threshold * 100:g}%" for each in grades.references]
    rows = [
        [
            grade.student,
            grade.id or "",
            grade.result,
            "open" if grade.open else (grade.previous or "") if grade.mark is None else grade.mark,
            *(
                _rate(each) if grade.status is Part.PLAYED else ""
                for each in grade.against.values()
            ),
            f"{sum(result.games for result in grade.against.values()):,}",
            grade.version or "",
            _note(grade),
        ]
        for grade in grades.students
    ]
    columns = ["Student", "Id", "Result", "Mark", *references, "Games", "Version", "Note"]
    return Grid(columns, rows, words=["Student", "Id", "Result", "Note"])


def _rate(result: ReferenceResult) -> str:
    if result.interval is None:
        return ""
    low, high = result.interval
    return f"{_VERDICTS[result.passed]} {result.win_rate:.1%} ({low * 100:.0f}–{high * 100:.0f})"


def _note(grade: Grade) -> str:
    notes = [grade.group, grade.late and "late", not grade.on_roster and "not on the roster"]
    return ", ".join(each for each in notes if each)
