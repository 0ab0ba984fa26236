"""What the organiser has decided about a competition."""

from dataclasses import asdict, dataclass, replace

from arena.launch import probe
from arena.launch.machine import cpu_count
from arena.model import Settings
from arena.model.settings import Machines, Quotas


@dataclass(frozen=True, kw_only=True)
class Hosting(Quotas):
    """`unsafe` is why uploaded code may not run on this machine, or `None` if it may."""

    settings: Settings
    unsafe: str | None = None
    workers: int = 1


def hosting_for(settings: Settings, quotas: Quotas, machines: Machines) -> Hosting:
    """Raises `BadInput` if a sandbox is asked for, and there is none."""
    unsafe = None if settings.limits.sandbox is False else probe.problem()
    if unsafe and not settings.limits.sandbox:  # only the built-in bots will run
        settings = replace(settings, limits=replace(settings.limits, sandbox=False))
    workers = machines.workers or cpu_count()
    return Hosting(
        **asdict(quotas), settings=probe.settle(settings), unsafe=unsafe, workers=workers
    )
