"""A command that we suggest can be pasted, and does what the message says."""

import re
import shlex
import signal
import subprocess
import sys

import pytest

from arena.model import Settings


def suggested(done):
    return shlex.split(re.findall(r": arena (.+)", done.stdout + done.stderr)[-1])


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("replay 7", 2),
        ("tournament show 7", 2),
        ("tournament list", 0),
        ("ratings", 0),
        ("bot retire nobody", 2),
        ("token revoke nobody", 2),
        ("token revoke ada", 0),
        ("token create class.csv", 2),
        ("submissions open --owner ada", 2),
    ],
)
def test_a_suggestion_names_the_database(arena, words, code):
    arena("token", "create", "ada", "--db", "my own.db")
    done = arena(*words.split(), "--db", "my own.db", code=code)
    assert suggested(done)[-2:] == ["--db", "my own.db"]


@pytest.mark.parametrize(
    "typed",
    [
        {},
        {"players": "4", "edition": "2019", "tokens": "3", "move_time": "250ms"},
        {"players": "3", "time_bank": "1.2345s", "memory": "1234567KB", "sandbox": "off"},
    ],
)
def test_settings_as_flags_are_what_was_typed(typed):
    settings = Settings.read(typed)
    flags = [word for key in typed for word in (f"--{key.replace('_', '-')}", typed[key])]
    assert settings.as_flags() == flags
    assert "--sandbox" not in settings.as_flags(for_others=True)


def test_ctrl_c_while_the_command_line_is_imported_ends_it_quietly():
    code = f"""
import os, sys
from arena.__main__ import main
class Interrupting:
    def find_spec(self, name, *_):
        if name == "typer":
            os.kill(os.getpid(), {signal.SIGINT:d})
sys.meta_path.insert(0, Interrupting())
main()
"""
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            f"import signal; signal.signal(2, signal.default_int_handler){code}",
        ],
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (130, b"")
