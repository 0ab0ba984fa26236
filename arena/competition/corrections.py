"""How an organiser corrects the standings, and chooses those on the front page."""

from sqlmodel import Session

from arena.errors import BadInput, Missing, did_you_mean
from arena.model import Action
from arena.standings.scoring import rescore
from arena.store import corrections, ladders, tournaments
from arena.store.tournaments import StoredTournament
from arena.text import one_line

_LONGEST_REASON = 500


def set_excluded(session: Session, number: int, excluded: bool, reason: str | None = None) -> bool:
    """Returns whether anything changed. A new `reason` replaces the old."""
    tournament = tournaments.load(session, number)
    tournament.purpose.check(Action.PUBLISH, number)
    reason = _fit(reason) if excluded else None
    given = [each.reason for each in tournament.corrections if not each.bot and not each.undone]
    if tournament.excluded == excluded and reason in (None, *given):
        return False
    corrections.undo(session, number)
    if excluded:
        corrections.make(session, number, None, reason or "")
    else:
        _check_one_version_each(session, tournament)
    corrections.settle_current(session, tournament.version_ids.values())
    if tournament.finished:
        ladders.count(session, tournaments.load(session, number))
    else:
        ladders.refresh(session)
    return True


def set_disqualified(session: Session, number: int, bot: str, reason: str | None) -> bool:
    """In every part of the series. With no `reason`, the bot is let back in."""
    tournament = tournaments.load(session, number)
    tournament.purpose.check(Action.CORRECT, number)
    parts, reason = tournaments.parts(session, tournament), _fit(reason)
    entered = [each for each in parts if bot in each.entrant_ids]
    if not entered:
        hint = did_you_mean(bot[:500], {name for each in parts for name in each.entrant_ids})
        raise Missing(f"No bot called '{one_line(bot)}' entered tournament {number}.{hint}")
    changed = [each for each in entered if each.disqualified.get(bot) != reason]
    for each in changed:
        corrections.undo(session, each.id, bot)
        if reason is not None:
            corrections.make(session, each.id, bot, reason)
        if each.finished:
            rescore(session, tournaments.load(session, each.id))
    return bool(changed)


def set_featured(session: Session, number: int, featured: bool) -> str:
    """Returns what the front page now leads with, in words."""
    tournament = tournaments.load(session, number)
    tournament.purpose.check(Action.PUBLISH, number)
    tournaments.set_featured(session, tournament, featured)
    first = tournaments.featured(session)
    return f"the series of tournament {first}" if first else "the ladder"


def _fit(reason: str | None) -> str | None:
    if reason is not None:
        reason = one_line(reason, _LONGEST_REASON + 1)
        if not 0 < len(reason) <= _LONGEST_REASON:
            raise BadInput(f"--reason must be 1 to {_LONGEST_REASON} characters.")
    return reason


def _check_one_version_each(session: Session, returning: StoredTournament) -> None:
    """While a part was out of its series, one of its names may have been entered anew."""
    own = {bot.name: bot for bot in returning.rated_entrants}
    for other in tournaments.series(session, returning):
        for bot in other.rated_entrants:
            if own.get(bot.name, bot) != bot:
                raise BadInput(
                    f"Tournament {other.id}, of the same series, has another version of "
                    f"{bot.name}. Exclude that one first."
                )
