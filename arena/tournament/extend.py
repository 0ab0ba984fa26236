"""What a tournament that adds games to another one plays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pydantic
from sqlmodel import Session

from arena.errors import BadInput
from arena.intake.find import Field
from arena.model import Action, Entrant, Settings
from arena.model.settings import Group, MaybeWhole
from arena.shell import command
from arena.standings.series import series_results
from arena.store import bots, tournaments
from arena.store.tournaments import StoredTournament
from arena.text import counted, listed


class ExtendOptions(Group, frozen=True):
    games: MaybeWhole = pydantic.Field(
        default=None,
        ge=1,
        le=10**9,
        description="Games a table, rounded up to whole rotations.  [default: as before]",
    )
    top: MaybeWhole = pydantic.Field(
        default=None,
        ge=2,
        le=100_000,
        description="A play-off among the first N, which reorders only them. The next bots fill "
        "any seats that are left.",
    )


@dataclass(frozen=True)
class Extension:
    """`first` began the series, and `last` ends it so far.

    With `newcomers`, only their tables are played. With `contenders`, it is a play-off.
    """

    first: StoredTournament
    last: int
    field: Field
    settings: Settings
    newcomers: tuple[str, ...] = ()
    contenders: tuple[str, ...] = ()


def extension_of(session: Session, number: int, late: Field, options: ExtendOptions) -> Extension:
    """For the `late` bots, for a play-off, or else for every table. Raises `BadInput`."""
    series = tournaments.series(session, tournaments.load(session, number))
    first, arrivals = series[0], (*late.bots, *(each.bot for each in late.unreadable))
    _check(series)
    games, entrants = options.games, _still_in(series)
    if arrivals and options.top:
        raise BadInput("A play-off takes no late entry. Add the entry first, and then use --top.")
    for each in series:
        if barred := [name for name in arrivals if name in each.disqualified]:
            undo = command("tournament", "disqualify", each.id, barred[0], "--undo")
            raise BadInput(f"{barred[0]} is disqualified from this series. To let it back: {undo}")
    if taken := [name for name in arrivals if name in entrants]:
        raise BadInput(
            f"Tournament {first.id} has {listed(taken)} already. Rename the late entry, or name no "
            "bot to give every table more games."
        )
    remote = [name for name, (bot, _) in entrants.items() if bot.remote]
    # A version's name differs from its entrant's where one bot was entered twice.
    names = {version.id: version.name for version in bots.versions(session)}
    field = {
        name: bots.snapshot(session, names[tournament.version_ids[name]], bot.digest)
        for name, (bot, tournament) in entrants.items()
        if not bot.remote
    }
    if len(field) + len(arrivals) < first.rules.players:
        raise BadInput(
            f"Tournament {first.id} has too few bots left to fill a table. Name a late entry."
        )
    settings = first.settings.but(games=games or first.settings.games)
    if options.top:
        ranked = [bot for bot in series_results(session, series).standings.keys if bot in field]
        if max(options.top, first.rules.players) > len(ranked):
            raise BadInput(
                f"--top is {options.top}, but only {counted(len(ranked), 'bot')} can play."
            )
        seated = sorted(ranked[: max(options.top, first.rules.players)])
        fillers = ranked[options.top : first.rules.players]
        said = f"A play-off among {listed(ranked[: options.top])}."
        said += f" To fill the table: {listed(fillers)}." * bool(fillers)
        few = Field({bot: field[bot] for bot in seated}, notes=(said,))
        return Extension(first, series[-1].id, few, settings, (), tuple(ranked[: options.top]))
    if arrivals:
        most = _tables_for(len(late.bots), len(field), first)
        settings = settings.but(games=games or _games_a_table(series), max_tables=most)
        newcomers = arrivals
    else:
        hosts = {bot for each in series for bot in each.plan.newcomers}
        newcomers = tuple(sorted(hosts & field.keys())) if first.plan.newcomers else ()
    notes = [*late.notes, *[f"Left out, as remote: {listed(remote)}."] * bool(remote)]
    everyone = Field(dict(sorted({**field, **late.bots}.items())), late.unreadable, tuple(notes))
    return Extension(first, series[-1].id, everyone, settings, newcomers)


def _check(series: Sequence[StoredTournament]) -> None:
    for each in series:
        each.purpose.check(Action.EXTEND, each.id)
        if not each.finished:
            error = BadInput(f"Tournament {each.id} has not finished.")
            raise error.suggest("Finish it first", "tournament", "resume", each.id)


def _still_in(series: Sequence[StoredTournament]) -> dict[str, tuple[Entrant, StoredTournament]]:
    """Each bot that has rated games and has not been disqualified, and where it last played."""
    entrants: dict[str, tuple[Entrant, StoredTournament]] = {}
    barred = set()
    for tournament in series:
        entrants |= {bot.name: (bot, tournament) for bot in tournament.rated_entrants}
        barred |= {bot for bot in tournament.plan.entrants if bot.name in tournament.disqualified}
    return {name: each for name, each in entrants.items() if each[0] not in barred}


def _games_a_table(series: Sequence[StoredTournament]) -> int:
    """As many as the first tables have had by now."""
    hosts = set(series[0].plan.newcomers)
    whole = [each for each in series if not each.plan.newcomers or hosts & {*each.plan.newcomers}]
    return sum(each.plan.deals * each.rules.players for each in whole if not each.contenders)


def _tables_for(late: int, others: int, first: StoredTournament) -> int:
    """Where only some tables were played, a late bot gets as many as the others had."""
    plan, players = first.plan, first.rules.players
    if plan.newcomers or len(plan.tables) == math.comb(len(plan.entrants), players):
        return max(first.settings.max_tables, late * others)
    return max(1, late) * math.ceil(len(plan.tables) * players / len(plan.entrants))
