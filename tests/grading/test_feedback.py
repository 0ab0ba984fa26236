import re
import sys
from dataclasses import replace

import pytest

from arena.grading.feedback import for_a_student
from arena.model import reasons
from arena.model.reasons import CURES
from tests.direct import direct_workers  # noqa: F401
from tests.grading.sites import Moodle, Person
from tests.intake.classes import WEAK
from tests.support import write_bot

ADA = Person(812, "Ada", "Lovelace", WEAK)
SOMETIMES = "return view.legal_moves[0] if self.rng.random() < 0.8 else "


@pytest.fixture
def page(arena, run, tmp_path):
    def page(body, *words, name="ada", **options):
        sent = write_bot(tmp_path / "sent/bot.py", body).read_bytes()
        run(Moodle([replace(ADA, sent=sent)]), "--feedback", "out", *words, **options)
        (found,) = (arena.folder / "out").glob(f"{name}*")
        return found.read_text()

    return page


def test_an_error_inside_python_is_shown_at_the_students_own_line(page):
    text = page("return self.rng.choice([])")
    assert re.search(r"at bot\.py line \d+: IndexError", text)
    assert "random.py" not in text and sys.base_prefix not in text


def test_one_line_that_raises_with_varying_words_is_one_fault_with_all_its_games(arena, page):
    text = page(SOMETIMES + "{}[self.rng.random()]", "--games", 40, "--tokens", 2)
    lost = len(arena.json("games", "--tournament", 1, "--faults", "--limit", 100))
    assert lost > 8 and re.findall(r"lost you (\d+)", text) == [str(lost)]


def test_a_student_is_told_that_the_teacher_decides_a_close_call(page):
    text = page(SOMETIMES + "view.legal_moves[0]", "--max-games", 2, against=["random=0.5"])
    assert "Too close to call" in text and "Your teacher decides" in text


def test_a_withdrawal_is_told_apart_from_not_being_on_the_roster(page):
    stray = {"Val Visitor_9_assignsubmission_file/bot.py": WEAK + b"\n1 / 0"}
    text = page("return view.legal_moves[0]", name="val", more=stray)
    assert "withdrawn. It could not start" in text and "not on the class list" in text


def test_a_student_is_shown_none_of_the_teachers_flags_or_folders():
    told = [each(cap=1 << 30, limit=1) for each in (reasons.MEMORY_CAP, reasons.NO_FIRST_ANSWER)]
    assert "--" not in "".join([*CURES.values(), *(for_a_student(str(each)) for each in told)])
    assert for_a_student(f"{re.__file__}:3: Warning") == "re/__init__.py:3: Warning"
