"""A competition from its first token to its final, with real processes, over TLS."""

import contextlib
import signal

import psutil

from arena.model import FaultKind
from arena.store import competition
from tests.intake.parcels import BOT
from tests.server.entering import Visitor
from tests.server.support import certificate, keep_built_ins, remote_bot, served, until
from tests.support import write_bot

STALLS_IF_TOLD = """
if os.path.exists("{0}/stall"):
    open("{0}/stalled", "w").close()
    while os.path.exists("{0}/stall"):
        time.sleep(0.05)
return view.legal_moves[0]
"""


def test_a_competition_loses_nothing_from_its_first_token_to_its_final(arena, db, tournament):
    folder, tls = arena.folder, certificate(arena.folder)
    (folder / "class.csv").write_text("Autumn term;\n\nName;Year\nada;1\nwei;2\n")
    listed = arena("token", "create", "--from", "class.csv").stdout.split()[1:]
    tokens = dict(line.split(",") for line in listed)
    tokens["zoe"] = arena("token", "create", "zoe").stdout.strip()
    keep_built_ins(db, "random")
    flags = ["--tls-cert", tls.certificate, "--tls-key", tls.key, "--workers", 1, "--tokens", 1]
    flags += ["--games", 10, "--ladder-games", 10, "--move-time", "200s", "--start-time", "60s"]

    def environment(owner):
        trust = {"ARENA_SERVER": server.address, "ARENA_CA": str(tls.certificate)}
        return {"ARENA_TOKEN": tokens[owner], **trust}

    def submit(owner, path, code=0):
        return arena.json("submit", path, env=environment(owner), code=code)

    def ladder():
        standings = server.get("api/ratings", tls.certificate)["standings"]
        return {row["bot"]: row for row in standings}

    @contextlib.contextmanager
    def stalled():
        """The remote bot stops in the middle of a move."""
        (folder / "stalled").unlink(missing_ok=True)
        (folder / "stall").touch()
        with remote_bot(far, environment("zoe")) as process:
            until((folder / "stalled").exists, "the remote bot's turn")
            yield process

    far = write_bot(folder / "far.py", STALLS_IF_TOLD.format(folder))
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(served(arena, *flags))
        first = submit("ada", write_bot(folder / "adas.py"))
        broken = submit("ada", write_bot(folder / "adas.py", top="1 / 0"), code=1)
        assert (first["accepted"], broken["accepted"]) == (True, False)
        assert "ZeroDivisionError" in broken["steps"][-1]["detail"]
        assert until(lambda: ladder().get("adas"), "a rating")["version"] == first["version"]

        with stalled() as process:
            process.kill()
        killed = until(lambda: ladder().get("far"), "the forfeits")
        assert killed["remote"]
        assert killed["faults"]["disconnect"] > 0

        # It returns, and holds a round open while the server is killed.
        process = stack.enter_context(stalled())
        second = submit("ada", write_bot(folder / "adas.py", "return view.legal_moves[-1]"))
        with Visitor(server.site, tls.certificate) as curl:
            weis = curl.curl(tokens["wei"], "weis.py", BOT).json()
        before, children = tournament.games(), psutil.Process(server.process.pid).children(True)
        server.process.kill()
        until(lambda: not any(map(alive, children)), "the end of the server's processes")
        with db.read() as session:
            (interrupted,) = competition.unfinished_on_ladder(session)

        (folder / "stall").unlink()
        port = server.address.rpartition(":")[2]
        server = stack.enter_context(served(arena, *flags, "--grpc-port", port))
        until(lambda: "weis" in ladder(), "the new bot's rating")
        until(lambda: ladder()["adas"]["version"] == second["version"], "the new version's row")
        until(lambda: ladder()["far"]["games"] > killed["games"], "the remote bot's return")
        assert arena.json("tournament", "show", interrupted)["status"] == "finished"
        after = tournament.games()
        assert set(before) < set(after)
        assert sum(len(game.faults) for game in after) == killed["faults"]["disconnect"]
        assert {fault.cause.kind for game in after for fault in game.faults} == {
            FaultKind.DISCONNECT
        }

        arena("submissions", "close")
        final = arena.json("tournament", "run", "--submitted", "--games", 4, "--workers", 1)
        assert {(row["bot"], row["version"]) for row in final["standings"]} == {
            ("adas", second["version"]),
            ("weis", weis["version"]),
        }
        published = server.get(f"api/tournaments/{final['id']}", tls.certificate)
        assert published["standings"] == final["standings"]

        arena("token", "revoke", "zoe")
        assert "revoked" in process.communicate()[1]
        children = psutil.Process(server.process.pid).children(True)
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait() == 0
        until(lambda: not any(map(alive, children)), "the end of the server's processes")
    log = server.log.read_text()
    assert f"ada submitted adas, version {second['version']}: accepted" in log
    assert not any(word in log for word in ("Traceback", "ERROR", *tokens.values()))


def alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
