"""What an owner may read of their own bots. Another's is refused like one that does not exist."""

from dataclasses import dataclass

from sqlmodel import Session

from arena.competition.stored_bots import BotLog
from arena.model import Fault, Refused, Snapshot, StoredGame, reasons, short_version
from arena.store import bots, browsing, competition, games, schema
from arena.store.schema import Owner
from arena.text import one_line, some


@dataclass(frozen=True)
class OwnFault:
    game: StoredGame
    fault: Fault


def name_of(session: Session, owner: Owner, name: str) -> str:
    """As it is spelled here, and now."""
    entry = competition.find(session, one_line(name, 100))
    if entry is None or entry.owner_id != owner.id:
        raise Refused(reasons.NOT_YOUR_BOT(name=name))
    return entry.renamed or entry.name


def uploaded(session: Session, owner: Owner) -> list[schema.VersionRow]:
    """The versions whose files are stored, with the one entered last first."""
    return [each for each in competition.versions_of(session, owner) if not each.remote]


def source(session: Session, owner: Owner, name: str = "", version: str = "") -> Snapshot:
    """The upload whose hash starts with `version`, or else the last. A `name` narrows them."""
    name = name and name_of(session, owner, name)
    own = [each for each in uploaded(session, owner) if name in ("", each.name)]
    if not own:
        raise Refused(reasons.NO_UPLOAD)
    found = [each for each in own if each.digest.startswith(version.strip().lower())]
    if version and len({each.digest for each in found}) != 1:
        choices = some([short_version(each.digest) for each in own], 20)
        raise Refused(reasons.NO_SUCH_VERSION(version=version, choices=choices))
    return bots.snapshot(session, found[0].name, found[0].digest)


def output(session: Session, owner: Owner, name: str, tournament: int | None = None) -> BotLog:
    """What a bot printed in a finished tournament: its latest, unless one is given."""
    name = name_of(session, owner, name)
    if found := bots.latest_log(session, name, tournament, owner):
        return BotLog(bot=name, tournament=found[0], output=found[1])
    reason = reasons.NO_LOG if tournament is None else reasons.NO_LOG_THERE
    raise Refused(reason(name=name, tournament=tournament))


def faults(
    session: Session, owner: Owner, name: str, tournament: int | None, most: int
) -> list[OwnFault]:
    """A bot's latest, in finished tournaments."""
    name = name_of(session, owner, name)
    found = list(games.find(session, tournament, name, True, most, owner))
    seats = games.own_seats(session, owner, [game.id for game in found])
    called = {(each.tournament, each.entered_as) for each in browsing.appearances(session, name)}
    return [
        OwnFault(game, fault)
        for game in found
        for fault in game.faults
        # The owner's other bots may sit at its table.
        if fault.seat in seats[game.id] and (game.tournament, game.seats[fault.seat]) in called
    ]
