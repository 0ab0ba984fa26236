import io
import stat
from dataclasses import replace

import openpyxl
import pytest

from tests.direct import direct_workers  # noqa: F401
from tests.grading.sites import LANGUAGES, Canvas, Moodle, Person, as_csv, read_csv
from tests.intake.classes import STRONG, WEAK
from tests.intake.parcels import write

BROKEN = WEAK + b"\n1 / 0\n"
BOT = ["--assignment", "love letter bot"]
ADA, WEI = Person(812, "Ada", "Lovelace", WEAK), Person(340940, "Wei", "Ng", BROKEN)
MAX, ZOE = Person(1, "Max", "Rossi"), Person(340936, "Zoë", "Müller")
GROUPS = [
    replace(ADA, group="Team_1", sent=BROKEN),
    replace(WEI, group="Team Red", sent=WEAK),
    replace(ZOE, group="Team Red", sent=WEAK),
    replace(MAX, group="Idle"),
]


@pytest.mark.parametrize("scale", [(), ("Fail", "Pass")])
@pytest.mark.parametrize("language", LANGUAGES)
def test_moodle_takes_the_worksheet_with_the_true_marks(upload, language, scale):
    point = LANGUAGES[language].decsep
    bad, good = scale or (f"0{point}00", f"20{point}00")
    had = good if scale else f"17{point}00"
    alone = Moodle([ADA, WEI, MAX, replace(ZOE, mark=had)], language, scale)
    assert upload(alone) == {812: good, 340940: bad, 1: bad, 340936: had}
    # Each group's id is that of a participant in another group.
    together = Moodle(GROUPS, language, scale, {"Team Red": 812, "Team_1": 340940})
    assert upload(together) == {812: bad, 340940: good, 340936: good, 1: bad}


def test_moodle_may_hide_the_names(upload):
    marks = upload(Moodle([ADA, WEI, MAX], "de", blind=True))
    assert marks == {812: "20,00", 340940: "0,00", 1: "0,00"}


@pytest.mark.parametrize("blind", [False, True])
def test_a_group_that_the_worksheet_lacks_gives_its_mark_to_nobody(run, blind):
    site = Moodle([replace(ADA, group="Blue", sent=None)], "de", (), {"Blue": 5}, blind)
    stray = {"Team Red_812_assignsubmission_file/bot.py": WEAK}
    assert "No submission matches" in run(site, more=stray, code=2).stderr


def test_work_that_the_worksheet_shows_and_the_download_lacks_earns_no_zero(upload):
    site = Moodle([ADA, WEI], "fr")
    site.download = Moodle([ADA]).download
    assert upload(site) == {812: "20,00", 340940: ""}
    assert "has a submission on the site" in upload.done.stdout.splitlines()[-1]


@pytest.mark.parametrize(
    "how", [{}, {"label": "Mögliche Punkte", "point": ","}, {"split_names": True}]
)
def test_canvas_takes_one_column_and_keeps_the_marks_of_those_who_sent_nothing(upload, how):
    excused = Person(7, "Grace", "Hopper", mark="EX"), Person(8, "Al", "Kay", BROKEN, mark="EX")
    site = Canvas([ADA, WEI, MAX, replace(ZOE, mark="17.00"), *excused], **how)
    marks = {812: "20.00", 340940: "0.00", 1: "0.00", 340936: "17.00", 7: "EX", 8: "EX"}
    assert upload(site, *BOT) == marks


def test_canvas_gives_a_group_its_mark_and_no_members_zero_replaces_it(upload):
    assert upload(Canvas(GROUPS), *BOT) == {812: "0.00", 340940: "20.00", 340936: "20.00", 1: ""}
    assert "unless in a group" in upload.done.stdout.splitlines()[-1]


def test_a_students_file_may_start_with_a_number(upload):
    site = Canvas([MAX, ADA])
    assert upload(site, *BOT, more={"rossimax_1_812_2026_bot.py": BROKEN})[812] == "20.00"


