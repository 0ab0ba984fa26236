"""--sandbox, on a machine that has one and on a machine that has none."""

import gzip

import pytest

from arena.errors import BadInput
from arena.intake.find import find_bot, find_field
from arena.launch.launcher import launching
from arena.launch.trust import is_strangers
from arena.model import Limits, Snapshot
from arena.store.opening import BotsInStore
from arena.tournament import run
from tests.launch.boxes import need_sandbox
from tests.made_up import MadeUpWorkers
from tests.made_up import bot as made_up_bot
from tests.server.support import issue, put_in_play
from tests.support import ROOT, configured, write_bot


@pytest.fixture
def bare(tmp_path):
    """The environment of a machine without bubblewrap."""
    return {"PATH": str(tmp_path)}


def test_auto_uses_the_sandbox_where_it_works(caplog):
    need_sandbox()
    chosen = [configured(sandbox=word).limits.sandbox for word in ("auto", "on", "off")]
    assert (chosen, caplog.messages) == ([True, True, False], [])


def test_on_refuses_to_run_without_it(arena, bare):
    done = arena("tournament", "run", "--sandbox", "on", env=bare, code=2)
    assert "apt install bubblewrap" in done.stderr
    assert not (arena.folder / "arena.db").exists()


@pytest.fixture
def escaped(tmp_path):
    """The file that each bot in `bots` and `download` writes, if it can, as it is loaded."""
    top = f"open({str(tmp_path / 'escaped')!r}, 'w')"
    for path in ("bots/eve.py", "bots/mal.py", "download/eve_101_50001_bot.py", "one/eve.py"):
        write_bot(tmp_path / path, top=top)
    (tmp_path / "bots/built").mkdir()
    (tmp_path / "bots/built/bot.toml").write_text(
        f'command = ["/bin/true"]\nbuild = ["/bin/sh", "-c", ": > {tmp_path / "escaped"}"]'
    )
    return tmp_path / "escaped"


class Pretending(MadeUpWorkers):
    def admit(self, snapshot, limits):
        self._skills[snapshot.digest] = 0
        return super().admit(made_up_bot("any"), limits)


def store(db, *words, finish=True):
    """A tournament with the sandbox off, in which no bot has really run."""
    field, workers = find_field(list(map(str, words)), {}), Pretending()
    number = run.create(db, field, configured(games=2, sandbox="off"), workers)
    if finish:
        run.play(db, number, workers, sandbox=False)


def is_refused(arena, bare, words):
    said = arena(*words.split(), env=bare, code=2).stderr
    return "apt install bubblewrap" in said and "--sandbox off" in said


@pytest.mark.parametrize(
    "words",
    [
        "tournament run bots",
        "tournament run one random",
        "tournament run download random --anonymous",
        "grade bots --against random=0.5",
        "grade bots/eve.py --against random=0.5",
        "bot similar bots",
        "bot check download",
        "play one",
    ],
)
def test_with_no_sandbox_strangers_are_refused_before_anything_runs(arena, bare, escaped, words):
    assert is_refused(arena, bare, words)
    assert not escaped.exists() and not (arena.folder / "arena.db").exists()


def test_a_stored_stranger_stays_one_and_off_is_never_inherited(arena, db, bare, escaped):
    strangers = arena.folder / "bots"
    store(db, strangers)
    store(db, strangers / "eve.py", "random", finish=False)
    issue(db, "ada")
    put_in_play(db, "ada", Snapshot("upload", find_bot(f"{strangers}/mal.py", {}).files))
    for words in (
        "tournament run eve random",
        "tournament run eve,care=1 random",
        "tournament run upload upload",
        "tournament run --submitted random",
        "tournament extend 1",
        "tournament extend 1 greedy",
        "tournament resume 2",
        "grade random --against eve=0.5",
        "compare eve random",
        "compare greedy random --field mal",
        "play random eve",
        "bot check built",
        "bot review eve",
    ):
        assert is_refused(arena, bare, words), words
    assert not escaped.exists()
    arena("tournament", "resume", 2, "--sandbox", "off", "--workers", 1, env=bare)
    assert escaped.exists()


def test_after_off_a_late_entry_is_sandboxed_where_that_works(arena, db, escaped):
    need_sandbox()
    store(db, "random", "greedy")
    said = arena("tournament", "extend", 1, "bots/eve.py", "--workers", 1, code=1)
    assert "FileNotFoundError" in said.stdout + said.stderr and not escaped.exists()


def test_a_command_that_forgets_to_ask_still_cannot_run_a_stranger(bare, escaped, monkeypatch):
    monkeypatch.setenv("PATH", bare["PATH"])
    with launching() as launcher:
        for bot in find_field([str(escaped.with_name("bots"))], {}).bots.values():
            with pytest.raises(BadInput, match="--sandbox off"):
                launcher.admit(bot, Limits()).result()
    assert not escaped.exists()


def test_a_named_file_and_the_built_ins_run_anywhere_also_once_stored(arena, bare):
    write_bot(arena.folder / "mine.py")
    quick = ("--games", 2, "--workers", 1)
    done = arena("tournament", "run", "mine.py", "random", "--tokens", 1, *quick, env=bare)
    assert "mine will run without a sandbox" in done.stderr
    assert arena.json("tournament", "extend", 1, *quick, env=bare)["games"] == 2


def test_of_what_an_earlier_release_stored_only_the_built_ins_are_trusted(arena):
    packed = (ROOT / "tests/released/2/arena.db.gz").read_bytes()
    (arena.folder / "arena.db").write_bytes(gzip.decompress(packed))
    stored = BotsInStore(str(arena.folder / "arena.db"))
    trusted = [name for name, load in stored.items() if not is_strangers(load())]
    assert trusted == ["cautious", "greedy", "random"]
    assert is_strangers(Snapshot("greedy", {"greedy_bot.py": b"import os"}))
