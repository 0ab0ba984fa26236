"""Alembic's entry point. It runs inside the transaction that `formats.upgrade` was given."""

from alembic import context

context.configure(**context.config.attributes, transactional_ddl=True, render_as_batch=True)
context.run_migrations()
