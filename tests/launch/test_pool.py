"""How many processes a run starts, and how many it keeps alive, with real bots."""

import re

import pytest

from arena.errors import Failure
from arena.tournament.workers.local import local_workers
from tests.support import write_bot

MB = 1 << 20
# Without the sandbox, each process can note its life in a file.
NOTES_ITS_LIFE = """
import atexit
BALLAST = b"x" * ({size} << 20)
def note(sign):
    with open({path!r}, "a") as file:
        file.write(sign)
note("+")
atexit.register(note, "-")  # {number}
"""


def field(folder, bots, size):
    path = str(folder / "lives")
    return [
        write_bot(folder / f"bot{n}.py", top=NOTES_ITS_LIFE.format(size=size, path=path, number=n))
        for n in range(bots)
    ]


def test_a_run_starts_each_bot_once_for_each_rotation(tournament, tmp_path):
    tournament(*field(tmp_path, 3, 0), games=120, tokens=1, sandbox="off")
    assert (tmp_path / "lives").read_text().count("+") == 3 * 2


def test_a_run_keeps_within_its_total_memory_by_ending_idle_bots(tournament, tmp_path):
    with local_workers(1, 330 * MB) as tournament.workers:
        result = tournament(*field(tmp_path, 3, 100), games=2, tokens=1, sandbox="off")
    lives = (tmp_path / "lives").read_text()
    alive = [2 * lives[:end].count("+") - end for end in range(len(lives) + 1)]
    assert result["games"] == 6
    # A bot is weighed once it has started, so a third lives for a moment at first.
    assert max(alive[4:]) == 2 < lives.count("+")


def test_a_table_that_cannot_fit_stops_the_run_and_names_its_bots(tournament, tmp_path):
    with local_workers(1, 150 * MB) as tournament.workers, pytest.raises(Failure) as stopped:
        tournament(*field(tmp_path, 2, 100), games=2, sandbox="off")
    assert re.search(r"150MB.*bot0 \(1\d\d.*bot1 \(1\d\d.*--total-memory", str(stopped.value))
