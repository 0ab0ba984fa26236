"""A real `arena serve`, set up in the other ways that the manual describes.

test_end_to_end.py has it on SQLite, with its own TLS and its own workers.
"""

import contextlib

from arena.intake.find import find_bot
from arena.store.database import open_database
from tests import nginx
from tests.cluster import running_cluster
from tests.postgres import postgres  # noqa: F401
from tests.server.entering import Visitor
from tests.server.support import (
    certificate,
    fetch,
    issue,
    keep_built_ins,
    put_in_play,
    remote_bot,
    served,
    until,
)
from tests.support import write_bot

FLAGS = ["--tokens", 1, "--games", 4, "--ladder-games", 4, "--workers", 1]
FLAGS += ["--move-time", "20s", "--start-time", "60s"]


def rated(server, name):
    def row():
        return next((r for r in server.get("api/ratings")["standings"] if r["bot"] == name), None)

    found = until(row, f"a rating for {name}")
    return found["games"] > 0 and not any(found["faults"].values())


def test_on_postgresql_behind_nginx_an_upload_and_a_remote_bot_are_rated(arena, postgres):  # noqa: F811
    place, tls = postgres.new_database(), certificate(arena.folder)
    with contextlib.closing(open_database(place, writing=True)) as db:
        tokens = {name: issue(db, name) for name in ("ada", "zoe")}
        keep_built_ins(db, "random")
    # Larger than nginx allows a request to be, unless it is told otherwise.
    near = write_bot(arena.folder / "near.py", top="#" * (2 << 20))
    with (
        served(arena, "--db", place, *FLAGS) as server,
        nginx.in_front_of(server, tls, arena.folder) as address,
    ):
        way = {"ARENA_SERVER": address, "ARENA_CA": str(tls.certificate)}
        with Visitor(f"https://{address}", tls.certificate) as browser:
            assert browser.curl(tokens["ada"], near.name, near.read_bytes()).json()["accepted"]
            assert "limit of 20MB" in browser.curl(tokens["zoe"], content=bytes(21 << 20)).text
            assert "near" in browser.sign_in(tokens["ada"]).get("/mine").text
            assert [cookie.secure for cookie in browser.cookies.jar] == [True]
        # As large, and through gRPC, but it stops at once.
        (arena.folder / "broken.py").write_text("exit()" + "#" * (2 << 20))
        sent = arena("submit", "broken.py", env=way | {"ARENA_TOKEN": tokens["zoe"]}, code=1)
        assert "failed the check" in sent.stderr
        with remote_bot(write_bot(arena.folder / "far.py"), way | {"ARENA_TOKEN": tokens["zoe"]}):
            assert rated(server, "near") and rated(server, "far")
        assert b"near" in fetch(f"https://{address}/", tls.certificate)
        export = fetch(f"https://{address}/api/tournaments/1/export", tls.certificate)
    (arena.folder / "export.jsonl").write_bytes(export)
    arena("tournament", "verify", "export.jsonl")
    assert "ERROR" not in server.log.read_text()
    assert not (arena.folder / "arena.db").exists()


def test_with_a_cluster_the_ladder_is_played_on_its_workers(arena, db):
    issue(db, "ada")
    keep_built_ins(db, "random")
    bot = write_bot(arena.folder / "mine.py", top="print(__file__)")
    put_in_play(db, "ada", find_bot(str(bot), {}))
    with running_cluster() as cluster:
        worker = cluster.add_worker()
        with served(arena, "--cluster", cluster.address, "--sandbox", "off", *FLAGS) as server:
            assert rated(server, "mine")
        assert server.process.returncode == 0
        until(lambda: not worker.bot_processes(), "the end of the bots on the worker")
    assert str(worker.folder) in arena("bot", "logs", "mine").stdout
    assert "ERROR" not in server.log.read_text()
