"""Alembic's entry point. It runs inside the transaction that `formats.upgrade` was given."""

from alembic import context
from sqlmodel import Session

from arena.store import aliases, ladders

context.configure(**context.config.attributes, transactional_ddl=True, render_as_batch=True)
before = context.get_context().get_current_revision()
context.run_migrations()
with Session(context.get_bind()) as session:
    if before == "1":  # its tallies lack what a ladder is now rated from
        ladders.rebuild(session)
    elif before == "2":
        aliases.mend_format_2(session)
        ladders.recount_by_wins(session)
    session.flush()
