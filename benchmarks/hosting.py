"""A real `arena serve` on loopback, in a crowd, in a rush of uploads, or left running.

    python -m benchmarks.hosting crowd [--remote 100] [--uploads 30]
    python -m benchmarks.hosting rush [--uploads 30]
    python -m benchmarks.hosting level [--minutes 20]

Each prints its figures, and exits with 1 if the server fell short.
"""

import argparse
import contextlib
import json
import os
import re
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_STORED

import psutil
from sqlmodel import func, select

from arena.builtins.bots import DEFAULT_FIELD, built_in
from arena.server.messages import SERVICE
from arena.store import competition, schema
from arena.store.database import open_database
from arena_sdk.v1 import competition_pb2 as pb
from tests.intake.parcels import BOT, zipped
from tests.server.entering import Visitor, begun, status_on
from tests.server.support import (
    Puppet,
    channel_to,
    fetch,
    issue,
    keep_built_ins,
    put_in_play,
    served,
    until,
)
from tests.support import Arena

LEVEL = 1.05
"""The most that a figure may grow from the third quarter of the run to the last."""
SECONDS_AN_UPLOAD = 10


def upload(address, token, name, number):
    """Submit a version of a working bot, and return whether it was accepted."""
    (source,) = built_in("cautious").files.values()
    piece = pb.FilePiece(path="bot.py", content=source + f"# {name} {number}\n".encode())
    request = pb.SubmitRequest(name=name, pieces=[piece], last=True).SerializeToString()
    with channel_to(address) as channel:
        submit = channel.stream_unary(f"/{SERVICE}/Submit", None, pb.SubmitResponse.FromString)
        return submit(iter([request]), metadata=[("authorization", f"Bearer {token}")]).accepted


def totals(db):
    """The games, the faults by kind, and the names of the bots that have moved."""
    with db.read() as session:
        games = session.exec(select(func.sum(schema.TournamentRow.games))).one() or 0
        moved = (
            select(schema.EntrantRow.name)
            .join(schema.ActivityRow)
            .where(schema.ActivityRow.moves > 0)
        )
        faults = Counter(session.exec(select(schema.FaultRow.kind)))
        return games, faults, set(session.exec(moved.distinct()))


@contextlib.contextmanager
def polling(url):
    """The seconds that each request took, or `None` where one failed."""
    waits, done = [], threading.Event()

    def poll():
        while not done.wait(1):
            began = time.monotonic()
            try:
                fetch(url)
                waits.append(time.monotonic() - began)
            except OSError:
                waits.append(None)

    thread = threading.Thread(target=poll)
    thread.start()
    try:
        yield waits
    finally:
        done.set()
        thread.join()


def crowd(arena, db, remote, uploads):
    """Every bot here answers at once, so any fault under the default 1 s is a false one."""
    far = {f"far-{number}": issue(db, f"far-{number}") for number in range(remote)}
    near = {f"near-{number}": issue(db, f"near-{number}") for number in range(uploads)}
    with served(arena, "--tokens", 1, "--games", 20) as server, ThreadPoolExecutor(uploads) as pool:
        began = time.monotonic()
        puppets = [Puppet(server.address, token) for token in far.values()]
        until(lambda: totals(db)[0], "the first games")
        with polling(server.site + "api/ratings") as waits:
            before, sent = totals(db)[0], time.monotonic()
            accepted = sum(pool.map(lambda n: upload(server.address, near[n], n, 0), near))
            checking, during = time.monotonic() - sent, totals(db)[0] - before
            until(
                lambda: time.sleep(2) or totals(db)[2] >= {*far, *near}, "every bot to play", 1800
            )
        online = sum(puppet.code is None for puppet in puppets)
        games, faults, _ = totals(db)
    answered = sorted(filter(None, waits))
    print(f"Remote bots that played and are still online: {online} of {remote}")
    print(f"Uploads accepted: {accepted} of {uploads} in {checking:.0f}s, beside {during:,} games")
    print(f"Games: {games:,} in {time.monotonic() - began:.0f}s. Faults: {dict(faults) or 0}")
    print(
        f"/api/ratings answered {len(answered)} of {len(waits)} times: median "
        f"{statistics.median(answered):.2f}s, slowest {answered[-1]:.2f}s"
    )
    return (online, accepted, len(answered)) == (remote, uploads, len(waits)) and not faults


