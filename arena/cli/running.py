"""Plays a tournament for `run` and `resume`, and keeps the user informed."""

from __future__ import annotations

import math
from dataclasses import replace

from arena.cli import options
from arena.cli.options import TableFormat
from arena.cli.render.output import note
from arena.cli.render.progress import watching
from arena.cli.render.standings import print_tournament
from arena.cli.settings import Choices
from arena.cli.workers import open_workers
from arena.errors import BadInput, Failure
from arena.intake.find import Field, find_bot, find_field, named
from arena.model import schedule
from arena.model.games import Settings
from arena.results.standings import tournament_table
from arena.store import tournaments
from arena.store.database import Database
from arena.store.tournaments import Status, StoredTournament
from arena.text import counted
from arena.tournament import run
from arena.tournament.workers.local import Workers


def choose_field(words: list[str], submitted: bool, place: str) -> Field:
    if not submitted:
        return find_field(words, options.stored_bots(place))
    from arena.competition.final import submitted_field

    with options.database(place) as db:
        finalists = submitted_field(db)
    guests = [find_bot(word, options.stored_bots(place)) for word in words]
    for guest in guests:
        if guest.name in finalists.bots:
            raise BadInput(f"{guest.name} is in the final already. Leave it out, or rename it.")
    return replace(finalists, bots=named([*finalists.bots.values(), *guests]))


def start(
    field: Field,
    choices: Choices,
    settings: Settings,
    workers: Workers,
    place: str,
    style: TableFormat,
) -> None:
    for line in field.notes:
        note(line)
    schedule.check_field(len(field.bots) + len(field.unreadable), settings)
    with options.database(place, writing=True) as db:
        name = choices.name or ""
        tournament_id = run.create(db, field, settings, workers, seed=choices.seed, name=name)
        tournament = _load(db, tournament_id)
        _play(db, tournament, workers, place)
        _show(db, tournament_id, style, place)
    if not tournament.plan.tables:
        raise Failure(
            "Too few bots could start to fill a table. To see what one printed: "
            + options.command("bot", "logs", tournament.withdrawn[0].bot, db=place)
        )


def resume(tournament_id: int, choices: Choices, place: str, style: TableFormat) -> None:
    with options.database(place) as db:
        tournament = _load(db, tournament_id)
        if tournament.status is Status.FINISHED:
            note(f"Tournament {tournament_id} has finished already.")
        else:
            with open_workers(choices) as workers:
                _play(db, tournament, workers, place)
        _show(db, tournament_id, style, place)


def _load(db: Database, tournament_id: int) -> StoredTournament:
    with db.read() as session:
        return tournaments.load(session, tournament_id)


def _announce(tournament: StoredTournament) -> None:
    plan = tournament.plan
    bots, tables = len(plan.entrants), len(plan.tables)
    if not tables:
        return
    note(
        f"Tournament {tournament.id}: {counted(bots, 'bot')} at {counted(tables, 'table')}, "
        f"{counted(plan.games, 'game')}.\nSeed hash: {tournament.seed_hash}"
    )
    if tables < (possible := math.comb(bots, plan.rules.players)):
        note(
            f"Playing {tables:,} of the {possible:,} possible tables, chosen so that all pairs "
            "meet about equally often. --max-tables allows more."
        )
    for withdrawal in tournament.withdrawn:
        note(f"Withdrawn: {withdrawal.bot} {withdrawal.reason}")


def _play(db: Database, tournament: StoredTournament, workers: Workers, place: str) -> None:
    how = f"To continue: {options.command('tournament', 'resume', tournament.id, db=place)}"
    try:
        _announce(tournament)
        with watching(tournament.plan.games) as watcher:
            run.play(db, tournament.id, workers, watcher)
    except KeyboardInterrupt:
        note(f"Stopped. {how}")
        raise
    except Failure as error:
        if tournament.status is Status.RUNNING:
            raise
        raise Failure(f"{error}\n{how}") from None


def _show(db: Database, tournament_id: int, style: TableFormat, place: str) -> None:
    with db.read() as session:
        print_tournament(tournament_table(session, tournament_id), style, place)
