"""What full marks are, from the flags and the roster."""

from collections.abc import Sequence

from arena.classes import canvas
from arena.classes.roster import Roster
from arena.errors import BadInput
from arena.model.sites import Site
from arena.text import listed
from arena.textfiles.decoding import Misread

_PERCENT = 100


def full_marks(roster: Roster | None, parts: Sequence[float], points: int | None) -> float | None:
    """`parts` are the references' own points, if they have any. Raises `BadInput` or `Misread`.

    It is `None` where the roster has assignments, but which is meant cannot be told.
    """
    given = round(sum(parts), 2) if parts else points
    if points and points != given:
        raise BadInput(f"The references' points add up to {given:g}, so leave out --points.")
    if roster is None or roster.maximum is None:
        return given or (None if roster and roster.site else _PERCENT)
    if roster.gradebook and (scale := roster.gradebook.scale):
        steps = roster.maximum()
        if points or (parts and (given != steps or any(part % 1 for part in parts))):
            raise BadInput(
                f"The assignment is marked {listed(scale)}, and not in points. Leave out the "
                f"points, or give the references whole steps up that scale, {steps:g} in all."
            )
        return steps
    try:
        most = roster.maximum()
    except Misread as error:
        if given:
            return given
        raise Misread(f"{error} Download it again, or give --points.") from None
    if given and given > most and roster.site is Site.MOODLE:
        raise BadInput(
            f"Moodle skips a mark above the assignment's maximum, which is {most:g}, and you gave "
            f"{given:g} points. Give fewer, or raise the maximum and download the worksheet again."
        )
    return given or most


def check_column(roster: Roster) -> None:
    """Raises `Misread` unless it is known where a site's roster takes the marks."""
    if roster.gradebook or roster.site is None:
        return
    if roster.maximum:
        roster.maximum()  # the cell that it names is what hides Moodle's column of grades
    raise Misread(
        f"has {len(roster.assignments) or 'no'} assignments. {canvas.choices(roster.assignments)}"
    )
