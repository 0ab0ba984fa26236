"""What games are played for, and all that follows from it."""

from enum import Enum, StrEnum

from arena.errors import BadInput
from arena.model.schedule import Plan


class Action(Enum):
    """What may be done with a stored tournament. The value ends the sentence that refuses it."""

    PUBLISH = "is on no ladder."
    """Count it for a ladder, make its versions current, and show it on the site."""
    RANK = "has no standings and no export."
    EXPORT = "has no export."
    RESUME = "cannot be resumed. Run `arena compare` again."
    EXTEND = "cannot be extended."
    CORRECT = "cannot be corrected."
    GRADE = "has no grades."


class Purpose(StrEnum):
    TOURNAMENT = "tournament"
    COMPARISON = "comparison"
    GRADING = "grading"

    def permits(self, action: Action) -> bool:
        return action in _PERMITTED[self]

    def deck_names(self, plan: Plan, table: int) -> tuple[str, ...]:
        """The names that a table's decks are keyed on."""
        names = tuple(plan.entrants[bot].name for bot in plan.tables[table])
        if self is Purpose.COMPARISON:  # both versions get the same decks, whatever their names
            return tuple(map(str, range(len(names))))
        if self is Purpose.GRADING:  # every student, who sits first, gets the same decks
            return names[1:]
        return names

    def check(self, action: Action, tournament: int) -> None:
        """Raises `BadInput` unless it permits `action`."""
        if not self.permits(action):
            error = BadInput(f"Tournament {tournament} is a {self}, which {action.value}")
            raise error.suggest(*_INSTEAD[action], tournament) if action in _INSTEAD else error


_INSTEAD = {
    Action.RANK: ("See its grades", "tournament", "show"),
    Action.EXPORT: ("Its games are listed by", "games", "--format", "json", "--tournament"),
    Action.GRADE: ("See its standings", "tournament", "show"),
}
_PERMITTED = {
    Purpose.TOURNAMENT: set(Action) - {Action.GRADE},
    Purpose.COMPARISON: {Action.RANK},
    Purpose.GRADING: {Action.GRADE, Action.RESUME},
}
