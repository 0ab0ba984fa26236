"""The templates' environment: everything is escaped, and figures are written one way."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from arena.model import FaultKind, reasons
from arena.model.moments import show_moment
from arena.quantities import duration, size
from arena.replay.habits import Ending
from arena.replay.mistakes import MistakeKind
from arena.shell import command
from arena.standings.ranking import describe_rules
from arena.store.ladders import ENOUGH_GAMES
from arena.text import counted, printable, slug
from arena.web import charts
from arena.web.links import ladder_key
from arena.web.queries.ladders import FEW_GAMES
from arena.web.queries.public import GameFilter, Scope
from arena.web.queries.statuses import Stage

ASSETS = Path(__file__).with_name("static")
"""A report copies the files here, but not the folder `served`."""


def policy(source: str) -> str:
    """A Content-Security-Policy that allows nothing inline, and nothing but from `source`."""
    allowed = [f"{kind}-src {source}" for kind in ("script", "style", "img", "connect")]
    return "; ".join(["default-src 'none'", *allowed, "base-uri 'none'", "form-action 'self'"])


def _percent(share: float, places: int = 1) -> str:
    return f"{share:.{places}%}"


def _figure(value: float, places: int = 0) -> str:
    return f"{value:z,.{places}f}".replace("-", "−")


def _move_time(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f} µs"


def _moment(when: datetime) -> str:
    return f"{when.day} {when:%b %Y, %H:%M} UTC"


def _harmless(value: object) -> object:
    """Escaping leaves controls in, and with them a name could reorder the text around it."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_harmless,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
ENVIRONMENT.filters.update(
    counted=counted,
    duration=duration,
    figure=_figure,
    moment=_moment,
    move_time=_move_time,
    percent=_percent,
    rules=describe_rules,
    size=size,
    slug=slug,
    zoned=show_moment,
    ladder_key=ladder_key,
)
ENVIRONMENT.globals.update(
    charts=charts,
    command=command,
    numbered=enumerate,
    policy=policy,
    Ending=Ending,
    FaultKind=FaultKind,
    GameFilter=GameFilter,
    Scope=Scope,
    Stage=Stage,
    replace=replace,
    reasons=reasons,
    ENOUGH_GAMES=ENOUGH_GAMES,
    FEW_GAMES=FEW_GAMES,
    MistakeKind=MistakeKind,
)
