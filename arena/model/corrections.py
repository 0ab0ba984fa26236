"""What an organiser has changed about a tournament after the fact."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Correction:
    """It disqualifies a `bot`, or with none it excludes the tournament from its ladder."""

    tournament: int
    bot: str | None
    reason: str
    created: datetime
    undone: datetime | None
