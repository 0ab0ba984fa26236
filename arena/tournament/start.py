"""Starts, extends and resumes tournaments as the user asks, and returns their results."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from arena.builtins.bots import check_table
from arena.errors import BadInput
from arena.intake.find import Field, find_anonymous, find_field
from arena.launch import probe
from arena.model import schedule
from arena.model.aliases import new_salt
from arena.model.settings import Isolation, Machines
from arena.notes import note
from arena.shell import command
from arena.standings.results import Results, results_of
from arena.store import aliases, bots, tournaments
from arena.store.database import Database
from arena.store.opening import BotsInStore, opened
from arena.store.tournaments import StoredTournament
from arena.tournament import run
from arena.tournament.config import Request
from arena.tournament.extend import ExtendOptions, extension_of
from arena.tournament.key import write_key
from arena.tournament.player import Progress, limits_to_resume
from arena.tournament.workers.interface import Workers, open_workers

Watch = Callable[[StoredTournament], AbstractContextManager[Progress]]
"""Shows how a tournament is going."""


def start(request: Request, workers: Workers, watch: Watch) -> Results:
    """A new tournament between the bots that the user named."""
    words, stored = request.words, BotsInStore(request.db)
    anonymous = request.options.anonymous
    field = find_anonymous(words, stored, new_salt()) if anonymous else find_field(words, stored)
    return play_field(field, request, workers, watch)


def play_field(field: Field, request: Request, workers: Workers, watch: Watch) -> Results:
    """Whatever is refused is refused before a database is made."""
    options = request.options
    on_a_cluster = bool(request.machines.cluster)
    settings = probe.settle(request.settings, field.bots.values(), on_a_cluster=on_a_cluster)
    if options.anonymous and not field.students:
        raise BadInput("--anonymous is for students: name a download, or a folder of bots.")
    for line in field.notes:
        note(line)
    schedule.check_field(len(field.bots) + len(field.unreadable), settings)
    check_table(field.bots.values(), settings.rules)
    if cost := schedule.cost_of(len(field.bots), settings):
        note(cost)
    with opened(request.db, writing=True) as db:
        _warn_of_retired(db, field, request.db)
        number = run.create(
            db,
            field,
            settings,
            workers,
            seed=options.seed,
            name=options.name,
            unrated=options.unrated,
            anonymous=options.anonymous,
            final=options.submitted,
        )
        if options.anonymous:
            write_key(number, field.students)
        return _play(db, number, workers, watch, settings.limits.sandbox)


def extend(
    place: str,
    number: int,
    words: list[str],
    options: ExtendOptions,
    isolation: Isolation,
    machines: Machines,
    watch: Watch,
) -> Results:
    """Another part of a series: for the late bots that `words` name, or else for every table."""
    with opened(place) as db:
        late = _late_entries(db, number, words, BotsInStore(place)) if words else Field({})
        with db.read() as session:
            more = extension_of(session, number, late, options)
        settings = probe.settle(
            more.settings.with_sandbox(isolation.sandbox),
            more.field.bots.values(),
            on_a_cluster=bool(machines.cluster),
        )
        for line in more.field.notes:
            note(line)
        check_table(late.bots.values(), more.settings.rules)
        _warn_of_retired(db, more.field, place)
        with open_workers(machines, settings.limits) as workers:
            number = run.create(
                db,
                more.field,
                settings,
                workers,
                name=more.first.name,
                newcomers=more.newcomers,
                unrated=more.first.excluded,
                extends=more.last,
                contenders=more.contenders,
            )
            if more.first.anonymous and late.students:
                write_key(number, late.students)
            return _play(db, number, workers, watch, settings.limits.sandbox)


def _late_entries(db: Database, number: int, words: list[str], stored: BotsInStore) -> Field:
    with db.read() as session:
        tournament = tournaments.load(session, number)
        salt = aliases.salt_of(session, tournament.extends or number)
    return (
        find_anonymous(words, stored, salt) if tournament.anonymous else find_field(words, stored)
    )


def resume(
    place: str, number: int, isolation: Isolation, machines: Machines, watch: Watch
) -> Results:
    with opened(place) as db:
        with db.read() as session:
            stored = tournaments.load(session, number)
            if stored.finished:
                note(f"Tournament {number} has finished already.")
                return results_of(session, number)
        limits = limits_to_resume(db, number, isolation, machines)
        with open_workers(machines, limits) as workers:
            return _play(db, number, workers, watch, limits.sandbox)


def _play(
    db: Database, number: int, workers: Workers, watch: Watch, sandbox: bool | None
) -> Results:
    with db.read() as session:
        tournament = tournaments.load(session, number)
    with watch(tournament) as progress:
        run.play(db, number, workers, progress, sandbox=sandbox)
    with db.read() as session:
        return results_of(session, number)


def _warn_of_retired(db: Database, field: Field, place: str) -> None:
    with db.read() as session:
        retired = {each.name for each in bots.versions(session) if each.current and each.retired}
    for name in sorted(retired & {bot.name for bot in field.bots.values()}):
        undo = command("bot", "retire", "--undo", name, db=place)
        note(f"Warning: {name} is retired, but plays here. To put it back for good: {undo}")
