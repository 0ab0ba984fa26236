"""An assignment as it is stored, and its grades as they are shown."""

from enum import StrEnum

from pydantic import Field

from arena.classes.gradebook import Gradebook
from arena.classes.roster import Enrolment
from arena.model import Settings
from arena.standings.documents import Document, TournamentSummary


class Reference(Document):
    """A teacher's bot, the share of games to win against it, and any `points` of its own."""

    bot: str
    threshold: float
    points: float | None = None


class Assignment(Document):
    """It is stored with its tournament, so a field may be added only with a default.

    A student has a table for each of the `references`, in their order. Full marks are `points`,
    and without them there are only verdicts. A `plain_roster` is from no site that we know.
    """

    references: list[Reference]
    headings: tuple[str, ...]
    students: tuple[Enrolment, ...]
    points: float | None
    feedback: str | None
    upload: str | None = None
    gradebook: Gradebook | None = None
    plain_roster: bool = False
    versions: dict[str, str] = Field(default_factory=dict)

    @property
    def has_parts(self) -> bool:
        return any(each.points is not None for each in self.references)

    def mark_for(self, points: float) -> float | str:
        if self.gradebook and self.gradebook.scale:
            return self.gradebook.scale[round(points)]
        return int(points) if float(points).is_integer() else points


class Part(StrEnum):
    PLAYED = "played"
    WITHDRAWN = "withdrawn"
    MISSING = "missing"


class ReferenceResult(Document):
    """A student's games against one reference."""

    games: int = 0
    win_rate: float | None = None
    interval: tuple[float, float] | None = None
    passed: bool | None = False


class Attempt(Document):
    """What one bot of a student's comes to. `problem` is why it falls short, or did not play."""

    bot: str | None
    version: str | None
    file: str | None
    status: Part
    passed: bool | None
    mark: int | float | str | None
    against: dict[str, ReferenceResult]
    problem: str = Field(exclude=True)


class Doubt(Document):
    """Why a mark is left open, in words that follow the student's name, and what to do."""

    reason: str
    cure: str


class Grade(Document):
    """With no `mark`, the gradebook keeps the `previous` one. `candidates` are all the bots that
    were tried, where there were several. The other fields tell of the first."""

    student: str
    id: str | None
    status: Part
    late: bool
    reason: str | None
    passed: bool | None
    mark: int | float | str | None
    previous: str | None
    open: Doubt | None
    against: dict[str, ReferenceResult]
    on_roster: bool
    group: str | None
    bot: str | None
    version: str | None
    file: str | None
    candidates: list[Attempt]
    problem: str = Field(exclude=True)
    has_some_points: bool = Field(exclude=True)
    cells: tuple[str, ...] = Field(exclude=True)

    @property
    def who(self) -> str:
        return f"{self.student} ({self.id})" if self.id else self.student

    @property
    def result(self) -> str:
        if self.status is not Part.PLAYED and not (self.open and self.candidates):
            return self.status.value
        verdicts = [each.passed for each in self.against.values()]
        if self.passed is None or self.open:
            return "too close" if None in verdicts and not self.candidates else "open"
        return "passed" if self.passed else "partly" if self.has_some_points else "failed"


class Grades(TournamentSummary):
    seed: str | None
    references: list[Reference]
    full_marks: int | float | str | None
    students: list[Grade]
    assignment: Assignment = Field(exclude=True)
    settings: Settings = Field(exclude=True)
    identical: list[list[str]] = Field(exclude=True)
    forfeits: dict[str, int] = Field(exclude=True)
    max_games: int
