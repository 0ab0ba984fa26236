"""Format 3."""

revision = "3"
down_revision = "2"


def upgrade() -> None:
    """Each change of schema since format 2 is a step here."""
