"""What a teacher does besides grading: closing times, reading a bot, and made-up names."""

import csv
import re
import stat

import pytest

from arena.competition.admissions import Admissions
from arena.model import Refused, Snapshot
from arena.store import bots, owners
from tests.intake.classes import STRONG, WEAK
from tests.intake.parcels import write, zipped
from tests.server.support import issue, quick_hosting


def test_submissions_close_at_their_time_for_all_but_an_owner_with_an_extension(arena, db):
    tokens = {name: issue(db, name) for name in ("Ada", "Wei")}

    def refusal(name):
        with db.read() as session:
            owner = owners.holder(session, tokens[name])
        try:
            Admissions(db, quick_hosting()).begin_upload(owner)
        except Refused as refused:
            return str(refused.reason)

    said = arena("submissions", "close", "--at", "2999-01-15 23:59 Asia/Kolkata").stderr
    assert "close at 15 Jan 2999, 23:59 UTC+05:30" in said
    assert refusal("Ada") is None
    arena("submissions", "open", "--owner", "wei", "--until", "2999-02-01 09:00")
    assert "Wei has an extension" in arena("submissions", "close", "--at", "2020-1-2 3:00Z").stderr
    arena("submissions", "close")
    assert "closed, since 2 Jan 2020, 03:00 UTC" in refusal("Ada")
    assert refusal("Wei") is None
    late = arena("submissions", "open", "--owner", "Wei", "--until", "2020-01-03 03:00 -05:00")
    assert "that time has passed" in late.stderr
    assert "since 3 Jan 2020, 03:00 UTC-05:00" in refusal("Wei")
    arena("submissions", "open")
    assert refusal("Ada") is refusal("Wei") is None


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        (["close", "--at", "friday"], "--at must be a date and a time"),
        (["open", "--owner", "Ada"], "needs both"),
        (["open", "--owner", "Adda", "--until", "2999-01-01 00:00"], "Did you mean 'Ada'"),
    ],
)
def test_a_doubtful_closing_time_is_refused(arena, db, words, cure):
    issue(db, "Ada")
    assert cure in arena("submissions", *words, code=2).stderr


def test_a_stored_version_is_written_out_byte_for_byte_and_over_nothing(arena, db):
    old, new = (Snapshot("ada", {"bot.py": code, "data/a": b"\0\r\n"}) for code in (WEAK, STRONG))
    with db.write() as session:
        bots.enter(session, old)
        bots.enter(session, new)

    def written(folder, *flags):
        arena("bot", "source", "ada", folder, *flags)
        files = (arena.folder / folder).rglob("*.py"), (arena.folder / folder).glob("data/*")
        return [file.read_bytes() for each in files for file in each]

    assert written("new") == list(new.files.values())
    assert written("a/old", "--version", old.digest[:8]) == list(old.files.values())
    assert "not an empty folder" in arena("bot", "source", "ada", "new", code=2).stderr
    assert old.digest[:8] in arena("bot", "source", "ada", "x", "--version", "z", code=2).stderr


def test_only_the_teachers_key_tells_whose_a_made_up_name_is(arena):
    sent = {"lovelace_340938_208490320_bot.py": STRONG, "okafor_LATE_340942_208490340_a.rar": b""}
    write(arena.folder, {"all.zip": zipped(sent)})
    flags = ["--anonymous", "--games", 2, "--workers", 1]
    assert "is for students" in arena("tournament", "run", *flags, code=2).stderr
    done = arena("tournament", "run", "all.zip", "random", *flags)
    (key,) = arena.folder.glob("tournament-1-key-*.csv")
    ada, chi = csv.DictReader(key.read_text().splitlines())
    assert (ada["student"], ada["id"], chi["late"]) == ("lovelace", "340938", "late")
    assert ada["bot"] in done.stdout and chi["bot"] in done.stdout
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    stored = b"".join(file.read_bytes() for file in arena.folder.glob("arena.db*"))
    assert not re.search(b"lovelace|okafor", stored + (done.stdout + done.stderr).encode())
