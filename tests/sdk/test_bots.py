"""What an author can rely on, tried with real bot processes."""

import subprocess
import sys
import time

import pytest

from arena_sdk import Bot
from arena_sdk._runtime.runner import Runner
from arena_sdk.testing import make_view
from arena_sdk.v1 import referee_pb2 as pb
from tests.support import write_bot


def test_a_file_with_one_bot_plays_even_if_it_forgets_run(tournament, tmp_path):
    path = write_bot(tmp_path / "forgetful.py")
    path.write_text(path.read_text().replace("run(Tested)", ""))
    assert tournament(path, "random", games=4)["games"] == 4


def test_running_a_bot_by_hand_says_what_to_do(tmp_path):
    write_bot(tmp_path / "my bot.py")
    done = subprocess.run([sys.executable, "my bot.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 2
    assert b"arena tournament run 'my bot.py'" in done.stderr


@pytest.mark.parametrize("words", [[], ["missing.py"]])
def test_the_loader_asks_for_a_file_that_exists(tmp_path, words):
    command = [sys.executable, "-m", "arena_sdk.loader", *words]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "Name your bot's file" in done.stderr


def test_an_exception_reaches_the_referee_with_the_authors_traceback(tournament, tmp_path):
    tournament(write_bot(tmp_path / "oops.py", "return {}['key']"), "random", games=2)
    causes = [game.faults[0].cause for game in tournament.games(faults=True)]
    assert [cause.kind for cause in causes] == ["error", "error"]
    assert causes[0].message == "raised an exception at oops.py line 6: KeyError: 'key'"
    assert "return {}['key']" in causes[0].detail
    assert "arena_sdk" not in causes[0].detail


def test_each_game_has_its_own_instance_which_hears_every_round(tournament, tmp_path):
    path = write_bot(
        tmp_path / "listener.py",
        """
        assert 0 < self.time_left <= 1
        assert self.tokens == tuple(player.tokens for player in view.players)
        return view.legal_moves[0]
        """,
        more="""
        def __init__(self):
            self.tokens, self.number = (0, 0), self.rng.random()
        def round_over(self, result):
            self.tokens = result.tokens
        def game_over(self, result):
            print("right" if result.tokens == self.tokens else "wrong", result.won)
        """,
    )
    result = tournament(path, "random", games=40)
    assert tournament.games(faults=True) == []
    assert result["games"] == 40
    assert "right True" in tournament.log("listener")
    assert "wrong" not in tournament.log("listener")


def test_the_sdk_owns_up_to_computing_past_the_limit_when_the_referee_did_not_see():
    class Slow(Bot):
        def play(self, view):
            end = time.thread_time() + 0.02
            while time.thread_time() < end:
                pass
            return view.legal_moves[0]

    runner, view = Runner(Slow), make_view("handmaid guard")
    late, timely = (runner.answer(n, n, 0, ms, (), view) for n, ms in enumerate((10, 1000)))
    assert (late.kind, timely) == (pb.FAILURE_KIND_TIMEOUT, 0)

    # Nor is a turn that only waits charged for what the last one computed.
    Slow.play = lambda _, view: time.sleep(0.02) or view.legal_moves[0]
    assert runner.answer(2, 2, 0, 10, (), view) == 0


@pytest.mark.parametrize(
    "code",
    [
        "read, _ = os.pipe(); os.set_blocking(read, False); os.read(read, 1)",
        "os.write(os.open('/dev/full', os.O_WRONLY), b'x')",
        'raise RuntimeError("can\'t start new thread")',
        "raise OSError(12, 'Cannot allocate memory')",
    ],
)
def test_an_error_that_only_looks_like_a_cap_is_an_error(tournament, tmp_path, code):
    tournament(write_bot(tmp_path / "unlucky.py", code), "random", games=2)
    assert [game.faults[0].cause.kind for game in tournament.games()] == ["error", "error"]
