import contextlib
import re

import pytest

from arena.intake.course import Student
from arena.intake.find import find_field
from arena.intake.manifest import manifest_of
from arena.intake.submissions import Intake
from tests.intake.classes import CANVAS, MOODLE, NOTEBOOK, OLD, STRONG, WEAK, WITH_HELPERS
from tests.intake.parcels import BOT, write, zipped

ADA = "lovelaceada_340938_2084903"
TERMINATOR = 'command = "./a"\nname = "Terminator"'


@pytest.fixture(params=["zip", "folder"])
def read(tmp_path, request):
    def field(files, **how):
        word = "all.zip" if request.param == "zip" else "all"
        write(tmp_path, {"all.zip": zipped(files)})
        write(tmp_path / "all", files)
        with contextlib.chdir(tmp_path):
            return find_field([word], {}, Intake(**how))

    return field


def mains(field):
    return {name: bot.files[manifest_of(bot.files).script] for name, bot in field.bots.items()}


def warnings(field):
    return [note for note in field.notes if note.startswith("Warning")]


def test_a_canvas_download_is_one_bot_a_student(read):
    field = read(CANVAS)
    assert {name: list(bot.files) for name, bot in field.bots.items()} == {
        "lovelaceada": ["bot.py", "helpers.py", "test_bot.py"],
        "müllerzoë": ["bot.py", "helpers.py"],
        "ngwei (340940)": ["bot.py"],
        "ngwei (340941)": ["mine.py"],
        "okaforchi": ["bot.py"],
        "visitorval": ["bot.py"],
    }
    assert field.students["müllerzoë"] == Student("müllerzoë", "340936", late=True)
    assert "müllerzoë plays bot-2.py, sent late." in field.notes
    assert "ngwei (340941) plays project.zip/mine.py." in field.notes
    assert "obriensam sent only text or a link, and no file." in field.notes
    assert not field.unreadable and not warnings(field)


def test_a_moodle_download_plays_the_latest_copies_and_warns_of_them(read):
    field = read(MOODLE)
    played = mains(field)
    assert played.pop("Wei Ng (657720)").endswith(STRONG)
    assert played == {
        "Ada Lovelace": STRONG,
        "Zoë Müller": STRONG,
        "Wei Ng (657721)": WEAK,
        "Val Visitor": WEAK,
    }
    assert warnings(field) == [
        "Warning: for Ada Lovelace, it is a guess to take bot-1.py, not bot.py.",
        "Warning: for Zoë Müller, it is a guess to take mybot (1).py, not mybot.py.",
    ]
    ((name, reason),) = [(each.bot, str(each.reason)) for each in field.unreadable]
    assert name == "Chi Okafor" and "Send a .zip" in reason


@pytest.mark.parametrize(
    ("files", "kept", "guess"),
    [
        ({"1_bot-9.py": OLD, "2_bot-10.py": BOT}, ["bot.py"], "bot-10.py, not bot-9.py"),
        ({"1_bot.py": OLD, "2_bot.py": BOT}, ["bot.py"], "bot.py, not bot.py"),
        ({"1_bot.py": BOT, "2_bot (1)-1.py": BOT}, ["bot.py"], None),
        ({"1_b.py": OLD, "2_a.py": BOT}, ["a.py"], "a.py, not b.py"),
        ({"1_bot.py": BOT, "2_v2.py": OLD}, ["bot.py", "v2.py"], "bot.py, not v2.py"),
        ({"1_a.py": BOT, "2_a.ipynb": NOTEBOOK}, ["a.py"], "a.py, not a.ipynb"),
        ({"1_a.zip": zipped({"bot.py": OLD}), "2_b.zip": zipped({"bot.py": BOT})}, ["bot.py"],
         "b.zip, not a.zip"),
        ({"1_a-1.zip": zipped({"bot.py": BOT}), "2_report.pdf": b""}, ["bot.py"], None),
    ],
)  # fmt: skip
def test_a_guess_between_two_takes_the_likelier_and_is_told(read, files, kept, guess):
    field = read({ADA + name: content for name, content in files.items()})
    assert list(field.bots["lovelaceada"].files) == kept
    assert mains(field) == {"lovelaceada": BOT}
    told = [f"Warning: for lovelaceada, it is a guess to take {guess}."] if guess else []
    assert warnings(field) == told


