"""The final of a hosted competition: a tournament between the bots that owners uploaded."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime

from sqlmodel import Session

from arena.errors import BadInput
from arena.intake.find import Field, find_bot, named
from arena.model import Limits, Settings, Snapshot
from arena.model.moments import show_moment
from arena.model.settings import RuleChoices, shown
from arena.shell import command
from arena.standings.ranking import describe_rules
from arena.standings.results import Results
from arena.store import bots, competition, servers
from arena.store.database import Database
from arena.store.opening import BotsInStore, opened
from arena.text import listed
from arena.tournament.config import Request
from arena.tournament.start import Watch, play_field
from arena.tournament.workers.interface import Workers
from arena_sdk.rules import Rules


def play_final(request: Request, chosen: RuleChoices, workers: Workers, watch: Watch) -> Results:
    """Any bots that the request names play too, as guests. `chosen` are the rules in its flags."""
    if request.options.seed is not None:
        raise BadInput("An entrant could guess a chosen seed: leave --seed out of a final.")
    stored = BotsInStore(request.db)
    with opened(request.db) as db:
        field = submitted_field(db, [find_bot(word, stored) for word in request.words], request.db)
        with db.read() as session:
            settings = as_served(session, request.settings, chosen)
    field = replace(field, notes=(*field.notes, _described(settings)))
    return play_field(field, replace(request, settings=settings), workers, watch)


def submitted_field(db: Database, guests: Sequence[Snapshot] = (), place: str = "") -> Field:
    """Every owner's active uploaded bot, and `guests`. Raises `BadInput` if one could yet come."""
    with db.read() as session:
        _check_nothing_is_due(session, place)
        uploads = competition.in_final(session)
        entrants = sorted((each.bot for each in uploads), key=lambda bot: bot.name)
        field = bots.snapshots(session, entrants)
        remote = sorted(each.bot.name for each in competition.on_ladder(session) if each.bot.remote)
        closed, absent = competition.is_closed(session), competition.without_upload(session)
    if not field:
        raise BadInput("No bot has been submitted. Is --db the one that `arena serve` uses?")
    for guest in guests:
        if guest.name in field:
            raise BadInput(f"{guest.name} is in the final already. Leave it out, or rename it.")
    notes = []
    if not closed:
        close = command("submissions", "close", db=place)
        notes.append(f"Submissions are still open. To close them: {close}")
    if absent:
        notes.append(f"Owners with no upload in play: {listed(absent)}.")
    if remote:
        notes.append(f"Remote now: {listed(remote)}. Only an owner's last upload plays a final.")
    return Field(named([*field.values(), *guests]), notes=tuple(notes))


def _check_nothing_is_due(session: Session, place: str) -> None:
    if waiting := competition.being_checked(session):
        raise BadInput(
            f"An upload from {listed(waiting)} is still being checked. Run this again in a moment. "
            "If the server has stopped, start it again, which drops the checks that were cut short."
        )
    if (extended := competition.extensions(session)) and competition.closing_time(session):
        who = listed([f"{owner} (until {show_moment(until)})" for owner, until in extended.items()])
        now = f"{datetime.now().astimezone():%H:%M}"
        end = command(
            "submissions", "open", "--owner", next(iter(extended)), "--until", now, db=place
        )
        raise BadInput(f"An extension is still running for {who}. Wait for it, or end it: {end}")


def as_served(session: Session, asked: Settings, chosen: RuleChoices) -> Settings:
    """The last server's rules and limits, but for those that the user gave.

    Its sandbox is not taken over, since a server with none may only have been showing the site.
    """
    rules, limits = servers.rules(session) or Rules(), servers.limits(session) or Limits()
    served = asdict(rules)
    if rules == Rules(rules.players, rules.edition):  # the rulebook's tokens follow the table
        del served["tokens"]
    given = asked.limits.model_dump(exclude_unset=True)
    limits = limits.but(**given | {"sandbox": asked.limits.sandbox})
    return asked.but(rules=Rules(**served | chosen.given), limits=limits)


def _described(settings: Settings) -> str:
    flags = [
        f"--{name.replace('_', '-')} {shown(field, getattr(settings.limits, name))}"
        for name, field in Limits.flags().items()
        if name != "sandbox"
    ]
    return f"The final is {describe_rules(settings.rules)}, with {' '.join(flags)}."
