"""What this machine does to a run is no bot's fault, and never looks like success."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import grpc
import pytest

from arena.errors import Failure
from arena.launch import probe
from arena.launch.launcher import launching
from arena.launch.scratch import scratch_folder
from arena.tournament import run
from tests.conftest import Tournaments
from tests.hardship import games_stored, wait_until
from tests.support import ROOT, write_bot


@pytest.fixture
def tmpdir_variable(monkeypatch):
    """Sets TMPDIR to a new folder whose path is short enough to be used."""
    with tempfile.TemporaryDirectory() as above:

        def use(name="t"):
            (folder := Path(above, name)).mkdir()
            monkeypatch.setenv("TMPDIR", str(folder))
            monkeypatch.setattr(tempfile, "tempdir", None)
            return folder

        yield use


def faults(tournament):
    return tournament.games(faults=True)


@pytest.mark.parametrize("deleted", ["everything", "the socket", "a data file"])
def test_a_cleaned_temporary_folder_stops_the_run_and_costs_no_bot_anything(
    db, tournament, tmp_path, deleted
):
    write_bot(tmp_path / "reader" / "bot.py", top="open('book')")
    (tmp_path / "reader" / "book").touch()
    with scratch_folder() as scratch, launching(scratch) as launcher:
        number = Tournaments(db, launcher).create(tmp_path / "reader", "random", games=4, tokens=1)
        if deleted == "everything":
            shutil.rmtree(scratch)
        for path in list(scratch.rglob("*")):
            if path.is_socket() if deleted == "the socket" else path.name == "book":
                path.unlink()
        with pytest.raises(Failure, match="deleted from the arena's temporary folder"):
            run.play(db, number, launcher)
    run.play(db, number, tournament.workers)
    assert (len(tournament.games()), faults(tournament)) == (4, [])


@pytest.mark.parametrize("name", ["a#b", "a?b", "%41", "a:b,c", "two wörds"])
def test_any_name_of_temporary_folder_works(db, tmpdir_variable, name):
    tmpdir_variable(name)
    with launching() as launcher:
        result = Tournaments(db, launcher)("random", "greedy", games=2, tokens=1)
    assert (result["games"], result["withdrawn"]) == (2, [])


def test_a_hang_up_says_how_to_resume_and_what_a_kill_leaves_is_removed(arena, tmpdir_variable):
    temporary = tmpdir_variable()
    (temporary / "arena-of-the-user").mkdir()
    running = arena.start("tournament", "run", "random", "greedy", "--games", 200_000)
    wait_until(lambda: games_stored(arena))
    in_use = set(temporary.iterdir())
    with scratch_folder():
        assert in_use < set(temporary.iterdir())
    running.send_signal(signal.SIGHUP)
    assert running.communicate()[1].endswith("To continue: arena tournament resume 1\n")
    assert running.returncode == 130

    killed = "with scratch_folder(): os.kill(os.getpid(), 9)"
    code = f"import os\nfrom arena.launch.scratch import scratch_folder\n{killed}"
    subprocess.run([sys.executable, "-c", code])
    assert len(list(temporary.iterdir())) == 2
    with scratch_folder() as own:
        assert set(temporary.iterdir()) == {own, temporary / "arena-of-the-user"}


def test_all_that_a_bot_prints_last_reaches_its_log(tournament, tmp_path):
    more = "def game_over(self, result):\n    time.sleep(0.01)\n    print('over')"
    bot = write_bot(tmp_path / "talker.py", more=more)
    bot.write_text(bot.read_text() + "print('after run')")
    tournament(bot, "random", games=10, tokens=1)
    lines = tournament.log("talker").splitlines()
    assert (lines.count("over"), set(lines)) == (10, {"over", "after run"})


def test_the_arena_and_its_bots_need_no_pth_file(tmp_path):
    """Python skips those that macOS has flagged as hidden. This environment has none at all."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    for entry in Path(grpc.__file__).parents[1].iterdir():
        if entry.suffix != ".pth":
            (packages / entry.name).symlink_to(entry)
    words = [tmp_path / "env/bin/python", "-m", "arena", "play", "random", "--sandbox", "off"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_no_grpc_thread_starts_in_a_forked_child():
    """On macOS every launch forks."""
    code = """if True:
        import arena, os
        from arena.launch.launcher import launching
        with launching():
            os.fork() or os._exit(len(os.listdir("/proc/self/task")))
            print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    variables = {name: value for name, value in os.environ.items() if "GRPC" not in name}
    done = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True)
    assert done.stdout == b"1\n", done.stderr


def test_a_bot_knows_its_user_where_only_username_tells(db, tmp_path, monkeypatch):
    monkeypatch.setenv("USERNAME", "ada")
    bot = write_bot(tmp_path / "named.py", top="assert os.environ['USERNAME'] == 'ada'")
    with launching() as launcher:
        result = Tournaments(db, launcher)(bot, "random", games=2, tokens=1, sandbox="off")
    assert result["withdrawn"] == []


def test_the_cure_for_apparmor_is_a_profile_for_bubblewrap_alone(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(probe, "_setting", lambda name: b"1")
    cure = probe._cure()  # noqa: SLF001
    assert "bwrap flags=(unconfined) { userns, }" in cure and "sysctl" not in cure
