import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.launch.build.install import install
from arena.model import CannotStart, Limits, Snapshot
from tests.intake.parcels import BOT, write, zipped

LOADER = (sys.executable, "-P", "-m", "arena_sdk._runtime.loader")


@pytest.fixture
def installed(tmp_path):
    def lay_out(files, **limits):
        files = {path: c.encode() if isinstance(c, str) else c for path, c in files.items()}
        return install(Snapshot("ada", files, trusted=True), tmp_path / "bots", Limits(**limits))

    return lay_out


@pytest.mark.parametrize(
    ("written", "command"),
    [
        ('"python main.py -x"', (*LOADER, "main.py", "-x")),
        ("'py -3 .\\main.py'", (*LOADER, "./main.py")),
        ('"python\xa0main.py"', (*LOADER, "main.py")),
        ('"main.py"', (*LOADER, "main.py")),
        ('["python3.9", "raw.py"]', (sys.executable, "raw.py")),
        ('"python3 -m raw"', (sys.executable, "-m", "raw")),
        ("\"node 'my bot (1).js'\"", ("node", "my bot (1).js")),
        ('"cd src && node bot.js"', ("/bin/sh", "-c", "cd src && node bot.js")),
        ('"plain.sh"', ("/bin/sh", "plain.sh")),
    ],
)
def test_a_command_runs_as_its_author_meant(installed, written, command):
    files = {"bot.toml": f"command = {written}", "main.py": BOT, "raw.py": "", "plain.sh": ""}
    assert installed(files).command == command


def test_a_script_from_windows_runs_though_snapshots_keep_no_modes(installed):
    script = "\ufeff#!/bin/sh\r\necho ready\r\n"
    program = installed({"bot.toml": 'command = "start"\nconcurrency = 4', "start": script})
    assert subprocess.check_output(program.command, cwd=program.folder) == b"ready\n"
    assert program.concurrency == 4


@pytest.mark.parametrize("cookie", ["", "# -*- coding: utf-8 -*-", "# coding: ANSI"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_python_reads_the_same_in_any_encoding_and_data_is_untouched(installed, encoding, cookie):
    source = f"{cookie}\r\nname = 'Zoë €'\r\n".encode(encoding)
    folder = installed({"bot.py": BOT, "own/a.py": source, "data.txt": source}).folder
    names = {}
    exec((folder / "own/a.py").read_bytes(), names)
    assert names["name"] == "Zoë €"
    assert (folder / "data.txt").read_bytes() == source


def test_nothing_is_written_outside_the_bots_folder(installed, tmp_path):
    for path in ("../../out", str(tmp_path / "out")):
        with pytest.raises(CannotStart, match="points outside"):
            installed({"bot.py": BOT, path: ""})
    assert os.listdir(tmp_path) == []  # noqa: PTH208


def test_a_build_runs_once_for_each_set_of_limits_however_many_ask(installed):
    files = {"bot.toml": 'command = "./a"\nbuild = "echo built >> log"'}
    with ThreadPoolExecutor() as pool:
        (program,) = set(pool.map(installed, [files] * 4))
    other = installed(files, memory=1 << 29)
    assert other.folder != program.folder
    assert [(each.folder / "log").read_text() for each in (program, other)] == ["built\n"] * 2


def test_a_failed_build_gives_its_output_each_time(installed):
    for _ in range(2):
        with pytest.raises(CannotStart, match="could not be built") as refusal:
            installed({"bot.toml": 'command = "./a"\nbuild = "echo no such type; exit 3"'})
        assert "no such type" in refusal.value.output


def test_a_class_plays_as_it_was_sent_and_the_broken_are_withdrawn(arena):
    shadows = {f"{name}.py": "OWN = True" for name in ("random", "queue", "select", "typing")}
    checks = """import random, queue, fractions, statistics, words
from select import OWN
assert random.OWN and queue.OWN and statistics.random.shuffle
assert words.WORD == open("données.txt").read() == "été"
"""
    ada = shadows | {
        "bot.py": (checks + BOT.decode()).replace("\n", "\r\n").encode("utf-16"),
        "words.py": "WORD = 'été'".encode("cp1252"),
        "données.txt": "été",
    }
    files = {
        "Ada L.zip": zipped(ada, names_in="cp850"),
        "-李 'x'.py": BOT,
        "random.py": b"import random; random.shuffle\n" + BOT,
        "built/bot.toml": "command = “python made.py”\r\nbuild = 'cp source made.py'".encode(
            "utf-16"
        ),
        "built/source": BOT + b"import arena_sdk; arena_sdk.run(Mine)",
        "cut.zip": b"PK",
        "unbuilt/bot.toml": 'command = "./a"\nbuild = "false"',
    }
    write(arena.folder / "class", files)
    flags = ["--games", 2, "--tokens", 1, "--workers", 1]
    result = arena.json("tournament", "run", "class", *flags)
    assert {each["bot"] for each in result["withdrawn"]} == {"cut", "unbuilt"}
    played = {
        row["bot"]: (row["games"], sum(row["faults"].values())) for row in result["standings"]
    }
    assert played == dict.fromkeys(["Ada L", "-李 'x'", "random", "built"], (6, 0))
