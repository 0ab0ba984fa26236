"""`arena connect`, as a real process with real bots, against a server in this one."""

import contextlib
import signal
import subprocess

import psutil
import pytest

from arena.model import FaultKind
from arena.server.app import serving
from arena.server.listening import Listening
from arena.workbench.scaffold import starter_files
from tests.intake.parcels import write
from tests.server.support import (
    Puppet,
    certificate,
    ending,
    hosted,
    issue,
    keep_built_ins,
    quick_hosting,
    until,
)
from tests.support import ARENA, need, write_bot


class Author:
    """Somebody at a terminal, who has run the command."""

    def __init__(self, stack, arena, db, owner, *words, env=()):
        self.token, self._log = issue(db, owner), arena.folder / f"{owner}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*ARENA, "connect", *words, "--start-time", "60s"],
                cwd=arena.folder,
                env=arena.environment | {"ARENA_TOKEN": self.token, **dict(env)},
                stderr=log,
            )
        stack.enter_context(ending(self.process))

    @property
    def said(self):
        return self._log.read_text()

    def has_joined(self, times=1):
        assert self.process.poll() is None, self.said
        return self.said.count("is on the ladder") >= times


@pytest.fixture
def stack(db):
    keep_built_ins(db)
    with contextlib.ExitStack() as opened:
        yield opened


def test_each_starter_plays_over_tls_and_comes_back_after_a_restart(
    arena, db, workers, tournament, stack
):
    need("npm", "install Node 20 or later")
    need("cc", "install a C compiler")
    tls, languages = certificate(arena.folder), ["c", "javascript", "python"]
    with hosted(db, workers, tls=tls) as server:
        env = {"ARENA_SERVER": server.address, "ARENA_CA": str(tls.certificate)}
        env["XDG_CACHE_HOME"] = str(arena.folder / "cache")
        authors = []
        for language in languages:
            write(arena.folder / language, starter_files(language))
            authors.append(Author(stack, arena, db, f"{language} fan", language, env=env))
        until(lambda: all(each.has_joined() for each in authors), "the bots")
        server.ladder.catch_up()
        before = {row["bot"]: row for row in tournament.ladder()["standings"]}
        assert sorted(before) == languages

    port = int(server.address.rpartition(":")[2])
    where = Listening(port=0, grpc_port=port, tls_cert=tls.certificate, tls_key=tls.key)
    longer = quick_hosting(ladder_games=16)
    with serving(db, longer, where, lambda: contextlib.nullcontext(workers)) as server:
        until(lambda: all(each.has_joined(2) for each in authors), "the bots' return")
        server.ladder.catch_up()
        after = {row["bot"]: row for row in tournament.ladder()["standings"]}
        for name, row in before.items():
            assert after[name]["games"] > row["games"] and after[name]["version"] == row["version"]
        assert not any(game.faults for game in tournament.games())

        bots = [bot for each in authors for bot in psutil.Process(each.process.pid).children(True)]
        arena("token", "revoke", "c fan")
        for each in authors[1:]:
            each.process.send_signal(signal.SIGINT)
        assert [each.process.wait() for each in authors] == [1, 130, 130]
        assert "revoked" in authors[0].said and not any("Traceback" in a.said for a in authors)
        until(lambda: not any(map(psutil.Process.is_running, bots)), "the end of the bots")


def test_a_bot_never_holds_the_token_and_is_started_again_after_a_crash(
    arena, db, workers, tournament, stack
):
    crashed = str(arena.folder / "crashed")
    play = f"""
    if not os.path.exists({crashed!r}):
        open({crashed!r}, "w").close()
        os._exit(7)
    return 1 / 0
    """
    write_bot(arena.folder / "far.py", play, top="print(os.environ, sys.argv)")
    server = stack.enter_context(hosted(db, workers))
    token, rivals = issue(db, "wei"), []

    def play_on():
        """A table that breaks up may end the rival's stream too, and a real bot would return."""
        if not rivals or rivals[-1].code:
            rivals.append(stack.enter_context(contextlib.closing(Puppet(server.address, token))))
        server.ladder.catch_up()

    words = ["far.py", "--server", server.address, "--name", "near", "--sandbox", "off"]
    ada = Author(stack, arena, db, "ada", *words)
    until(ada.has_joined, "the bot")
    until(lambda: play_on() or "ZeroDivisionError" in ada.said, "a second life")
    assert "ARENA_ADDRESS" in ada.said and ada.token not in ada.said
    assert "near exited with status 7" in ada.said and ada.has_joined(2)
    causes = [fault.cause for game in tournament.games() for fault in game.faults]
    assert any("status 7" in cause.message for cause in causes)
    assert any(cause.kind is FaultKind.ERROR and "1 / 0" in cause.detail for cause in causes)


def test_a_bot_that_cannot_start_never_reaches_the_server(arena, db, workers, stack):
    write_bot(arena.folder / "broken.py", top="1 / 0")
    server = stack.enter_context(hosted(db, workers))
    env = {"ARENA_SERVER": server.address, "ARENA_TOKEN": issue(db, "ada")}
    said = arena("connect", "broken.py", env=env, code=1, fresh=True).stderr
    assert "ZeroDivisionError" in said and "arena bot check broken.py" in said
    assert arena.json("token", "list")[0]["bots"] == []


@pytest.mark.parametrize(
    ("words", "token", "cure"),
    [
        (["--server", "127.0.0.1:1"], "", "Set ARENA_TOKEN"),
        (["--server", "127.0.0.1"], "t", "HOST:PORT"),
        (["--server", "127.0.0.1:1", "--version", " "], "t", "--version is empty"),
    ],
)
def test_bad_input_is_refused_before_the_bot_is_looked_for(arena, words, token, cure):
    assert cure in arena("connect", "absent.py", *words, env={"ARENA_TOKEN": token}, code=2).stderr
