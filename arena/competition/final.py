"""Who plays a competition's final."""

from __future__ import annotations

from arena.errors import BadInput
from arena.intake.find import Field
from arena.store import bots, competition, entries
from arena.store.database import Database
from arena.text import counted, listed


def submitted_field(db: Database) -> Field:
    """Every owner's active uploaded bot. Raises `BadInput` if there is none."""
    with db.read() as session:
        uploads = entries.in_final(session)
        entrants = sorted((each.bot for each in uploads), key=lambda bot: bot.name)
        field = {bot.name: bots.snapshot(session, bot.name, bot.digest) for bot in entrants}
        remote = sorted(each.bot.name for each in entries.on_ladder(session) if each.bot.remote)
        closed, pending = competition.is_closed(session), competition.pending(session)
    if not field:
        raise BadInput("No bot has been submitted. Is --db the one that `arena serve` uses?")
    notes = []
    if not closed:
        notes.append("Submissions are still open. To close them: arena submissions close")
    if pending:
        notes.append(f"Left out, as still being checked: {counted(pending, 'upload')}.")
    if remote:
        notes.append(f"Left out, as remote: {listed(remote)}. An owner's last upload does play.")
    return Field(field, notes=tuple(notes))
