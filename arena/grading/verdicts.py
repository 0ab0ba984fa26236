"""What the stored games say of each table, and of the references themselves."""

from collections import Counter

from sqlmodel import Session

from arena.grading.documents import Assignment, ReferenceResult
from arena.ratings import sequential
from arena.store import grading
from arena.store.tournaments import StoredTournament

_MOST_FORFEITED = 0.01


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
    """At each table, over its first `deals`. One in which a reference forfeited does not count."""
    plan, references = tournament.plan, assignment.references
    students = {plan.entrants[table[0]].name for table in plan.tables}
    scores = grading.deal_scores(session, tournament, students, deals)
    return [
        judge(scores[number], references[number % len(references)].threshold, plan.rules.players)
        for number in range(len(plan.tables))
    ]


def forfeits(
    session: Session, tournament: StoredTournament
) -> dict[str, list[tuple[int, str, str]]]:
    """Each reference's faults, in all of its seats."""
    plan = tournament.plan
    seats = {tuple(plan.entrants[bot].name for bot in table[1:]) for table in plan.tables}
    return {
        own[0]: [f for name in own for f in grading.faults(session, tournament.entrant_ids[name])]
        for own in sorted(seats)
    }


def broken_reference(session: Session, tournament: StoredTournament) -> str | None:
    """What is wrong, if one forfeits so often that the deals which are left are no fair sample."""
    plan = tournament.plan
    seats = {plan.entrants[bot].name for table in plan.tables for bot in table[1:]}
    for withdrawal in tournament.withdrawn:
        if withdrawal.bot in seats:
            return f"{withdrawal.bot} {withdrawal.reason}"
    for name, faults in forfeits(session, tournament).items():
        games = grading.count_games(session, tournament.entrant_ids[name]) if faults else 0
        if (lost := len({game for game, _, _ in faults})) > _MOST_FORFEITED * games:
            ((how, _),) = Counter(message for _, _, message in faults).most_common(1)
            return f"{name} forfeited {lost:,} of its {games:,} games. It {how}"
    return None
