"""The key to a tournament's made-up names. It is in no database, so no page can show it."""

import contextlib
import tempfile
from collections.abc import Mapping

from arena.cli.options import Style
from arena.cli.render.output import Grid, note, print_result, verbatim
from arena.errors import Failure
from arena.intake.course import Student


def write_key(tournament: int, students: Mapping[str, Student]) -> None:
    """To a new file in this folder, which only its owner can read."""
    rows = [
        [alias, each.name, verbatim(each.id), "late" * each.late]
        for alias, each in sorted(students.items(), key=lambda pair: pair[1].name)
    ]
    try:
        with (
            tempfile.NamedTemporaryFile(
                "w", prefix=f"tournament-{tournament}-key-", suffix=".csv", dir=".", delete=False
            ) as file,
            contextlib.redirect_stdout(file.file),
        ):
            print_result(Style.CSV, None, Grid(["bot", "student", "id", "late"], rows))
    except OSError as error:
        raise Failure(
            f"Cannot write the key to the names in this folder: {error.strerror}. Nothing was "
            "played. Run this again from another folder."
        ) from None
    note(f"The key to the names is in {file.name}. Keep it private. There is no other copy.")
