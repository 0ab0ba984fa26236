"""Writes a page for each student. Each stands alone, so that it can be sent as one file."""

import re
from collections.abc import Callable
from pathlib import Path

from arena.errors import Failure
from arena.grading.documents import Grade, Grades
from arena.grading.feedback import Feedback
from arena.intake.names import free_name
from arena.model.reasons import CURES
from arena.text import key_of
from arena.textfiles.private import write_private
from arena.web.templating import ENVIRONMENT


def write_pages(folder: Path, grades: Grades, feedback: Callable[[Grade], Feedback]) -> None:
    """A page is named for its student, and replaces an earlier one."""
    template, taken = ENVIRONMENT.get_template("feedback.html"), set[str]()
    # The rest of `grades` is about the whole class, so the template does not get it.
    shared: dict[str, object] = {
        "title": grades.name,
        "rules": grades.rules,
        "references": grades.references,
        "full_marks": grades.full_marks,
        "check_flags": grades.settings.as_flags(for_others=True),
    }
    for grade in grades.students:
        words = re.findall(r"\w+", key_of(f"{grade.student[:40]} {(grade.id or '')[:20]}"))
        taken.add(name := free_name("-".join(words) or "student", taken))
        page = template.render(shared, own=feedback(grade), cures=CURES)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            write_private(folder / f"{name.replace('#', '~')}.html", page.encode())
        except OSError as error:
            raise Failure(f"Cannot write the feedback to {folder}: {error.strerror}.") from None
