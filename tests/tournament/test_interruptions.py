"""Stopping, killing and resuming the real command. benchmarks/hardship.py goes further."""

import os
import signal

import pytest

from tests.hardship import games_stored, outcome, stall, wait_until
from tests.support import write_bot

HERE = ("--workers", 1, "--sandbox", "off")
FLAGS = ("--games", 300, "--tokens", 1, "--seed", "s", "--move-time", "600s", *HERE)
# It waits once more games are stored than the file `limit` says, so no run can end too soon.
STOPS_AT_A_LIMIT = """
import contextlib, pathlib, sqlite3
limit = pathlib.Path("{0}/limit")
while limit.exists():
    with contextlib.closing(sqlite3.connect("file:{0}/arena.db?mode=ro", uri=True)) as db:
        if db.execute("SELECT count(*) FROM game").fetchone()[0] <= int(limit.read_text()):
            break
    time.sleep(0.1)
time.sleep(0.002)
return self.rng.choice(view.legal_moves)
"""


def test_a_tournament_stopped_in_any_way_resumes_to_the_standings_of_an_unbroken_run(arena):
    bot = write_bot(arena.folder / "steady.py", STOPS_AT_A_LIMIT.format(arena.folder))
    arena("tournament", "run", bot, "greedy", *FLAGS, "--db", "unbroken.db")

    (limit := arena.folder / "limit").write_text("0")
    running = arena.start("tournament", "run", bot, "greedy", *FLAGS)
    wait_until(lambda: games_stored(arena))
    os.killpg(running.pid, signal.SIGINT)
    _, said = running.communicate()
    assert running.returncode == 130
    assert said.splitlines()[-1] == "Stopped. To continue: arena tournament resume 1"
    shown = arena.json("tournament", "show", 1)
    assert (shown["status"], shown["seed"]) == ("interrupted", None)
    assert "has not finished" in arena("tournament", "export", 1, code=2).stderr

    bot.write_text("this file has changed since")
    limit.write_text(str(shown["games"]))
    running = arena.start("tournament", "resume", 1, *HERE)
    wait_until(lambda: games_stored(arena) > shown["games"])
    os.kill(running.pid, signal.SIGSTOP)
    assert "is running already" in arena("tournament", "resume", 1, code=1).stderr
    running.kill()
    running.communicate()

    limit.unlink()
    arena("tournament", "resume", 1, *HERE)
    assert outcome(arena) == outcome(arena, "--db", "unbroken.db")


HOLDS_ITS_FIRST_MOVE = """
if not os.path.exists("{0}/thinking"):
    began = time.monotonic()
    open("{0}/thinking", "w").close()
    while not os.path.exists("{0}/go"):
        time.sleep(0.005)
    print(time.monotonic() - began)
return view.legal_moves[0]
"""


@pytest.mark.parametrize("bots_too", [False, True])
def test_stopping_the_arena_in_mid_move_for_twice_the_limit_times_nobody_out(arena, bots_too):
    bot = write_bot(arena.folder / "steady.py", HOLDS_ITS_FIRST_MOVE.format(arena.folder))
    flags = ("--games", 2, "--move-time", "600ms", "--workers", 1, "--sandbox", "off", "--seed", 1)
    running = arena.start("tournament", "run", bot, "greedy", *flags)
    wait_until((arena.folder / "thinking").exists)
    stall(running.pid, 1.2, bots_too, (arena.folder / "go").touch)
    running.communicate()
    assert float(arena("bot", "logs", "steady").stdout) > 1.2, "the stall must fall within a move"
    assert (running.returncode, arena.json("games", "--faults")) == (0, [])
