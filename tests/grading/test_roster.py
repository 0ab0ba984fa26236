import pytest

from arena.classes.roster import read_roster
from arena.grading.matching import match
from arena.grading.worth import full_marks
from arena.intake.course import Student
from arena.textfiles.decoding import Misread
from tests.grading.sites import Moodle, Person, as_csv
from tests.intake.classes import GRADEBOOK

CLASSROOM = """identifier,github_username,github_id,name
s01,ann,11,Ann Lee
s02,mary-ann,12,
s03,,,
"""


def whose(text, *students):
    """The bot in each row, where a bot is called after its place among `students`."""
    sent = {str(number): Student(*each) for number, each in enumerate(students)}
    return [row.bot for row in match(read_roster(text.encode()), sent).students]


def test_a_roster_keeps_the_columns_that_say_who_a_student_is():
    roster = read_roster(GRADEBOOK.encode())
    assert roster.headings == ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
    assert roster.students[0].cells == ("Lovelace, Ada", "340938", "0071", "alovelace", "AI 101")
    assert len(roster.students) == 7


@pytest.mark.parametrize(
    ("text", "points"),
    [
        (GRADEBOOK, 10),
        (GRADEBOOK.replace("(read only)", "25.00"), 10),
        (GRADEBOOK.replace("Current Score", "Quiz (812)"), None),
        (GRADEBOOK.replace("10.00", '"1,000.00"'), 1000),
        ("Full name;Maximum Grade\nAda;7,50\nWei;7,50\n", 7.5),
        (CLASSROOM, 100),
    ],
)
def test_a_pass_is_worth_the_rosters_maximum_if_it_gives_just_one(text, points):
    assert full_marks(read_roster(text.encode()), [], None) == points


@pytest.mark.parametrize(
    "name", ["kinglovelaceadazoë", "Ada Zoe King-Lovelace", "ADAZ", "hw_2-adaz", "a.king"]
)
def test_without_the_sites_ids_a_name_is_found_however_it_is_spelled(name):
    roster = "Surname,First name,Login,Email\nLee,Bo,b,\nKing-Lovelace,Ada Zoë,adaz,a.king@x.org\n"
    assert whose(roster, (name, "")) == [None, "0"]


def test_namesakes_are_never_guessed_between():
    roster = read_roster(b"Name,Email\nWei Ng,a@x.org\nWei Ng,b@x.org\n")
    rows = match(roster, {"ngwei": Student("ngwei", "7")}).students
    assert [(row.bot, row.maybe, row.on_roster) for row in rows] == [
        (None, ("ngwei",), True),
        (None, ("ngwei",), True),
        ("ngwei", (), False),
    ]


def test_two_submissions_under_one_name_are_both_listed():
    assert whose("Name\nWei Ng\n", ("Wei Ng", "7"), ("Wei Ng", "8")) == [None, "0", "1"]


def test_a_namesake_with_another_id_is_somebody_else():
    roster = "Student,ID\nAda King,1\nWei Ng,2\n"
    assert whose(roster, ("newname", "1"), ("ngwei", "3")) == ["0", None, "1"]


def test_numbers_that_equal_the_sites_by_chance_decide_nothing():
    roster = "Name,ID number\nAda King,1\nWei Ng,2\n"
    assert whose(roster, ("Ada King", "2"), ("Wei Ng", "1")) == ["0", "1"]


def test_a_classroom_folder_is_found_by_its_whole_user_name():
    folders = [("hw-1-mary-ann",), ("hw-1-jo-ann",), ("hw-1-ann",)]
    assert whose(CLASSROOM, *folders) == ["2", "0", None, "1"]
    assert [row.student for row in read_roster(CLASSROOM.encode()).students] == [
        "Ann Lee",
        "s02",
        "s03",
    ]


def test_a_student_in_two_sections_is_one_student():
    roster = "Name,ID,Section\nAda King,1,A\nWei Ng,2,A\nAda King,1,B\n"
    assert whose(roster, ("kingada", "1")) == ["0", None]


def test_a_classroom_group_is_found_by_its_name():
    roster = "identifier,github_username,group_name\ns1,ann,Red Team\ns2,bo,Red Team\ns3,cy,Blue\n"
    assert whose(roster, ("hw-1-red-team",)) == ["0", "0", None]


def test_a_translated_worksheet_whose_columns_were_moved_is_refused():
    rows = Moodle([Person(7, "Ada", "King")], "de").rows()
    with pytest.raises(Misread, match="columns have been moved"):
        read_roster(as_csv(row[::-1] for row in rows).encode())


def test_canvass_ids_may_have_been_saved_as_numbers():
    roster = read_roster(GRADEBOOK.replace("340938", "340938.0").encode())
    assert 'Ada",340938,0071' in roster.gradebook.filled_in({roster.students[0].id: 1})


def test_an_id_that_a_spreadsheet_has_spoiled_is_refused():
    with pytest.raises(Misread, match="line 2: a spreadsheet"):
        read_roster(b"Student,ID\nAda,1.23457E+11\n")
