import contextlib
import csv
import re
from unittest import mock

import pytest
from fastapi.testclient import TestClient

from arena.competition.admissions import Admissions
from arena.model import Snapshot
from arena.web.app import create_app
from tests.direct import direct_workers  # noqa: F401
from tests.intake.classes import CANVAS, GRADEBOOK, MOODLE, STRONG, WEAK, WITH_HELPERS, WORKSHEET
from tests.intake.parcels import write, zipped
from tests.server.support import issue, quick_hosting

QUICKLY = ["--games", 20, "--tokens", 3, "--seed", "a class"]


@pytest.fixture
def grade(arena, workers):
    """The command, with no bot launched."""

    def run(*words, **options):
        direct = contextlib.nullcontext(workers)
        with mock.patch("arena.tournament.workers.interface.open_workers", return_value=direct):
            return arena("grade", *words, *QUICKLY, **options)

    write(arena.folder, {"moodle.zip": zipped(MOODLE), "sheet.csv": WORKSHEET, "bot.py": WEAK})
    return run


def test_a_canvas_download_gives_an_upload_and_a_page_for_each_student(arena, grade):
    # These workers take bots of one file. The manual's test launches the whole download.
    alone = {name: STRONG if text == WITH_HELPERS else text for name, text in CANVAS.items()}
    sent = {name: text for name, text in alone.items() if not re.search("helpers|test_", name)}
    write(arena.folder, {"submissions.zip": zipped(sent), "grades.csv": GRADEBOOK})
    flags = ["--against", "random=0.7", "--feedback", "out", "--format", "csv"]
    done = grade("submissions.zip", "--roster", "grades.csv", *flags)
    upload = list(csv.reader(done.stdout.removeprefix("\ufeff").splitlines()))
    roster = list(csv.reader(GRADEBOOK.splitlines()))
    assert [row[:5] for row in upload[:-1]] == [row[:5] for row in [roster[0], *roster[3:-1]]]
    assert [row[5] for row in upload] == ["Grade", "10", "10", "0", "10", "", "0", "", "0"]
    pages = {page.stem: page.read_text() for page in (arena.folder / "out").iterdir()}
    assert {page.stat().st_mode & 0o777 for page in (arena.folder / "out").iterdir()} == {0o600}
    assert len(pages) == 8 and "SyntaxError" in pages["okafor-chi-340942"]
    assert "A lost game" in pages["lovelace-ada-340938"]
    for name, page in pages.items():
        named = re.findall("lovelace|müller|wei\\b|brien|okafor|rossi|visitor", page.lower())
        assert named and all(each in name for each in named)


def test_a_moodle_download_gives_one_true_row_a_student(arena, grade):
    done = grade("moodle.zip", "--roster", "sheet.csv", "--against", "random=0.7")
    assert "match nobody on the roster, and come last: Val Visitor (657799)" in done.stderr
    shown = arena.json("tournament", "show", 1)
    keys = ("student", "id", "status", "late", "passed", "file")
    assert [tuple(map(row.get, keys)) for row in shown["students"]] == [
        ("Ada Lovelace", "657718", "played", False, True, "bot-1.py"),
        ("Zoë Müller", "657719", "played", True, True, "mybot (1).py"),
        ("Wei Ng", "657721", "played", False, False, "project.zip/mine.py"),
        ("Wei Ng", "657720", "played", False, True, "bot.ipynb"),
        ("Sam O'Brien", "657723", "missing", False, None, None),
        ("Chi Okafor", "657722", "withdrawn", False, False, None),
        ("Max Rossi", "657724", "missing", False, None, None),
        ("Val Visitor", "657799", "played", False, False, "bot.py"),
    ]
    assert [each["file"] for each in shown["students"][0]["candidates"]] == ["bot-1.py", "bot.py"]
    assert arena.json("tournament", "resume", 1) == shown


def test_students_who_sent_the_same_files_are_named_and_a_copy_of_a_reference_is_not(arena, grade):
    sent = {"ada/a.py": STRONG, "wei/w.py": STRONG, "zoe/z.py": WEAK}
    write(arena.folder / "class", sent)
    warnings = grade("class", "--against", "bot.py=0.1").stderr.splitlines()
    assert [line for line in warnings if "identical" in line] == [
        "Warning: these students sent identical files: ada and wei."
    ]


def test_a_students_text_stays_text_in_the_gradebook_and_on_their_page(arena, grade):
    write(arena.folder, {"a.csv": "Name,Login\n=1+<b>,bot\n"})
    flags = ["--roster", "a.csv", "--feedback", "out", "--points", 5, "--format", "csv"]
    printed = grade("bot.py", "--against", "random=0", *flags).stdout
    assert printed.splitlines()[1].startswith("'=1+<b>,bot,5,played")
    assert "=1+&lt;b&gt;" in (arena.folder / "out/1-b-bot.html").read_text()


def test_a_grading_changes_nothing_that_is_public(arena, db, tournament, grade):
    ada = write(arena.folder, {"Ada Lovelace.py": WEAK}) / "Ada Lovelace.py"
    tournament(ada, "random", games=4, tokens=3)
    names = ["/random", "/greedy", "/Ada Lovelace", "/Val Visitor"]
    paths = ["/", "/api/ratings", "/games?bot=greedy", "/api/games?tournament=2"]
    for prefix in ("", "/api"):
        paths += [f"{prefix}/tournaments{rest}" for rest in ("", "/1", "/2", "/2/export")]
        paths += [f"{prefix}/games{rest}" for rest in ("", "/5", "?bot=random", "?faults=true")]
        paths += [f"{prefix}/bots{name}" for name in ("", *names)]

    def public():
        arena("report", "report")
        with TestClient(create_app(db)) as client:
            answers = {path: client.get(path).text for path in paths}
        report = {page.name: page.read_text() for page in (arena.folder / "report").iterdir()}
        return answers, report, arena.json("ratings")

    before = public()
    grade("moodle.zip", "--against", "random=0", "--against", "greedy=0")
    assert public() == before
    admissions, same_name = Admissions(db, quick_hosting()), Snapshot("Val Visitor", {"a": STRONG})
    assert admissions.vet(admissions.identify(issue(db, "Val")), same_name) == same_name
    for words in (["tournament", "export", 2], ["ratings", "--tournament", 2]):
        assert "is a grading" in arena(*words, code=2).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--roster", "none.csv"], "Cannot read none.csv"),
        (["--column", "Name"], "Give --roster"),
        (["--feedback", "bot.py/out"], "is not a folder"),
        (["--against", "gredy=0.5"], "Did you mean 'greedy'"),
    ],
)
def test_bad_input_is_refused_before_anything_is_stored(arena, grade, words, cause):
    assert cause in grade("moodle.zip", "--against", "random=0.5", *words, code=2).stderr
    assert not (arena.folder / "arena.db").exists()


def test_the_standings_as_csv_warn_of_who_is_left_out(arena, tournament):
    write(arena.folder, {"broken.py": "("})
    tournament("random", "greedy", arena.folder / "broken.py", games=2)
    done = arena("tournament", "show", 1, "--format", "csv")
    assert "broken" not in done.stdout and "Withdrawn: broken could not start" in done.stderr