def rush(arena, db, uploads):
    """Uploads over HTTP, all at once and near the limit of size, beside a ladder that never rests.

    Of every five, a script, a zip and a notebook are sound, one is too large, and one is cut off.
    """

    def send(number):
        token, source = tokens[number], BOT + b"# %d\n" % number
        match number % 5:
            case 0:
                return visitor.curl(token, "bot.py", source).json()
            case 1:
                files = {"bot.py": source, "weights": os.urandom(19 << 20)}
                return visitor.curl(token, "bot.zip", zipped(files, ZIP_STORED)).json()
            case 2:
                plot = {"cell_type": "markdown", "source": "A" * (19 << 20)}
                cells = [{"cell_type": "code", "source": source.decode()}, plot]
                return visitor.curl(token, "bot.ipynb", json.dumps({"cells": cells})).json()
            case 3:
                return status_on(begun(server.site, token, None, 21 << 20))
        return begun(server.site, token, 20 << 20, 10 << 20).close()

    def leftovers():
        """Temporary files still open, and checks' folders. The server and its ladder have some."""
        links = (each.resolve().name for each in Path(f"/proc/{server.process.pid}/fd").iterdir())
        return sum(name.endswith("(deleted)") for name in links), len(list(scratch.iterdir()))

    tokens = [issue(db, f"team-{number}") for number in range(uploads)]
    issue(db, "early")
    put_in_play(db, "early", replace(built_in("random"), name="early"))
    keep_built_ins(db, "random")  # its twin, so that the ladder can never tell the two apart
    (scratch := arena.folder / "tmp").mkdir()
    os.environ["TMPDIR"] = str(scratch)
    flags = ["--tokens", 1, "--games", 20, "--workers", 1, "--ladder-games", 10**9]
    with (
        served(arena, *flags) as server,
        Visitor(server.site) as visitor,
        ThreadPoolExecutor(uploads) as pool,
    ):
        before, had, began = until(lambda: totals(db)[0], "games"), leftovers(), time.monotonic()
        answers = list(pool.map(send, range(uploads)))
        seconds, (games, faults, _), left = time.monotonic() - began, totals(db), leftovers()
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())
        with db.read() as session:
            stored = {each.name: each.digest[:8] for each in competition.on_ladder(session)}
            pending = competition.pending(session)
    sound = [each for each in answers if isinstance(each, dict)]
    kept = sum(each["accepted"] and stored.get(each["bot"]) == each["version"] for each in sound)
    print(f"Sound uploads in play: {kept} of {len(sound)}, in {seconds:.0f}s")
    print(f"Too large, and answered 413: {answers.count(413)} of {len(answers[3::5])}")
    print(f"Left pending: {pending}. Other bots stored: {len(stored) - kept - 1}")
    print(f"Temporary files and folders: {had} before, {left} after")
    print(f"Games meanwhile: {games - before:,}. Faults: {dict(faults) or 0}")
    print(f"The server's most memory: {int(peak[1]) >> 10} MB")
    whole = kept == len(sound) == len(stored) - 1 and set(answers[3::5]) == {413}
    return whole and games > before and left == had and not (pending or faults)


def footprint(server):
    """The server's own figures, and those of all its processes together."""
    root = psutil.Process(server.process.pid)
    found = Counter(
        {"server MB": root.memory_info().rss / 2**20, "server threads": root.num_threads()}
    )
    found["server descriptors"] = root.num_fds()
    for process in [root, *root.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            found["all MB"] += process.memory_info().rss / 2**20
            found["all descriptors"] += process.num_fds()
            found["all processes"] += 1
    return found


def level(arena, db, minutes):
    """Versions and remote bots come and go throughout, since that is what would leak.

    The ladder ends all its bots every few minutes, to renew its workers. A quarter's mean depends
    on how many such dips it holds, so it is judged by its 90th percentile.
    """
    tokens = {name: issue(db, name) for name in ("near-0", "near-1", "far-0", "far-1")}
    keep_built_ins(db, *DEFAULT_FIELD)  # the search bot would leave time for few rounds
    flags = ["--tokens", 1, "--games", 20, "--workers", 1, "--max-per-hour", 10_000]
    flags += ["--ladder-games", 100]
    samples, end = [], time.monotonic() + 60 * minutes

    def churn():
        puppets, number = {}, 0
        while time.monotonic() < end:
            near, far, began = f"near-{number % 2}", f"far-{number % 2}", time.monotonic()
            if far in puppets:
                puppets[far].close()
            puppets[far] = Puppet(server.address, tokens[far], version=str(number // 4))
            assert upload(server.address, tokens[near], near, number)
            number += 1
            time.sleep(max(0, began + SECONDS_AN_UPLOAD - time.monotonic()))
        return number

    with served(arena, *flags) as server, ThreadPoolExecutor(1) as pool:
        churning = pool.submit(churn)
        with polling(server.site + "api/ratings") as waits:
            while time.monotonic() < end:
                time.sleep(1)
                samples.append(footprint(server))
        print(f"{totals(db)[0]:,} games, {churning.result()} uploads and as many reconnections")
    quarters = [samples[n * len(samples) // 4 : (n + 1) * len(samples) // 4] for n in range(4)]
    print(f"{'Quarter of the run':<22}", *(f"{each:>8}" for each in (1, 2, 3, 4, "4 / 3")))
    ratios = []
    for figure in samples[-1]:
        highs = [statistics.quantiles([s[figure] for s in part], n=10)[-1] for part in quarters]
        ratios.append(highs[3] / highs[2])
        print(f"{figure:<22}", *(f"{high:>8.1f}" for high in highs), f"{ratios[-1]:>8.3f}")
    return max(ratios) <= LEVEL and None not in waits


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["crowd", "rush", "level"])
    parser.add_argument("--remote", type=int, default=100)
    parser.add_argument("--uploads", type=int, default=30)
    parser.add_argument("--minutes", type=float, default=20)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        arena = Arena(Path(folder))
        with contextlib.closing(open_database(f"{folder}/arena.db", writing=True)) as db:
            if asked.part == "crowd":
                met = crowd(arena, db, asked.remote, asked.uploads)
            elif asked.part == "rush":
                met = rush(arena, db, asked.uploads)
            else:
                met = level(arena, db, asked.minutes)
        lines = (arena.folder / "serve.log").read_text().splitlines()
    troubles = [line for line in lines if " INFO " not in line]
    print(f"Load: {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores", *troubles, sep="\n")
    sys.exit(0 if met and not troubles else 1)


if __name__ == "__main__":
    main()
