"""From a site's two files to the marks that it ends with. A bot's source says what it earns."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.classes.roster import read_roster
from arena.errors import BadInput
from arena.grading.documents import Assignment, Reference, ReferenceResult
from arena.grading.marks import ClassResults, mark_all
from arena.grading.matching import enrolled, match
from arena.intake.archive import unzip
from arena.intake.submissions import Intake
from arena.intake.tree import File
from tests.grading.sites import LANGUAGES, Canvas, Moodle, Person
from tests.intake.parcels import BOT, zipped

# The references are worth 1, 2, 4 and 8, so that no two submissions earn the same.
REFERENCES = [Reference(bot=str(bit), threshold=0.5, points=2**bit) for bit in range(4)]
IDS = st.sampled_from([1, 2, 3, 45, 812, 813, 340938, 340939, 340940])
NAMES = st.sampled_from([("Wei", "Ng"), ("Ng", "Wei"), ("Zoë", "Müller"), ("Ada", "King")])
GROUPS = ["Team_1", "Team_2", "Team 3", "A+", "A-"]


def earning(points):
    return BOT + b"# %d" % points


@st.composite
def classes(draw):
    """The site, everybody's true points by id, and files from people who are not on the roster."""
    ids = draw(st.lists(IDS, min_size=2, max_size=7, unique=True))
    grouped, earned = draw(st.booleans()), {}
    sent = dict(zip(GROUPS, draw(st.permutations([None, None, 1, 2, 3])), strict=True))
    people = []
    for number, id_ in enumerate(ids, 1):
        group = draw(st.sampled_from(GROUPS)) if grouped else ""
        earned[id_] = sent[group] if grouped else draw(st.sampled_from([number, number, None]))
        bot, had = earned[id_] and earning(earned[id_]), draw(st.sampled_from(["", "", "17.00"]))
        people.append(Person(id_, *draw(NAMES), bot, had, group))
    group_ids = dict(zip(GROUPS, draw(st.permutations([1, 2, 812, 813, 340940])), strict=True))
    language = draw(st.sampled_from([None, None, None, *LANGUAGES]))

    def site(people):
        if not language:
            return Canvas(people)
        own = [replace(p, mark=p.mark.replace(".", LANGUAGES[language].decsep)) for p in people]
        return Moodle(own, language, group_ids=grouped and group_ids | {"Gone": 3})

    stranger = Person(777, *draw(NAMES), earning(15), group="Gone" * grouped)
    extra = site([stranger]).download() if draw(st.booleans()) else {}
    return site(people + draw(st.lists(st.sampled_from(people), max_size=2))), earned, extra


def marks_after_upload(site, files):
    chosen = "4242" if isinstance(site, Canvas) else None
    roster, data = read_roster(site.roster().encode(), assignment=chosen), zipped(files)
    intake = Intake(by_student=True, tries_each=True, enrolled=enrolled(roster))
    intake.add("all", unzip(File("all.zip", len(data), lambda: data)), alone=True)
    points = {bot.name: int(bot.files["bot.py"].split()[-1]) for bot in intake.bots}
    played = {
        bot: {each.bot: ReferenceResult(passed=bool(own & int(each.points))) for each in REFERENCES}
        for bot, own in points.items()
    }
    matched = match(roster, intake.students)
    assignment = Assignment.of(matched, references=REFERENCES, points=15, feedback=None)
    grades = mark_all(assignment, ClassResults(played, {}, {}))
    marks = {each.id: each.mark for each in grades if each.on_roster and each.mark is not None}
    return site.upload(assignment.gradebook.filled_in(marks).encode())


@settings(max_examples=50, derandomize=True, deadline=None)
@given(classes())
def test_nobody_gets_anothers_mark_or_a_zero_that_they_did_not_earn(drawn):
    site, earned, extra = drawn
    if not site.download():
        if extra:
            with pytest.raises(BadInput, match="No submission matches"):
                marks_after_upload(site, extra)
        return
    marks = marks_after_upload(site, site.download() | extra)
    for each in site.people:
        unsure = extra or (each.group and isinstance(site, Canvas))
        due = earned[each.id] or (17 if each.mark else None if unsure else 0)
        assert (float(marks[each.id].replace(",", ".")) if marks[each.id] else None) == due
