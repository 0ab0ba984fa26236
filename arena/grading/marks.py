"""The mark that each student's verdicts come to, or why it is left open."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlmodel import Session

from arena.classes.roster import Enrolment
from arena.grading import verdicts
from arena.grading.documents import Assignment, Attempt, Doubt, Grade, Grades, Part, ReferenceResult
from arena.model import reasons, short_version
from arena.standings.warnings import identical
from arena.store.tournaments import StoredTournament
from arena.text import listed, some

_EXCUSED = ("EX", "N/A")
_NOTHING = "sent nothing"
# A shell, and our keeper, give this status when there is no such program.
_PROGRAM_MISSING = re.compile(rf"exited with status 127\b|{re.escape(str(reasons.NO_NPM))}")


@dataclass(frozen=True)
class ClassResults:
    """By bot: the results of those that `played`, and the reasons of those that were `withdrawn`.

    `broken` says what is wrong with a reference, if anything is.
    """

    played: Mapping[str, dict[str, ReferenceResult]]
    withdrawn: Mapping[str, str]
    versions: Mapping[str, str]
    finished: bool = True
    broken: str | None = None


def grades(session: Session, tournament: StoredTournament) -> Grades:
    assignment, plan = verdicts.load_assignment(session, tournament), tournament.plan
    names = [reference.bot for reference in assignment.references]
    played: dict[str, dict[str, ReferenceResult]] = {}
    for number, result in enumerate(verdicts.results(session, tournament, assignment, plan.deals)):
        student = plan.entrants[plan.tables[number][0]].name
        played.setdefault(student, {})[names[number % len(names)]] = result
    evidence = ClassResults(
        played,
        {each.bot: str(each.reason) for each in tournament.withdrawn},
        assignment.versions or {each.name: short_version(each.digest) for each in plan.entrants},
        bool(tournament.finished),
        verdicts.broken_reference(session, tournament),
    )
    sent = played.keys() & {row.bot for row in assignment.students}
    faults = verdicts.forfeits(session, tournament)
    return Grades.of(
        tournament,
        seed=tournament.seed if tournament.finished else None,
        references=assignment.references,
        full_marks=assignment.points and assignment.mark_for(assignment.points),
        students=mark_all(assignment, evidence),
        assignment=assignment,
        identical=identical(bot for bot in plan.entrants if bot.name in sent),
        forfeits={name: len(own) for name, own in faults.items() if own},
        max_games=plan.deals * plan.rules.players,
    )


def mark_all(assignment: Assignment, evidence: ClassResults) -> list[Grade]:
    for_the_missing = _why_nobody_is_missing(assignment.students)
    return [_grade(row, assignment, evidence, for_the_missing) for row in assignment.students]


def _grade(
    row: Enrolment, assignment: Assignment, evidence: ClassResults, for_the_missing: Doubt | None
) -> Grade:
    sent = [(row.bot, row.file), *row.rivals]
    attempts = [_attempt(bot, file, assignment, evidence) for bot, file in sent]
    first, missing = attempts[0], attempts[0].status is Part.MISSING
    doubt = _whose(row) or ((_absent(row) or for_the_missing) if missing else None)
    if doubt and missing and row.bot:
        doubt = Doubt(reason=doubt.reason.replace(_NOTHING, first.problem), cure=doubt.cure)
    doubt = doubt or _unsure(attempts, assignment, evidence)
    passed, mark = _all_alike(each.passed for each in attempts), first.mark
    if doubt:
        mark = None
        if missing or row.maybe or evidence.broken:
            passed = None
    reason = doubt.reason if doubt else first.problem
    if row.previous and (missing or row.previous.upper() in _EXCUSED):
        mark, doubt = None, None
    if not row.on_roster:
        reason = "matches nobody on the roster" + f", and {reason}" * bool(reason)
    return Grade.of(
        row,
        status=first.status,
        reason=reason or None,
        passed=passed,
        mark=mark,
        open=doubt,
        against=first.against,
        version=first.version,
        candidates=attempts if row.rivals else [],
        problem=first.problem,
        has_some_points=assignment.has_parts
        and first.status is Part.PLAYED
        and any(each.passed for each in first.against.values()),
    )


def _attempt(
    bot: str | None, file: str | None, assignment: Assignment, evidence: ClassResults
) -> Attempt:
    name, references = bot or "", assignment.references
    against = evidence.played.get(name) or {each.bot: ReferenceResult() for each in references}
    passed: bool | None = False
    points: float | None = 0
    if name in evidence.withdrawn:
        status, problem = Part.WITHDRAWN, evidence.withdrawn[name]
    elif name in evidence.played:
        status, problem = Part.PLAYED, _shortfall(against, evidence.finished)
        found = [against[each.bot].passed for each in references]
        passed = False if False in found else None if None in found else True
        if assignment.has_parts:
            won = (each.points or 0 for each in references if against[each.bot].passed)
            points = None if None in found else round(sum(won), 2)
        else:
            points = None if passed is None else assignment.points if passed else 0
    else:
        status, problem = Part.MISSING, str(reasons.ONLY_TEXT) if bot else _NOTHING
    return Attempt(
        bot=bot,
        version=evidence.versions.get(name),
        file=file,
        status=status,
        passed=passed,
        mark=None if points is None or assignment.points is None else assignment.mark_for(points),
        against=against,
        problem=problem,
    )


def _whose(row: Enrolment) -> Doubt | None:
    if not row.maybe:
        return None
    if row.bot:
        return Doubt(
            reason=f"may also have sent {listed(row.maybe)}",
            cure="Take the one that does not count out of the download, and grade again.",
        )
    return Doubt(
        reason=f"may have sent {listed(row.maybe)}, but the name alone does not tell",
        cure="Use a roster with the site's ids.",
    )


def _absent(row: Enrolment) -> Doubt | None:
    if row.bot or not row.submitted:
        return None
    return Doubt(
        reason="has a submission on the site, but none in the download",
        cure="Download all the submissions again, or give the mark on the site.",
    )


def _why_nobody_is_missing(rows: Sequence[Enrolment]) -> Doubt | None:
    """Why a student with no submission may still have sent one."""
    if strays := [row.student for row in rows if not row.on_roster]:
        return Doubt(
            reason=f"{_NOTHING}, unless as {some(strays, 3)}, whom the roster does not have",
            cure="Give the mark on the site, or grade again once every submission matches.",
        )
    if any(row.members_unknown for row in rows):
        return Doubt(
            reason=f"{_NOTHING}, unless in a group, of which Canvas names only one member",
            cure="Canvas gives that member's mark to the group. Give 0 to whoever then has none.",
        )
    return None


def _unsure(
    attempts: list[Attempt], assignment: Assignment, evidence: ClassResults
) -> Doubt | None:
    """What the games leave open."""
    if evidence.broken and any(each.bot in evidence.played for each in attempts):
        return Doubt(
            reason=f"met a reference that is at fault: {evidence.broken}",
            cure="Mend the reference, and grade again.",
        )
    for each in attempts:
        if each.status is Part.WITHDRAWN and _PROGRAM_MISSING.search(each.problem):
            return Doubt(
                reason=each.problem,
                cure="If this machine lacks that program, install it and grade again.",
            )
    outcomes = [each.mark if assignment.points else each.passed for each in attempts]
    if len(set(outcomes)) > 1 or (len(attempts) > 1 and any(map(_untried, attempts))):
        told = [f"{each.file} {_outcome(each, assignment)}" for each in attempts]
        return Doubt(
            reason=f"sent several bots, of which {listed(told)}",
            cure="Ask which one counts, and give its mark on the site.",
        )
    if None not in outcomes:
        return None
    close = listed([name for name, each in attempts[0].against.items() if each.passed is None])
    if not evidence.finished:
        return Doubt(reason=f"is still to play against {close}", cure="Resume the grading.")
    cure = "Give the mark on the site, or grade again with more --max-games."
    if assignment.has_parts:
        found = attempts[0].against
        sure = sum(each.points or 0 for each in assignment.references if found[each.bot].passed)
        cure = f"It has {sure:g} points without that. {cure}"
    return Doubt(
        reason=f"is too close to call against {close}",
        cure=cure,
    )


def _untried(attempt: Attempt) -> bool:
    """Whether it is the arena that could not play it, so that its 0 says nothing."""
    return attempt.problem in map(str, (reasons.BEHIND_BOT_PY, reasons.TOO_MANY_CANDIDATES))


def _outcome(attempt: Attempt, assignment: Assignment) -> str:
    if _untried(attempt):
        return attempt.problem
    if assignment.points:
        return "is undecided" if attempt.mark is None else f"earns {attempt.mark}"
    return {True: "passes", False: "does not pass", None: "is undecided"}[attempt.passed]


def _all_alike(found: Iterable[bool | None]) -> bool | None:
    distinct = set(found)
    return distinct.pop() if len(distinct) == 1 else None


def _shortfall(against: dict[str, ReferenceResult], finished: bool) -> str:
    below = [name for name, result in against.items() if result.passed is False]
    close = [name for name, result in against.items() if result.passed is None]
    if below:
        return f"won too few games against {listed(below)}"
    if close:
        return f"is {'too close to call' if finished else 'still to play'} against {listed(close)}"
    return ""
