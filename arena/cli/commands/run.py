"""`arena tournament run`, `resume` and `extend`"""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from arena.cli.config import read_config
from arena.cli.options import (
    DEFAULT_DB,
    Db,
    Format,
    Style,
    TournamentId,
    command,
    opened,
    stored_bots,
    takes,
)
from arena.cli.render.key import write_key
from arena.cli.render.output import note
from arena.cli.render.progress import resumable, watching
from arena.cli.render.standings import print_played, print_tournament
from arena.competition.admissions import submitted_field
from arena.errors import BadInput, Failure
from arena.intake.find import Field, find_bot, find_field
from arena.intake.submissions import Intake
from arena.launch import probe
from arena.model import Purpose, Settings, Snapshot, schedule
from arena.model.settings import Chosen, Identity, Machines, declared
from arena.store import tournaments
from arena.store.bots import versions
from arena.store.database import Database
from arena.store.tournaments import StoredTournament
from arena.tournament.extend import extension_of
from arena.tournament.run import create, play
from arena.tournament.workers.interface import Workers, open_workers


@takes(Settings, Identity, Machines)
def run(
    chosen: Chosen,
    context: Context,
    bots: Annotated[
        list[str] | None,
        Argument(
            metavar="BOT",
            help="Built-in names, .py files, folders, zips, stored names, or folders of bots.",
        ),
    ] = None,
    config: Annotated[
        Path | None,
        Option(metavar="FILE", help="A TOML file of these flags, and `bots`. Flags win."),
    ] = None,
    submitted: Annotated[
        bool, Option("--submitted", help="Play the final: every owner's active uploaded bot.")
    ] = False,
    anonymous: Annotated[
        bool,
        Option("--anonymous", help="Enter students under made-up names, and write you the key."),
    ] = False,
    unrated: Annotated[
        bool, Option("--unrated", help="A trial: it changes no ladder, and no current version.")
    ] = False,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    """With no bots named, it plays random, cautious, greedy and counting."""
    chosen = Chosen((read_config(config) if config else {}) | chosen)
    words = bots or chosen.get("bots", [])
    db = db if _was_typed(context, "db") else chosen.get("db", db)
    style = style if _was_typed(context, "style") else chosen.get("format", style)
    unrated = unrated or chosen.get("unrated", False)
    identity, machines = chosen.build(Identity), chosen.build(Machines)
    if submitted:
        if identity.seed is not None:
            raise BadInput("An entrant could guess a chosen seed: leave --seed out of a final.")
        chosen["sandbox"] = chosen.get("sandbox") is not False  # off only if that is asked for
    settings = probe.settle(chosen.build(Settings), on_a_cluster=bool(machines.cluster))
    with open_workers(machines) as workers:
        stored = stored_bots(db)
        intake = Intake(by_student=True, anonymous=True, taken=stored) if anonymous else None
        field = _final(words, db) if submitted else find_field(words, stored, intake)
        if anonymous and not field.students:
            raise BadInput("--anonymous is for students: name a download, or a folder of bots.")
        for line in field.notes:
            note(line)
        schedule.check_field(len(field.bots) + len(field.unreadable), settings)
        with opened(db, writing=True) as database:
            _warn_of_retired(database, field.bots, db)
            number = create(database, field, settings, workers, **asdict(identity), unrated=unrated)
            if anonymous:
                write_key(number, field.students)
            tournament = _play(database, number, workers, db)
            with database.read() as session:
                print_tournament(session, number, style, db)
    _check_played(tournament, db)


@takes(Settings, Machines, without=declared(Settings).keys() - {"games"}, games="as before")
def extend(
    chosen: Chosen,
    tournament: TournamentId,
    bots: Annotated[
        list[str] | None,
        Argument(metavar="BOT", help="Late entries. With none, every table gets more games."),
    ] = None,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    """It plays a new tournament, on a new seed, with the stored bots and settings. Then it shows
    the standings of all the games together. To undo it, exclude the new tournament.
    """
    with opened(db) as database, open_workers(chosen.build(Machines)) as workers:
        late = find_field(bots, stored_bots(db)) if bots else Field({})
        with database.read() as session:
            more = extension_of(session, tournament, late, chosen.get("games"))
        for line in more.field.notes:
            note(line)
        _warn_of_retired(database, more.field.bots, db)
        number = create(
            database,
            more.field,
            more.settings,
            workers,
            name=more.first.name,
            newcomers=more.newcomers,
            unrated=more.first.excluded,
            extends=more.first.id,
        )
        played = _play(database, number, workers, db)
        with database.read() as session:
            print_played(session, number, style, db)
    _check_played(played, db)


def _warn_of_retired(database: Database, field: Mapping[str, Snapshot], db: str) -> None:
    with database.read() as session:
        retired = {each.name for each in versions(session) if each.current and each.retired}
    for name in sorted(retired & {bot.name for bot in field.values()}):
        undo = command("bot", "retire", "--undo", name, db=db)
        note(f"Warning: {name} is retired, but plays here. To put it back for good: {undo}")


def _check_played(tournament: StoredTournament, db: str) -> None:
    if not tournament.plan.tables:
        logs = command("bot", "logs", tournament.withdrawn[0].bot, db=db)
        raise Failure(f"Too few bots could start to fill a table. To see what one printed: {logs}")


@takes(Machines)
def resume(
    chosen: Chosen,
    tournament: TournamentId,
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    with opened(db) as database:
        with database.read() as session:
            stored = tournaments.load(session, tournament)
        if stored.purpose is Purpose.GRADING:
            from arena.cli.commands import grade

            grade.resume(database, stored, chosen.build(Machines), style, db)
            return
        if stored.finished:
            note(f"Tournament {tournament} has finished already.")
        else:
            with open_workers(chosen.build(Machines)) as workers:
                _play(database, tournament, workers, db)
        with database.read() as session:
            print_played(session, tournament, style, db)


def _was_typed(context: Context, parameter: str) -> bool:
    source = context.get_parameter_source(parameter)
    return source is not None and source.name == "COMMANDLINE"


def _final(guests: list[str], db: str) -> Field:
    with opened(db) as database:
        return submitted_field(database, [find_bot(word, stored_bots(db)) for word in guests])


def _play(database: Database, number: int, workers: Workers, db: str) -> StoredTournament:
    with database.read() as session:
        tournament = tournaments.load(session, number)
    with resumable(tournament, db), watching(tournament) as progress:
        play(database, number, workers, progress)
    return tournament