@pytest.mark.parametrize(("last", "first"), [("Student", "Test"), ("Testteilnehmer", "Der")])
def test_canvass_test_student_is_not_graded(upload, last, first):
    site = Canvas([ADA, MAX, Person(99, first, last, WEAK)])
    roster = site.roster().replace("u99", "0123456789" * 4)
    assert upload(site, *BOT, roster=roster) == {812: "20.00", 1: "0.00", 99: ""}
    assert last.lower() not in upload.done.stdout.lower().replace("student  ", "")


def test_with_several_assignments_and_none_chosen_there_are_verdicts_but_no_marks(arena, run):
    refusal = run(Canvas([ADA]), "--upload", "up.csv", code=2).stderr
    assert "'Essay (811)' and 'Love Letter bot (4242)'." in refusal
    assert not (arena.folder / "arena.db").exists()
    run(Canvas([ADA]))
    run(Canvas([ADA]), "--points", 7)
    rows = [arena.json("tournament", "show", number)["students"][0] for number in (1, 2)]
    assert [(row["passed"], row["mark"]) for row in rows] == [(True, None), (True, 7)]
    assert "no gradebook's column" in arena("tournament", "show", 1, "--upload=a", code=2).stderr


@pytest.mark.parametrize(
    ("site", "change", "words", "cause"),
    [
        (Canvas([ADA]), ("20.00", "n/a"), BOT, "line 3, column 'Love Letter bot (4242)': 'n/a'"),
        (Canvas([ADA]), ("20.00", '"1,000"'), BOT, "'1,000' cannot be read"),
        (Canvas([ADA]), ("", ""), ["--assignment", "Quiz"], "has no assignment called 'Quiz'"),
        (Canvas([ADA]), ("", ""), [*BOT, "--upload", "roster.csv"], "is the roster"),
        (Canvas([ADA]), ("", ""), [*BOT, "--upload", "all.zip"], "is no CSV file"),
        (Moodle([ADA], "de"), ("20,00", "x"), [], "line 2, column 'Bestwertung': 'x'"),
        (Moodle([ADA], "de"), ("", ""), ["--points", 21], "above the assignment's maximum"),
        (Moodle([ADA], "de", ("No", "Yes")), ("", ""), ["--points", 1], "not in points"),
        (Moodle([ADA], "de"), ("", ""), ["--against", "greedy=0:3"], "to every --against"),
    ],
)
def test_what_would_spoil_the_marks_stops_it_before_any_game(
    arena, run, site, change, words, cause
):
    assert cause in run(site, *words, roster=site.roster().replace(*change), code=2).stderr
    assert not (arena.folder / "arena.db").exists()


def test_an_anonymous_download_is_refused(run):
    hidden = {"anon_aB3xZ_208490320_bot.py": WEAK, "anon_cD4yW_208490321_bot.py": WEAK}
    assert "anonymous grading" in run(Canvas([MAX]), more=hidden, code=2).stderr


def test_each_reference_gives_its_own_points_in_every_format(arena, upload):
    site, against = Moodle([ADA, WEI], "de"), ["random=0:4,5", "greedy=0.9:8"]
    assert upload(site, "--games", 20, against=against) == {812: "4,50", 340940: "0,00"}
    (row,) = [line.split() for line in upload.done.stdout.splitlines() if "partly  " in line]
    assert (row[4], row[5], row[8]) == ("4.5", "yes", "no")
    ada = arena.json("tournament", "show", 1)["students"][0]
    assert (ada["mark"], [each["passed"] for each in ada["against"].values()]) == (
        4.5,
        [True, False],
    )
    heading, row, _ = read_csv(arena("tournament", "show", 1, "--format", "csv").stdout)
    cells = dict(zip(heading, row, strict=True))
    assert [cells[key] for key in ("Grade", "random passed", "greedy passed")] == [
        "4.5",
        "yes",
        "no",
    ]


def test_on_a_longer_scale_each_point_is_a_step(upload):
    site = Moodle([ADA, WEI], "es", ("Mal", "Bien", "Muy bien"))
    marks = upload(site, "--games", 20, against=["random=0:1", "greedy=0.9:1"])
    assert marks == {812: "Bien", 340940: "Mal"}


