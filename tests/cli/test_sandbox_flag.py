"""--sandbox, on a machine that has one and on a machine that has none."""

import pytest

from arena.model import Settings
from tests.launch.boxes import need_sandbox
from tests.support import configured


@pytest.fixture
def bare(tmp_path):
    """The environment of a machine without bubblewrap."""
    return {"PATH": str(tmp_path)}


def test_auto_uses_the_sandbox_where_it_works(caplog):
    need_sandbox()
    chosen = [configured(sandbox=word).limits.sandbox for word in ("auto", "on", "off")]
    assert (chosen, caplog.messages) == ([True, True, False], [])


def test_auto_warns_once_with_the_cure_where_it_does_not(bare, monkeypatch, caplog):
    monkeypatch.setenv("PATH", bare["PATH"])
    assert Settings.read({}).limits.sandbox is None and not caplog.messages
    assert configured().limits.sandbox is False
    (warning,) = caplog.messages
    assert "without a sandbox" in warning and "apt install bubblewrap" in warning


def test_on_refuses_to_run_without_it(arena, bare):
    done = arena("tournament", "run", "--sandbox", "on", env=bare, code=2)
    assert "apt install bubblewrap" in done.stderr
    assert not (arena.folder / "arena.db").exists()


def test_a_sandboxed_tournament_is_not_resumed_without_one(arena, tournament, bare):
    need_sandbox()
    tournament.create("random", "cautious", games=2)
    done = arena("tournament", "resume", 1, "--workers", 1, env=bare, code=1)
    assert "must run in the sandbox" in done.stderr and "apt install bubblewrap" in done.stderr
    assert tournament.games() == []
