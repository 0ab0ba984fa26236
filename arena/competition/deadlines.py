"""Closing and opening submissions. Each function returns how things then stand, in words."""

import contextlib
from collections.abc import Iterator
from datetime import datetime

from sqlmodel import Session

from arena.errors import BadInput
from arena.model.moments import parse_moment, show_moment
from arena.shell import command
from arena.store import competition, owners
from arena.store.opening import opened
from arena.store.schema import Owner
from arena.text import listed


def close(place: str, at: str | None) -> str:
    when = None if at is None else _moment("--at", at)
    with _hosted(place) as (session, location):
        if when or not competition.is_closed(session):  # a time that has passed stands
            competition.set_closed(session, True, when)
        lines = [f"Submissions {_state(session)} in {location}"]
        for owner, until in competition.extensions(session).items():
            lines.append(f"{owner} has an extension until {show_moment(until)}.")
        if (waiting := competition.being_checked(session)) and competition.is_closed(session):
            lines.append(f"Sent in time, and still being checked: the upload of {listed(waiting)}.")
        if absent := competition.without_upload(session):
            lines.append(
                f"No upload in play, so not in the final: {listed(absent)}. "
                "A remote bot plays only on the ladder."
            )
    return "\n".join(lines)


def reopen(place: str, owner: str | None, until: str | None) -> str:
    """For everybody, or for one `owner` until a time."""
    if (owner is None) != (until is None):
        raise BadInput(
            "An extension needs both --owner NAME and --until TIME. To move the closing time for "
            f"everybody: {command('submissions', 'close', '--at', 'TIME', db=place)}"
        )
    with _hosted(place) as (session, location):
        if owner is None or until is None:
            competition.set_closed(session, False)
            return f"Submissions {_state(session)} in {location}"
        found = owners.named(session, owner)
        competition.extend(session, found, _moment("--until", until))
        line = f"For {found.name}, submissions {_state(session, found)} in {location}"
        if competition.is_closed(session, found):
            line += "\nWarning: that time has passed, so it extends nothing."
        return line


@contextlib.contextmanager
def _hosted(place: str) -> Iterator[tuple[Session, str]]:
    """A transaction on the database of a competition, and where that is."""
    with opened(place) as db, db.write() as session:
        if not owners.everyone(session):
            raise BadInput("This database has no owners. Is --db the one that `arena serve` uses?")
        yield session, db.location


def _state(session: Session, owner: Owner | None = None) -> str:
    if (when := competition.closing_time(session, owner)) is None:
        return "are open, with no closing time,"
    closed = competition.is_closed(session, owner)
    return f"{'are closed, since' if closed else 'close at'} {show_moment(when)},"


def _moment(flag: str, text: str) -> datetime:
    try:
        return parse_moment(text)
    except ValueError as error:
        raise BadInput(f"{flag} {error}.") from None