def test_a_file_gets_the_name_that_the_code_calls_it_by(read):
    files = {"1_bot-1.py": BOT + b"open('net.json'), run_path('x-1.py')", "2_net-1.json": ""}
    files |= {"3_level-1.txt": "", "4_x-1.py": ""}
    (bot,) = read({ADA + name: content for name, content in files.items()}).bots.values()
    assert list(bot.files) == ["bot.py", "level-1.txt", "net.json", "x-1.py"]


@pytest.mark.parametrize(
    ("sent", "own"),
    [
        ("arena-1.h", "arena.h"),
        ("strategy-1.c", "strategy.c"),
        ("Strategy-2.java", "Strategy.java"),
        ("Makefile-1", "Makefile"),
        ("client-1.test.js", "client.test.js"),
        ("go-1.mod", "go.mod"),
        ("main-3f2a9c1e-0b7d-4e55-9a10-6c1d2e3f4a5b.rs", "main.rs"),
    ],
)
def test_canvass_renaming_is_undone_for_every_language(read, sent, own):
    (bot,) = read({f"{ADA}1_bot-1.toml": TERMINATOR, f"{ADA}2_{sent}": ""}).bots.values()
    assert set(bot.files) == {"bot.toml", own}


@pytest.mark.parametrize("top", [b"", b"import bot\n"])
def test_a_solution_beside_bot_py_is_tried_too_unless_it_needs_bot_py(read, top):
    field = read({f"{ADA}1_bot.py": OLD, f"{ADA}2_mine.py": top + BOT}, tries_each=True)
    ((rival, file),) = field.students["lovelaceada"].rivals
    assert (file, mains(field).get(rival)) == ("mine.py", None if top else BOT)
    assert [each.bot for each in field.unreadable] == [rival] * bool(top)


def test_a_file_added_to_a_download_plays_too(read):
    field = read(CANVAS | {"by email.py": WEAK})
    assert (field.students["by email"], len(field.students)) == (Student("by email"), 8)


def test_canvas_may_hide_the_names_itself(read):
    (student,) = read({"LATE_anon_aB3dE_208490320_bot.py": BOT}).students.values()
    assert student == Student("anon_aB3dE", "anon_aB3dE", late=True)


def test_a_bot_beside_its_checkpoints_is_no_download(read):
    files = {"mine.py": BOT, "net_1_50000_a.pt": b"", "net_2_90000_a.pt": b"", "b_1_500_c.pt": b""}
    field = read(files)
    assert (len(field.bots), field.students) == (1, {})


@pytest.mark.parametrize(
    "names",
    [
        ["mine_20260115_1730_a", "mine_20260116_1200_b"],
        ["team_1_2_a", "team_1_2_b"],
        ["gen_1_100_best", "gen_2_200_best"],
        ["ada", "cy_340938_208490320_bot"],
    ],
)
def test_any_other_folder_keeps_the_names_of_its_files(read, names):
    field = read({f"{name}.py": BOT for name in names})
    assert (list(field.bots), field.students) == (names, {})


def test_folders_whose_bots_take_one_name_show_whose_each_is(read):
    other = TERMINATOR.replace("Terminator", "Wall-E")
    field = read({"ada/bot.toml": TERMINATOR, "bo/bot.toml": TERMINATOR, "cy/bot.toml": other})
    assert list(field.bots) == ["Terminator (ada)", "Terminator (bo)", "Wall-E"]


def test_in_a_folder_for_each_student_no_file_is_renamed(read):
    ada = {"bot.py": WITH_HELPERS, "bot-1.py": OLD, "examples/bot.py": OLD}
    files = {f"hw-ada/{path}": content for path, content in ada.items()}
    field = read(files | {"hw-bo/a.py": OLD, "hw-bo/a (1).py": BOT})
    assert {name: bot.files for name, bot in field.bots.items()} == {
        "hw-ada": ada,
        "hw-bo": {"a (1).py": BOT},
    }
    assert len(warnings(field)) == 2


def test_a_class_in_which_only_one_has_written_a_bot_is_still_a_class(read):
    field = read({"hw-ada/bot.py": BOT, "hw-bo/README.md": ""}, by_student=True)
    assert (list(field.bots), list(field.students)) == (["hw-ada"], ["hw-ada", "hw-bo"])


def test_made_up_names_owe_nothing_to_the_students_own(read):
    first, second = (read(MOODLE, anonymous=True) for _ in "12")
    assert set(first.students.values()) == set(read(MOODLE).students.values())
    assert first.students != second.students
    assert not re.search("Ada|Wei|Chi|6577", repr([first.bots, first.unreadable, first.notes]))
