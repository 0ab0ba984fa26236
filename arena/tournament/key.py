"""The key to a tournament's made-up names. It is in no database, so no page can show it."""

import tempfile
from collections.abc import Mapping

from arena.errors import Failure
from arena.intake.course import Student
from arena.notes import note
from arena.textfiles.spreadsheets import verbatim, write_csv


def write_key(tournament: int, students: Mapping[str, Student]) -> None:
    """To a new file in this folder, which only its owner can read."""
    rows = [
        [alias, each.name, verbatim(each.id), "late" * each.late]
        for alias, each in sorted(students.items(), key=lambda pair: pair[1].name)
    ]
    try:
        with tempfile.NamedTemporaryFile(
            "w",
            encoding="utf-8",
            newline="",
            prefix=f"tournament-{tournament}-key-",
            suffix=".csv",
            dir=".",
            delete=False,
        ) as file:
            write_csv(file, [["bot", "student", "id", "late"], *rows])
    except OSError as error:
        raise Failure(
            f"Cannot write the key to the names in this folder: {error.strerror}. Nothing was "
            "played. Run this again from another folder."
        ) from None
    note(f"The key to the names is in {file.name}. Keep it private. There is no other copy.")
