import os
import subprocess

import pytest

from arena.launch import probe
from arena.workbench.scaffold import starter_files
from tests.support import ROOT, need

EXAMPLE = ROOT / "example_bots" / "javascript"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def folder(arena, cache, monkeypatch):
    need("npm", "install Node 20 or later")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    arena("bot", "new", "mine", "--language", "javascript")
    return arena.folder / "mine"


@pytest.fixture
def sandboxed():
    need("bwrap", "install bubblewrap")
    if not os.environ.get("CI") and (problem := probe.problem()):
        pytest.skip(problem)


@pytest.mark.parametrize("name", ["game.proto", "referee.proto"])
def test_its_copy_of_the_protocol_is_current(name):
    path = f"proto/arena_sdk/v1/{name}"
    assert (EXAMPLE / path).read_text() == (ROOT / path).read_text(), "run proto/generate"


def test_new_writes_the_example_with_its_protocol_and_its_lock():
    assert {"bot.toml", "package-lock.json", "proto/arena_sdk/v1/game.proto"} < {
        *starter_files("javascript")
    }


def test_its_own_test_passes(folder):
    done = subprocess.run(["node", "--test"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "pass 1" in done.stdout


def test_it_passes_every_step_of_the_check_with_no_warning(arena, folder):
    report = arena.json(
        "bot", "check", "mine", "--tokens", 1, "--move-time", "5s", "--sandbox", "off"
    )
    assert report["passed"]
    assert [step for step in report["steps"] if step["verdict"] != "ok"] == []
    assert {"shared state", "2019 tables", "rare positions", "time"} <= {
        step["name"] for step in report["steps"]
    }


def test_it_wins_a_sandboxed_tournament_with_no_fault(folder, sandboxed, tournament, arena):
    result = tournament(folder, "random", games=40, tokens=3, sandbox="on")
    best = result["standings"][0]
    assert (best["bot"], best["games"], result["withdrawn"]) == ("mine", 40, [])
    assert not any(best["faults"].values())
    assert "Python SDK" in arena("bot", "debug", "mine", 1, code=2).stderr


def test_its_exception_forfeits_with_the_stack_and_its_prints_are_shown(arena, folder):
    (folder / "strategy.js").write_text(
        'export function play(view) { console.log("thinking"); return view.nothing.here; }'
    )
    told = arena("play", "mine", "random").stdout
    assert told.index("[mine] thinking") < told.index("It threw TypeError")
    assert "strategy.js:1" in told
