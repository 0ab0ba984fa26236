from tests.grading.grader import Grader
from tests.intake.parcels import write
from tests.support import write_bot

REMEMBERS = """
    if not hasattr(self, "deal"):
        self.deal = self.rng.random()
        assert self.deal not in SEEN
        SEEN.add(self.deal)
    return view.legal_moves[0]
"""


def test_no_students_process_sees_a_deal_twice_though_they_sent_the_same_file(
    db, workers, tmp_path
):
    for name in "ab":
        write_bot(tmp_path / f"class/{name}/bot.py", REMEMBERS, top="SEEN = set()")
    grade = Grader(db, workers)
    grade([tmp_path / "class"], ["random=0"], games=4)
    assert [game.faults for game in grade.games] == [()] * 8


def test_a_program_that_the_teachers_machine_lacks_leaves_the_mark_open(db, workers, tmp_path):
    manifests = {
        "built": 'build = "no-such-compiler bot.c"\ncommand = "./bot"',
        "run": 'command = "no-such-runtime bot.rb"',
        "broken": 'build = "false"\ncommand = "./bot"',
    }
    write(tmp_path, {f"{name}/bot.toml": text for name, text in manifests.items()})
    found = Grader(db, workers)([tmp_path / name for name in manifests], ["random=0.5"])
    assert [found[name].mark for name in manifests] == [None, None, 0]
    assert "no-such-compiler" in found["built"].open.reason
