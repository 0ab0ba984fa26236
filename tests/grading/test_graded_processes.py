from tests.grading.grader import Grader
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
