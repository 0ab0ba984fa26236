"""Plays each student against a teacher's references, for as long as luck could decide a grade."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from arena.builtins.bots import check_table
from arena.classes.roster import Roster
from arena.errors import BadInput
from arena.grading import verdicts
from arena.grading.documents import Assignment, Reference
from arena.grading.marking import Marking
from arena.grading.references import ReferenceBot
from arena.intake.find import Field
from arena.model import (
    Entrant,
    Plan,
    Purpose,
    Settings,
    Snapshot,
    Unit,
    Withdrawal,
    schedule,
    short_version,
)
from arena.store import grading, tournaments, writer
from arena.store.database import Database
from arena.store.tournaments import StoredTournament
from arena.tournament.player import Progress, UnitPlayer
from arena.tournament.workers.interface import Workers, admit

Watch = Callable[[StoredTournament, range, int, int], AbstractContextManager[Progress]]
"""Shows a stage: its deals, how many tables play them, and that count with the withdrawn too."""


def create(
    db: Database,
    field: Field,
    roster: Roster,
    against: Sequence[ReferenceBot],
    settings: Settings,
    marking: Marking,
    points: float | None,
    workers: Workers,
) -> int:
    """Start each bot once, and store a tournament with room for the most games it may need."""
    references = {name: each.bot for each in against for name in each.seats}
    check_table(references.values(), settings.rules)
    for failed in admit(references, settings.limits, workers):
        raise BadInput(f"The reference {failed.bot} {failed.reason}")
    withdrawn = [*field.unreadable, *admit(field.bots, settings.limits, workers)]
    out = {withdrawal.bot for withdrawal in withdrawn}
    students = {name: bot for name, bot in field.bots.items() if name not in out}
    most = max(marking.max_games, settings.games)
    number = writer.create(
        db,
        marking.name,
        marking.seed or schedule.new_seed(),
        settings,
        _draw_up(students, references, against, settings.but(games=most)),
        {},
        {**field.bots, **references},
        withdrawn,
        purpose=Purpose.GRADING,
    )
    assignment = Assignment.of(
        roster,
        references=[Reference.of(each, bot=each.seats[0]) for each in against],
        points=points,
        feedback=marking.feedback and str(marking.feedback.absolute()),
        upload=marking.upload and str(marking.upload.absolute()),
        plain_roster=bool(marking.roster) and roster.site is None,
        versions={name: short_version(bot.digest) for name, bot in field.bots.items()},
    )
    with db.write() as session:
        grading.save_assignment(session, number, assignment.model_dump(mode="json"))
    return number


def _draw_up(
    students: Mapping[str, Snapshot],
    references: Mapping[str, Snapshot],
    against: Sequence[ReferenceBot],
    settings: Settings,
) -> Plan:
    """A student comes first at the table, whatever their name, so that all sit alike."""
    bots = sorted({**students, **references}.items())
    place = {name: index for index, (name, _) in enumerate(bots)}
    tables = [[student, *each.seats] for student in sorted(students) for each in against]
    deals = math.ceil(settings.games / settings.rules.players)
    return Plan(
        settings.rules,
        tuple(Entrant(name, bot.digest) for name, bot in bots),
        tuple(tuple(place[name] for name in table) for table in tables),
        deals,
        block=deals,
    )


def stages(games: int, most_deals: int, players: int) -> Iterator[range]:
    """The deals between one look and the next. Each stage doubles the games."""
    start, stop = 0, math.ceil(games / players)
    while start < most_deals:
        yield range(start, min(stop, most_deals))
        start, stop = stop, 2 * stop


def play(
    db: Database,
    tournament_id: int,
    workers: Workers,
    watch: Watch = lambda *_: nullcontext(lambda *_: None),
    *,
    sandbox: bool | None = None,
) -> None:
    """Play whatever is left. What a stage plays follows from the stored games before it."""
    with writer.claim(db, tournament_id, sandbox) as claimed:
        tournament, plan = claimed.tournament, claimed.tournament.plan
        with db.read() as session:
            assignment = verdicts.load_assignment(session, tournament)
        _stop_if_broken(db, tournament_id)
        player = UnitPlayer(db, claimed, workers)
        for deals in stages(tournament.settings.games, plan.deals, plan.rules.players):
            with db.read() as session:
                so_far = verdicts.results(session, tournament, assignment, deals.start)
            tables = [number for number, result in enumerate(so_far) if result.passed is None]
            students = [plan.entrants[plan.tables[number][0]].name for number in tables]
            if not (playing := sum(name not in player.withdrawn for name in students)):
                break
            with watch(tournament, deals, playing, len(tables)) as progress:
                player.play(_units(tournament, tables, deals), partial(_tell, plan, progress))
            claimed.flush()
            _stop_if_broken(db, tournament_id)
        claimed.log(workers.last_words(tournament.seed))
        with claimed.write() as session:
            writer.mark_finished(session, tournament_id)


def _units(tournament: StoredTournament, tables: list[int], deals: range) -> Iterator[Unit]:
    """A student's come together, so that one start of the bot serves them all."""
    plan, seed, settings = tournament.plan, tournament.seed, tournament.settings
    block = schedule.block_length(len(deals), len(tables) * plan.rules.players)
    for number in tables:
        entrants = tuple(plan.entrants[bot] for bot in plan.tables[number])
        references = tuple(entrant.name for entrant in entrants[1:])
        for start in range(0, len(deals), block):
            for rotation in range(plan.rules.players):
                part = deals[start : start + block]
                yield Unit(seed, settings, entrants, number, rotation, part, references)


def _tell(plan: Plan, progress: Progress, games: int, withdrawals: Sequence[Withdrawal]) -> None:
    for withdrawal in withdrawals:
        if any(plan.entrants[bot].name == withdrawal.bot for t in plan.tables for bot in t[1:]):
            raise _at_fault(f"{withdrawal.bot} {withdrawal.reason}")
    progress(games, withdrawals)


def _stop_if_broken(db: Database, tournament_id: int) -> None:
    with db.read() as session:
        if how := verdicts.broken_reference(session, tournaments.load(session, tournament_id)):
            raise _at_fault(how)


def _at_fault(how: str) -> BadInput:
    return BadInput(
        f"The reference {how}\nThe reference is at fault, and would hand out wins. "
        "Nobody can be graded against it. Mend it, and run `arena grade` again."
    )
