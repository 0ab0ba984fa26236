import contextlib
import random
from collections import Counter

import pytest

from arena.errors import BadInput
from arena.grading import stages as grading
from arena.grading.feedback import feedback
from arena.grading.marks import grades
from arena.grading.references import references_of
from arena.store import games, tournaments
from arena.workbench.debug import stored_case
from benchmarks.grading import graded
from tests.direct import direct_workers  # noqa: F401
from tests.grading.grader import Grader
from tests.support import write_bot

THROWS = "return max(view.legal_moves, key=lambda move: move.card)"
FAILS = "return 1 / 0"
SOMETIMES = "return view.legal_moves[0] if self.rng.random() < 0.9 else 1 / 0"


@pytest.fixture
def grade(db, workers):
    return Grader(db, workers)


@pytest.mark.parametrize("players", [2, 3])
def test_deals_differ_for_each_reference_and_are_the_same_for_every_student(
    grade, tmp_path, players
):
    students = [write_bot(tmp_path / f"{name}.py") for name in ("a", "z")]
    found = grade(students, ["greedy=0.3", "random=0.3"], max_games=1, games=12, players=players)
    dealt = {}
    for game in grade.games:
        (student,) = {"a", "z"} & set(game.seats)
        (reference,) = {name.partition("#")[0] for name in game.seats} - {student}
        deck = tuple(game.replay().game.decks[0])
        dealt.setdefault((student, reference), []).append((deck, game.seats.index(student)))
    assert (dealt["a", "greedy"], dealt["a", "random"]) == (
        dealt["z", "greedy"],
        dealt["z", "random"],
    )
    assert len({deck for deck, _ in dealt["a", "greedy"] + dealt["a", "random"]}) == 24
    assert set(Counter(seat for _, seat in dealt["a", "greedy"]).values()) == {12 // players}
    assert found["a"].against == found["z"].against


def test_only_a_close_table_plays_on_and_at_the_limit_it_is_marked(grade, tmp_path):
    found = grade(["random", write_bot(tmp_path / "throws.py", THROWS)], ["random=0.5"], games=80)
    close, clear = found["random"].against["random"], found["throws"].against["random"]
    assert (close.games, close.passed, found["random"].passed) == (160, None, None)
    assert (clear.games, clear.passed, found["throws"].passed) == (80, False, False)
    assert close.interval[0] < 0.5 < close.interval[1]
    wins = sum(g.ranks[g.seats.index("throws")] == 1 for g in grade.games if "throws" in g.seats)
    assert clear.win_rate == pytest.approx(wins / 80)


def test_a_student_must_pass_against_every_reference(grade):
    found = grade(["counting"], ["random=10%", "greedy=0.99"])["counting"]
    assert [result.passed for result in found.against.values()] == [True, False]
    assert (found.passed, found.reason) == (False, "won too few games against greedy")


def test_a_grading_that_is_stopped_again_and_again_gives_the_same_games(grade, tmp_path):
    students = ["greedy", write_bot(tmp_path / "fails.py", FAILS), "random"]
    whole = grade(students, ["cautious=0.5", "counting=0.1"], max_games=80)
    transcripts = [game.transcript for game in grade.games]
    number = grade.create(students, ["cautious=0.5", "counting=0.1"], max_games=80)

    def stop_soon(games, _):
        heard.append(games)
        if len(heard) == 8:
            raise RuntimeError

    stops = 0
    for _ in range(20):
        heard = []
        with contextlib.suppress(RuntimeError):
            grading.play(
                grade.db, number, grade.workers, lambda *_: contextlib.nullcontext(stop_soon)
            )
            break
        stops += 1
    with grade.db.read() as session:
        again = grades(session, tournaments.load(session, number)).students
        assert [game.transcript for game in games.find(session, number)] == transcripts
    assert again == list(whole.values()) and stops > 2
    assert (whole["fails"].status, whole["fails"].passed) == ("withdrawn", False)


def test_a_broken_reference_grades_nobody(grade, tmp_path):
    fails, dead = write_bot(tmp_path / "fails.py", FAILS), write_bot(tmp_path / "dead.py", top="x")
    with pytest.raises(BadInput, match="The reference dead could not start"):
        grade(["random"], [f"{dead}=0.5"])
    with pytest.raises(BadInput, match="Nobody can be graded against it"):
        grade(["random"], [f"{fails}=0.5"])


def test_a_deal_in_which_the_reference_forfeits_is_no_win(grade, tmp_path):
    rarely = "return view.legal_moves[0] if self.rng.random() > 0.002 else 1 / 0"
    reference = write_bot(tmp_path / "shaky.py", rarely)
    found = grade(["random"], [f"{reference}=0"], games=400)["random"]
    spoiled = {(game.id - grade.games[0].id) // 2 for game in grade.games if game.faults}
    assert spoiled and found.against["shaky"].games == 400 - 2 * len(spoiled)


@pytest.mark.parametrize("word", ["greedy=0.5:", "greedy=0.5:-1", "greedy=0.5:1,000"])
def test_a_references_points_are_a_plain_number(word):
    with pytest.raises(BadInput, match=r"like greedy=0\.5:8"):
        references_of([word], None, 2)


@pytest.mark.parametrize("word", ["greedy", "0.5", "greedy=", "greedy=50", "greedy=nan", "a,b=c"])
def test_a_reference_needs_a_share(word):
    with pytest.raises(BadInput, match=r"like greedy=0\.5"):
        references_of([word], None, 2)


def test_feedback_has_a_students_faults_mistakes_and_a_lost_game(grade, tmp_path):
    bots = [write_bot(tmp_path / "a.py", SOMETIMES), write_bot(tmp_path / "b.py", THROWS)]
    found = grade(bots, ["greedy=0.9"], games=60)
    with grade.db.read() as session:
        faulty, throwing = (feedback(session, grade.stored, found[name]) for name in "ab")
    ((kind, fault),) = faulty.faults
    assert (kind, fault.count) == ("error", sum(len(game.faults) for game in grade.games))
    assert "ZeroDivisionError" in fault.detail and not throwing.faults
    assert "self_knockout" in dict(throwing.mistakes)
    assert "greedy wins the game" in throwing.lost_game[-1]
    assert any(line.endswith("greedy is dealt a card.") for line in throwing.lost_game)


def test_a_graded_game_is_debugged_with_the_rng_that_it_had(grade, tmp_path):
    grade([write_bot(tmp_path / "a.py", "raise Exception(self.rng.random())")], ["greedy=0.5"])
    game = grade.games[0]
    with grade.db.read() as session:
        seed = stored_case(session, game.id).seeds[game.seats.index("a")]
    assert str(random.Random(seed).random()) in game.faults[0].cause.message


@pytest.mark.parametrize("threshold", [0.5, 0.9])
@pytest.mark.parametrize("edge", [0.05, -0.05])
def test_five_points_from_a_threshold_luck_hardly_ever_decides(threshold, edge):
    rng = random.Random(0)
    verdicts = [graded(rng, threshold + edge, threshold).passed for _ in range(100)]
    assert verdicts.count(edge > 0) >= 99
