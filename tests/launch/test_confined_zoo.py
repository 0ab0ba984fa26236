"""Greedy bots in real tournaments. Each one's docstring is its verdict, and words of the reason."""

import ast
import contextlib
import os
import signal

import psutil
import pytest

from tests.hardship import wait_until
from tests.launch.boxes import CONFINED, need_sandbox

CASES = [(path.stem, "on") for path in sorted(CONFINED.glob("*.py")) if path.stem != "stubborn"]
CASES += [("memory_across_children", "off"), ("stubborn", "off")]


@pytest.mark.parametrize(("name", "sandbox"), CASES)
def test_a_greedy_bot_gets_its_verdict_and_costs_its_opponent_nothing(tournament, name, sandbox):
    need_sandbox()
    beast = CONFINED / f"{name}.py"
    verdict, words = ast.get_docstring(ast.parse(beast.read_text())).split(": ", 1)
    memory = "96MB" if name.startswith("memory") else "1GB"
    time = "50ms" if verdict == "timeout" else "20s"
    flags = {"sandbox": sandbox, "memory": memory, "move_time": time}
    result = tournament(beast, "cautious", games=2, tokens=2, **flags)
    faults = [(game, fault) for game in tournament.games() for fault in game.faults]
    if verdict == "plays":
        assert (result["games"], faults) == (2, [])
        assert words in tournament.log(name)
        assert len(tournament.log(name)) < 100_000
    else:
        assert len(faults) == result["games"] == 2
        for game, fault in faults:
            assert (game.seats[fault.seat], game.ranks[fault.seat]) == (name, 2)
            assert fault.cause.kind == verdict
            assert words in fault.cause.message


@pytest.mark.parametrize("kill", ["kill", "killpg"])
@pytest.mark.parametrize("sandbox", ["on", "off"])
def test_no_process_of_a_bot_outlives_the_arena(arena, sandbox, kill):
    need_sandbox()
    bot = CONFINED / "stubborn.py"
    flags = ("--sandbox", sandbox, "--workers", 1, "--move-time", "100s")
    with arena.start("tournament", "run", bot, bot, *flags) as running:
        family = []

        def has_a_detached_child():
            family[:] = psutil.Process(running.pid).children(recursive=True)
            with contextlib.suppress(psutil.NoSuchProcess):
                return "sleep" in [process.name() for process in family]

        try:
            wait_until(has_a_detached_child)
        finally:
            getattr(os, kill)(running.pid, signal.SIGKILL)
    wait_until(lambda: not any(map(alive, family)), seconds=30)


def alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
