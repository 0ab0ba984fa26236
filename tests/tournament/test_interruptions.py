"""Stopping, killing and resuming the real command. tests/benchmarks/hardship.py goes further."""

import os
import signal

import pytest

from tests.hardship import games_stored, outcome, stall, wait_until
from tests.support import write_bot

FLAGS = ("--games", 300, "--tokens", 1, "--seed", "s", "--workers", 1)


def test_a_tournament_stopped_in_any_way_resumes_to_the_standings_of_an_unbroken_run(arena):
    play = "time.sleep(0.002)\nreturn self.rng.choice(view.legal_moves)"
    bot = write_bot(arena.folder / "steady.py", play)
    arena("tournament", "run", bot, "greedy", *FLAGS, "--db", "unbroken.db")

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
    running = arena.start("tournament", "resume", 1, "--workers", 1)
    wait_until(lambda: games_stored(arena) > shown["games"])
    os.kill(running.pid, signal.SIGSTOP)
    assert "is running already" in arena("tournament", "resume", 1, code=1).stderr
    running.kill()
    running.communicate()

    arena("tournament", "resume", 1, "--workers", 1)
    assert outcome(arena) == outcome(arena, "--db", "unbroken.db")


@pytest.mark.parametrize("bots_too", [False, True])
def test_stopping_the_arena_for_three_times_the_limit_times_nobody_out(arena, bots_too):
    play = "time.sleep(0.02)\nreturn view.legal_moves[0]"
    bot = write_bot(arena.folder / "steady.py", play)
    flags = ("--games", 100, "--tokens", 1, "--move-time", "200ms", "--workers", 1)
    running = arena.start("tournament", "run", bot, "greedy", *flags)
    wait_until(lambda: games_stored(arena))
    for _ in range(2):
        stall(running.pid, 0.6, bots_too)
    running.communicate()
    assert (running.returncode, arena.json("games", "--faults")) == (0, [])
