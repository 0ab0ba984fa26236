"""The sandbox takes another path for root. When root runs the tests, the usual one is tried too."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.launch.boxes import CONFINED, need_sandbox
from tests.support import ARENA, ROOT, write_bot

NOBODY = 65534
FORKED_AND_POWERLESS = """
    assert "grpc" in sys.modules
    status = open("/proc/self/status").read()
    assert {line.split()[1] for line in status.splitlines() if line[:3] == "Cap"} == {"0" * 16}
    assert "NoNewPrivs:\\t1" in status and "Seccomp:\\t2" in status
    assert os.statvfs("/proc/self/exe").f_flag & os.ST_RDONLY
    open("bot.log", "x")
"""


def as_an_ordinary_user(folder):
    """A prefix for a command. It is shown this Python and this checkout, wherever they lie."""
    if os.geteuid():
        return []
    os.chown(folder, NOBODY, NOBODY)
    needed = [Path(path).resolve() for path in (sys.base_prefix, sys.prefix, ROOT, folder)]
    above = sorted({parent for path in needed for parent in path.parents})
    words = ["bwrap", "--dev-bind", "/", "/", "--cap-add", "ALL", "--die-with-parent"]
    for parent in above:
        words += ["--dir" if parent.stat().st_mode & 1 else "--tmpfs", parent]
    for path in needed:
        words += ["--bind", path, path]
    ids = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--inh-caps=-all"]
    return [*words, "setpriv", *ids]


def test_an_ordinary_users_bots_are_confined_and_capped(arena):
    need_sandbox()
    database = arena.folder / "arena.db"
    play = f"assert not os.path.exists({str(database)!r})\nreturn view.legal_moves[0]"
    bots = [
        write_bot(arena.folder / "nosy.py", play, FORKED_AND_POWERLESS),
        CONFINED / "processes.py",
    ]
    flags = ["--sandbox", "on", "--games", "2", "--workers", "1", "--format", "json"]
    done = subprocess.run(
        [*as_an_ordinary_user(arena.folder), *ARENA, "tournament", "run", *bots, *flags],
        cwd=arena.folder,
        env={**arena.environment, "HOME": str(arena.folder), "TMPDIR": "/tmp"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    faults = {row["bot"]: row["faults"] for row in json.loads(done.stdout)["standings"]}
    assert (sum(faults["nosy"].values()), faults["processes"]["resource"]) == (0, 2)
    assert database.stat().st_uid != 0
