"""Whatever is sent gets a result or a clear refusal, soon. FUZZ_EXAMPLES lengthens the search."""

import contextlib
import os
import tempfile
import time
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from arena.errors import BadInput
from arena.intake import manifest
from arena.intake.submissions import Intake
from arena.intake.tree import File
from arena.launch.build import python_packages
from arena.launch.build.install import install
from arena.model import CannotStart, Limits, Settings
from arena.text import one_line
from arena.textfiles.decoding import Misread, decode
from arena.tournament.config import read_config
from tests.intake.parcels import BOT, LinkTo, zipped

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "40")))
CPU_SECONDS, MEMORY = 10, 200 << 20


@contextlib.contextmanager
def answered(*refusals):
    tracemalloc.start()
    began = time.process_time()
    try:
        yield
    except refusals as error:
        assert str(error) == one_line(str(error), 1000) != ""
    finally:
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert time.process_time() - began < CPU_SECONDS
    assert peak < MEMORY


@st.composite
def damaged(draw, intact):
    data = bytearray(draw(intact))
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(data)))
        patch = draw(st.binary(max_size=4))
        data[start : start + draw(st.sampled_from([len(patch), len(patch), 0, 40]))] = patch
    return bytes(data)


ODD = st.sampled_from(
    ['"a b"', "“a”", "2", "-1", "1e99", "nan", "true", "[]", '["*", "~a"]', "{a=1}", "07:32:00"]
) | st.text("ab$'\"\\ \n\0é/.", max_size=8).map('"{}"'.format)
MANIFEST = {"command": '"node bot.js"', "build": '["make"]', "name": '"ada"', "concurrency": "8"}
CONFIG = {"games": "20", "bots": '["random"]', "edition": "2019", "move-time": '"5ms"', "seed": "1"}
CONFIG |= {"memory": '"1GB"', "sandbox": "false", "db": '"a.db"', "format": '"csv"'}


@st.composite
def toml(draw, sound):
    """A file with the first key and some of the others, and whether it was left as it should be."""
    first, *others = sound
    values = {key: sound[key] for key in [first, *draw(st.sets(st.sampled_from(others)))]}
    harm = draw(st.sampled_from(["none", "a value", "bytes"]))
    if harm == "a value":
        values[draw(st.sampled_from(sorted(values)))] = draw(ODD)
    text = "\n".join(f"{key} = {values[key]}" for key in sorted(values))
    data = st.just(text.encode(draw(st.sampled_from(["utf-8", "utf-16", "cp1252"]))))
    return draw(damaged(data) if harm == "bytes" else data), harm == "none"


parts = st.sampled_from(["bot.py", "a.py", "a", "é", "e\u0301", "a.zip", "..", ".", "", "\x1b\\"])
paths = st.lists(parts, min_size=1, max_size=3).map("/".join).filter(bool)
contents = st.sampled_from([BOT, b"", b"\xff\xfe#", zipped({"bot.py": BOT})]) | paths.map(LinkTo)
SOUND_ZIP = zipped({"bot.py": BOT})
zips = st.builds(
    zipped,
    st.lists(st.tuples(st.just("bot.py") | paths, contents), max_size=4),
    names_in=st.sampled_from([None, "utf-8"]),
)


@fuzz
@example(SOUND_ZIP)
@given(damaged(zips))
def test_any_zip_is_laid_out_in_its_folder_or_refused(data):
    with tempfile.TemporaryDirectory() as scratch, answered(*[CannotStart] * (data != SOUND_ZIP)):
        intake = Intake()
        intake.add("a.zip", File("a.zip", len(data), lambda: data), alone=True)
        assert intake.bots or intake.unreadable
        for bot in intake.bots:
            folder = install(bot, Path(scratch), Limits(sandbox=False)).folder
            assert sum(path.is_file() for path in folder.rglob("*")) == len(bot.files)
        if intake.unreadable:
            raise CannotStart(intake.unreadable[0].reason)


@fuzz
@given(toml(MANIFEST))
def test_a_sound_manifest_is_read_and_any_other_is_read_or_refused(file):
    data, sound = file
    with answered(*[Misread] * (not sound)):
        command = manifest.parse(data).command
        assert command == ("node", "bot.js") if sound else command[0]


@fuzz
@given(toml(CONFIG))
@example((b"games = 0x" + b"f" * 9000, False))
@example((b"games" + b".a" * 1500 + b" = 1", False))
def test_a_sound_config_is_read_and_any_other_is_read_or_refused(file):
    data, sound = file
    with tempfile.TemporaryDirectory() as scratch, answered(*[BadInput] * (not sound)):
        (path := Path(scratch, "a.toml")).write_bytes(data)
        games = Settings.read(read_config(path)).games
        assert games == 20 if sound else games >= 1


@fuzz
@example(b"numpy")
@given(damaged(st.just(b'a[b]>=1.0,<2; python_version > "3"\n-e .#egg=loveletter_arena')))
def test_any_requirements_come_to_names_or_are_refused(data):
    with answered(*[CannotStart] * (data != b"numpy")):
        for wanted in python_packages.requirements(decode(data)):
            assert wanted[0].isalnum()
            assert not set(wanted) & set("/@: \0")


@pytest.mark.parametrize("piece", ["[", "{a=", "a.", '\\"', "“", "9", '"""\\', "\0"], ids=ascii)
def test_a_long_run_of_one_thing_is_refused_soon(piece):
    with answered(Misread):
        manifest.parse(f"command = {piece * 60_000}".encode())
        pytest.fail("it was not refused")