def test_the_file_is_written_again_later_and_is_the_owners_alone(arena, upload):
    upload(Canvas([ADA, replace(ZOE, mark="EX")]), *BOT, "--feedback", "out")
    shown = arena("tournament", "show", 1, "--upload", "again.csv", "--format", "csv").stdout
    assert [row[5] for row in read_csv(shown)] == ["Grade", "20", "EX"]
    files = [arena.folder / "up.csv", arena.folder / "again.csv", *arena.folder.glob("out/*")]
    assert files[0].read_bytes() == files[1].read_bytes()
    assert [stat.S_IMODE(each.stat().st_mode) for each in files] == [0o600] * 4


def test_any_other_roster_gets_a_column_of_marks(arena, run):
    roster = "Name,Team\nAda Lovelace,Team Red\nBo Li,Team Red\nCy Yu,Blue\n"
    run(Moodle([GROUPS[1]], group_ids={"Team Red": 1}), "--upload", "up.csv", roster=roster)
    assert read_csv((arena.folder / "up.csv").read_text()) == [
        *(["Name", "Grade"], ["Ada Lovelace", "100"], ["Bo Li", "100"], ["Cy Yu", "0"])
    ]


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([float(c) if c.replace(".", "").isdecimal() else c for c in row])
    book.create_sheet("Empty")
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        workbook,
        lambda rows: as_csv(rows, ";").encode("cp1252"),
        lambda rows: as_csv([["Grades 2026"], [], *rows, [], ["Total: 3"]], "\t").encode("utf-16"),
    ],
)
@pytest.mark.parametrize("site", [Canvas([ADA, WEI, ZOE]), Moodle([ADA, WEI, ZOE], "de")])
def test_a_roster_gives_the_same_marks_however_it_was_saved(upload, site, saved):
    rows = read_csv(site.roster().removeprefix("\ufeff"))
    marks = upload(site, *BOT * isinstance(site, Canvas), roster=saved(rows))
    assert [mark.replace(",", ".") for mark in marks.values()] == ["20.00", "0.00", "0.00"]


@pytest.mark.parametrize(
    ("sent", "mark"),
    [
        ({"final.py": WEAK, "old_attempt.py": BROKEN}, ""),
        ({"bot.py": BROKEN, "bot-1.py": WEAK}, ""),
        ({"final.py": WEAK, "old_attempt.py": STRONG}, "20.00"),
        ({"final.py": BROKEN, "old_attempt.py": BROKEN + b"#"}, "0.00"),
        ({f"v{number}.py": BROKEN + b"#" * number for number in range(9)}, ""),
    ],
)
def test_of_several_bots_each_plays_and_the_mark_is_open_if_they_differ(upload, sent, mark):
    files = {f"Zoë Müller_340936_assignsubmission_file/{name}": sent[name] for name in sent}
    assert upload(Moodle([ZOE]), more=files) == {340936: mark}
    assert ("sent several bots" in upload.done.stdout) == (not mark)


def test_the_suggested_command_fetches_the_files_that_were_graded(arena, run):
    printed = run(Moodle([ADA])).stdout
    run(Moodle([replace(ADA, sent=STRONG)]))
    (line,) = [line for line in printed.splitlines() if "bot source" in line]
    version = line.split()[-1]
    assert line.endswith(f"arena bot source 'Ada Lovelace' graded-{version} --version {version}")
    arena("bot", "source", "Ada Lovelace", "out", "--version", version)
    assert (arena.folder / "out/bot.py").read_bytes() == WEAK


def test_a_reference_that_often_raises_stops_the_grading_and_leaves_no_mark(arena, run):
    source = WEAK.replace(
        b"        return ", b"        assert self.rng.random() > 0.05\n        return "
    )
    write(arena.folder, {"shaky.py": source})
    words = ["--games", 40, "--tokens", 3, "--upload", "up.csv"]
    stopped = run(Moodle([ADA]), *words, against=["shaky.py=0"], code=2).stderr
    assert "The reference shaky forfeited" in stopped and "is at fault" in stopped
    assert arena.json("tournament", "show", 1)["students"][0]["mark"] is None
    assert "is at fault" in arena("tournament", "resume", 1, "--sandbox=off", code=2).stderr
    assert not (arena.folder / "up.csv").exists()
