"""The final of a hosted competition: a tournament between the bots that owners uploaded."""

from collections.abc import Sequence

from arena.errors import BadInput
from arena.intake.find import Field, find_bot, named
from arena.model import Snapshot
from arena.standings.results import Results
from arena.store import bots, competition
from arena.store.database import Database
from arena.store.opening import BotsInStore, opened
from arena.text import counted, listed
from arena.tournament.config import Request
from arena.tournament.start import Watch, play_field
from arena.tournament.workers.interface import Workers


def play_final(request: Request, workers: Workers, watch: Watch) -> Results:
    """Any bots that the request names play too, as guests."""
    if request.options.seed is not None:
        raise BadInput("An entrant could guess a chosen seed: leave --seed out of a final.")
    stored = BotsInStore(request.db)
    with opened(request.db) as db:
        field = submitted_field(db, [find_bot(word, stored) for word in request.words])
    return play_field(field, request, workers, watch)


def submitted_field(db: Database, guests: Sequence[Snapshot] = ()) -> Field:
    """Every owner's active uploaded bot, and `guests`. Raises `BadInput` if there is none."""
    with db.read() as session:
        uploads = competition.in_final(session)
        entrants = sorted((each.bot for each in uploads), key=lambda bot: bot.name)
        field = bots.snapshots(session, entrants)
        remote = sorted(each.bot.name for each in competition.on_ladder(session) if each.bot.remote)
        closed, pending = competition.is_closed(session), competition.pending(session)
        extended = list(competition.extensions(session))
    if not field:
        raise BadInput("No bot has been submitted. Is --db the one that `arena serve` uses?")
    for guest in guests:
        if guest.name in field:
            raise BadInput(f"{guest.name} is in the final already. Leave it out, or rename it.")
    notes = []
    if not closed:
        notes.append("Submissions are still open. To close them: arena submissions close")
    elif extended:
        notes.append(f"An extension has yet to end for {listed(extended)}.")
    if pending:
        notes.append(f"Left out, as still being checked: {counted(pending, 'upload')}.")
    if remote:
        notes.append(f"Left out, as remote: {listed(remote)}. An owner's last upload does play.")
    return Field(named([*field.values(), *guests]), notes=tuple(notes))
