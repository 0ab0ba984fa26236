"""What the organiser has decided about a competition."""

from pydantic import Field

from arena.launch import probe
from arena.launch.machine import cpu_count
from arena.model import Settings
from arena.model.settings import Bytes, Group, Machines, Whole


class Quotas(Group, frozen=True):
    """What a hosted competition allows each owner."""

    bots_per_owner: Whole = Field(
        default=1, ge=1, le=1000, description="Bots in play for each owner."
    )
    max_upload: Bytes = Field(
        default=20 << 20, ge=1, le=512 << 20, description="The largest upload."
    )
    max_stored: Bytes = Field(
        default=500 << 20, ge=1, le=1 << 50, description="All of an owner's versions."
    )
    max_per_hour: Whole = Field(
        default=30, ge=1, le=10**6, description="An owner's submissions an hour."
    )
    ladder_games: Whole = Field(
        default=10_000,
        ge=1,
        le=10**9,
        description="Stop telling bots apart at about so many games each.",
    )


class Hosting(Quotas, frozen=True):
    """`unsafe` is why uploaded code may not run on this machine, or `None` if it may."""

    settings: Settings
    unsafe: str | None = None
    workers: int = 1


def hosting_for(settings: Settings, quotas: Quotas, machines: Machines) -> Hosting:
    """Raises `BadInput` if a sandbox is asked for, and there is none."""
    unsafe = None if settings.limits.sandbox is False else probe.problem()
    workers = machines.workers or cpu_count()
    return Hosting(**dict(quotas), settings=probe.settle(settings), unsafe=unsafe, workers=workers)
