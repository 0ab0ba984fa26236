"""What a teacher says of how a class is to be marked."""

from pathlib import Path

import pydantic

from arena.model.settings import Identity, MaybeWhole, Whole


class Marking(Identity, frozen=True):
    roster: Path | None = pydantic.Field(
        default=None, title="FILE", description="The class, as CSV or .xlsx from the gradebook."
    )
    column: str | None = pydantic.Field(
        default=None,
        title="HEADING|N",
        description="The roster's column of names.  [default: a likely one]",
    )
    assignment: str | None = pydantic.Field(
        default=None,
        title="NAME",
        description="The column of Canvas's export that takes the marks.  [default: its only one]",
    )
    upload: Path | None = pydantic.Field(
        default=None, title="FILE", description="Write the marks there, as the site takes them."
    )
    feedback: Path | None = pydantic.Field(
        default=None, title="FOLDER", description="Write a page for each student there."
    )
    max_games: Whole = pydantic.Field(
        default=10_000,
        ge=1,
        le=10**7,
        description="Where it is close, play on to so many a reference.",
    )
    points: MaybeWhole = pydantic.Field(
        default=None,
        ge=1,
        le=10**6,
        description="Full marks.  [default: the assignment's maximum; with no gradebook, 100]",
    )
