"""Format 1, the first. A new database is made straight from the schema, in the latest format."""

revision = "1"
down_revision = None
