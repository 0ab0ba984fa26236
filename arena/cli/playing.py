"""What `tournament run`, `resume` and `extend` share: playing a field, with its progress."""

from collections.abc import Mapping
from typing import Any

from arena.cli.options import (
    Style,
    command,
    opened,
    stored_bots,
)
from arena.cli.render.key import write_key
from arena.cli.render.output import note
from arena.cli.render.progress import resumable, watching
from arena.cli.render.standings import print_played
from arena.competition.admissions import submitted_field
from arena.errors import BadInput, Failure
from arena.intake.find import Field, find_bot, find_field
from arena.intake.submissions import Intake
from arena.model import Settings, Snapshot
from arena.store import tournaments
from arena.store.bots import versions
from arena.store.database import Database
from arena.store.tournaments import StoredTournament
from arena.tournament.run import create, play
from arena.tournament.workers.interface import Workers


def field_of(words: list[str], db: str, *, submitted: bool, anonymous: bool) -> Field:
    stored = stored_bots(db)
    if submitted:
        with opened(db) as database:
            field = submitted_field(database, [find_bot(word, stored) for word in words])
    else:
        intake = Intake(by_student=True, anonymous=True, taken=stored) if anonymous else None
        field = find_field(words, stored, intake)
    if anonymous and not field.students:
        raise BadInput("--anonymous is for students: name a download, or a folder of bots.")
    for line in field.notes:
        note(line)
    return field


def begin(
    database: Database,
    field: Field,
    settings: Settings,
    workers: Workers,
    style: Style,
    db: str,
    anonymous: bool = False,
    **details: Any,
) -> None:
    """Create a tournament with these `details`, play it, and print its standings."""
    _warn_of_retired(database, field.bots, db)
    number = create(database, field, settings, workers, **details)
    if anonymous:
        write_key(number, field.students)
    tournament = play_out(database, number, workers, db)
    with database.read() as session:
        print_played(session, number, style, db)
    if not tournament.plan.tables:
        logs = command("bot", "logs", tournament.withdrawn[0].bot, db=db)
        raise Failure(f"Too few bots could start to fill a table. To see what one printed: {logs}")


def play_out(database: Database, number: int, workers: Workers, db: str) -> StoredTournament:
    with database.read() as session:
        tournament = tournaments.load(session, number)
    with resumable(tournament, db), watching(tournament) as progress:
        play(database, number, workers, progress)
    return tournament


def _warn_of_retired(database: Database, field: Mapping[str, Snapshot], db: str) -> None:
    with database.read() as session:
        retired = {each.name for each in versions(session) if each.current and each.retired}
    for name in sorted(retired & {bot.name for bot in field.values()}):
        undo = command("bot", "retire", "--undo", name, db=db)
        note(f"Warning: {name} is retired, but plays here. To put it back for good: {undo}")
