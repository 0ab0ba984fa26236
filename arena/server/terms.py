"""What the organiser has decided about a competition."""

from __future__ import annotations

from dataclasses import dataclass

from arena.model.games import Settings


@dataclass(frozen=True)
class Terms:
    """The limits are for each owner, and sizes are in bytes.

    `unsafe` is why uploaded code may not run on this machine, or `None` if it may. The ladder
    stops trying to tell a bot from its neighbours after `ladder_games`.
    """

    settings: Settings
    unsafe: str | None = None
    workers: int = 1
    bots_per_owner: int = 1
    max_upload: int = 20 << 20
    max_stored: int = 500 << 20
    max_per_hour: int = 30
    ladder_games: int = 10_000
