"""How an organiser corrects the standings. Each returns whether it changed anything."""

from sqlmodel import Session

from arena.errors import BadInput, Missing, did_you_mean
from arena.model import Action
from arena.standings.scoring import rescore
from arena.store import corrections, ladders, tournaments
from arena.text import one_line

_LONGEST_REASON = 500


def set_excluded(session: Session, number: int, excluded: bool) -> bool:
    tournament = tournaments.load(session, number)
    tournament.purpose.check(Action.PUBLISH, number)
    if tournament.excluded == excluded:
        return False
    (corrections.make if excluded else corrections.undo)(session, number)
    corrections.settle_current(session, tournament.version_ids.values())
    if tournament.finished:
        ladders.count(session, tournaments.load(session, number))
    else:
        ladders.refresh(session)
    return True


def set_disqualified(session: Session, number: int, bot: str, reason: str | None) -> bool:
    """With no `reason`, the bot is let back in. A new reason replaces the old."""
    tournament = tournaments.load(session, number)
    tournament.purpose.check(Action.CORRECT, number)
    if bot not in tournament.entrant_ids:
        hint = did_you_mean(bot[:500], tournament.entrant_ids)
        raise Missing(f"No bot called '{one_line(bot)}' entered tournament {number}.{hint}")
    if reason is not None:
        reason = one_line(reason, _LONGEST_REASON + 1)
        if not 0 < len(reason) <= _LONGEST_REASON:
            raise BadInput(f"--reason must be 1 to {_LONGEST_REASON} characters.")
    if tournament.disqualified.get(bot) == reason:
        return False
    corrections.undo(session, number, bot)
    if reason is not None:
        corrections.make(session, number, bot, reason)
    if tournament.finished:
        rescore(session, tournaments.load(session, number))
    return True
