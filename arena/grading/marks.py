"""An assignment, and the grade that each student's stored games come to."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

from pydantic import Field
from sqlmodel import Session

from arena.classes.roster import Enrolment
from arena.model import Settings, reasons, short_version
from arena.ratings import sequential
from arena.standings.documents import Document, TournamentSummary
from arena.standings.warnings import identical
from arena.store import grading
from arena.store.tournaments import StoredTournament
from arena.text import listed


class Reference(Document):
    """A teacher's bot, and the share of games that a student must win against it."""

    bot: str
    threshold: float


class Assignment(Document):
    """It is stored with its tournament, so a field may be added only with a default.

    A student has a table for each of the `references`, in their order.
    """

    references: list[Reference]
    headings: tuple[str, ...]
    students: tuple[Enrolment, ...]
    points: float
    feedback: str | None


class Part(StrEnum):
    PLAYED = "played"
    WITHDRAWN = "withdrawn"
    MISSING = "missing"


class ReferenceResult(Document):
    """A student's games against one reference."""

    games: int = 0
    win_rate: float | None = None
    interval: tuple[float, float] | None = None
    passed: bool | None = False


class Grade(Document):
    student: str
    id: str | None
    status: Part
    late: bool
    reason: str | None
    passed: bool | None
    against: dict[str, ReferenceResult]
    on_roster: bool
    bot: str | None
    version: str | None
    file: str | None
    cells: tuple[str, ...] = Field(exclude=True)


class Grades(TournamentSummary):
    seed: str | None
    references: list[Reference]
    students: list[Grade]
    assignment: Assignment = Field(exclude=True)
    settings: Settings = Field(exclude=True)
    identical: list[list[str]] = Field(exclude=True)
    max_games: int


def judge(scores: sequential.Scores, threshold: float, players: int) -> ReferenceResult:
    """The interval holds at every look, so playing on while it holds the threshold is fair."""
    if not (deals := sum(scores.values())):
        return ReferenceResult(passed=None)
    low, high = sequential.interval(scores)
    return ReferenceResult(
        games=deals * players,
        win_rate=round(sequential.win_rate(scores), 6),
        interval=(round(low, 6), round(high, 6)),
        passed=True if low >= threshold else False if high < threshold else None,
    )


def load_assignment(session: Session, tournament: StoredTournament) -> Assignment:
    return Assignment.model_validate(grading.load_assignment(session, tournament.id))


def results(
    session: Session, tournament: StoredTournament, assignment: Assignment, deals: int
) -> list[ReferenceResult]:
    """At each table, over its first `deals`."""
    plan, references = tournament.plan, assignment.references
    students = {plan.entrants[table[0]].name for table in plan.tables}
    scores = grading.deal_scores(session, tournament, students, deals)
    return [
        judge(scores[number], references[number % len(references)].threshold, plan.rules.players)
        for number in range(len(plan.tables))
    ]


def grades(session: Session, tournament: StoredTournament) -> Grades:
    assignment, plan = load_assignment(session, tournament), tournament.plan
    names = [reference.bot for reference in assignment.references]
    played: dict[str | None, dict[str, ReferenceResult]] = {}
    for number, result in enumerate(results(session, tournament, assignment, plan.deals)):
        student = plan.entrants[plan.tables[number][0]].name
        played.setdefault(student, {})[names[number % len(names)]] = result
    withdrawn = {each.bot: str(each.reason) for each in tournament.withdrawn}
    versions = {each.name: short_version(each.digest) for each in plan.entrants}
    students = []
    for row in assignment.students:
        against = played.get(row.bot) or {name: ReferenceResult() for name in names}
        passed: bool | None = False
        if row.bot in withdrawn:
            status, reason = Part.WITHDRAWN, withdrawn[row.bot]
        elif row.bot in played:
            status, reason = Part.PLAYED, _shortfall(against, tournament.finished)
            passed = _all_of(result.passed for result in against.values())
        elif row.maybe:
            status, passed = Part.MISSING, None
            reason = f"may have sent {listed(row.maybe)}, but the name alone does not tell"
        else:
            status, reason = Part.MISSING, str(reasons.ONLY_TEXT) if row.bot else "sent nothing"
        if not row.on_roster:
            reason = "matches nobody on the roster" + f", and {reason}" * bool(reason)
        version = versions.get(row.bot or "")
        students.append(
            Grade.of(
                row,
                status=status,
                reason=reason or None,
                passed=passed,
                against=against,
                version=version,
            )
        )
    return Grades.of(
        tournament,
        seed=tournament.seed if tournament.finished else None,
        references=assignment.references,
        students=students,
        assignment=assignment,
        identical=identical(bot for bot in plan.entrants if bot.name in played),
        max_games=plan.deals * plan.rules.players,
    )


def _all_of(verdicts: Iterable[bool | None]) -> bool | None:
    found = Counter(verdicts)
    return False if found[False] else None if found[None] else True


def _shortfall(against: dict[str, ReferenceResult], finished: bool) -> str:
    below = [name for name, result in against.items() if result.passed is False]
    close = [name for name, result in against.items() if result.passed is None]
    if below:
        return f"won too few games against {listed(below)}"
    if close:
        return f"is {'too close to call' if finished else 'still to play'} against {listed(close)}"
    return ""
