"""What many tests share: the real command, real tournaments, and random play."""

import contextlib
import io
import json
import logging
import os
import random
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from arena.cli.app import main
from arena.launch import probe
from arena.model import Settings
from arena_sdk.rules import Round

ROOT = Path(__file__).parents[1]
ARENA = [sys.executable, "-m", "arena"]


def need(program, cure):
    """Skip for want of a program, except in CI, which must have them all."""
    if shutil.which(program) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is missing: {cure}")


@dataclass
class Arena:
    """The `arena` command, run in a folder of its own."""

    folder: Path

    @property
    def environment(self):
        return {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}

    def __call__(self, *words, code=0, env=(), input="", fresh=False):
        """Run it to its end: in this process, which saves a second of imports, unless `fresh`."""
        words, environment = list(map(str, words)), {**self.environment, **dict(env)}
        if fresh:
            done = subprocess.run(
                [*ARENA, *words],
                cwd=self.folder,
                env=environment,
                input=input,
                capture_output=True,
                encoding="utf-8",
                timeout=200,
            )
        else:
            done = self._run_here(words, environment, input)
        assert done.returncode == code, done.stdout + done.stderr
        assert 'arena/cli/app.py", line' not in done.stderr, "the arena showed its own traceback"
        return done

    def _run_here(self, words, environment, text):
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in "12")
        streams = {"stdin": io.StringIO(text), "stdout": out, "stderr": err}
        with (
            contextlib.chdir(self.folder),
            mock.patch.dict(os.environ, environment, clear=True),
            mock.patch.multiple(sys, argv=["arena", *words], **streams),
            # Unlike a fresh command's, its workers are no forks, and each takes a second to start.
            mock.patch("arena.tournament.workers.interface.cpu_count", lambda: 1),
            # With no handler, as in the command, warnings go to standard error.
            mock.patch.object(logging.root, "handlers", []),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        printed = (stream.buffer.getvalue().decode() for stream in (out, err))
        return subprocess.CompletedProcess(words, ended.value.code or 0, *printed)

    def json(self, *words, **options):
        return json.loads(self(*words, "--format", "json", **options).stdout)

    def start(self, *words, env=()):
        """In a session of its own, so that a test can signal it and its workers as a shell does."""
        return subprocess.Popen(
            [*ARENA, *map(str, words)],
            cwd=self.folder,
            env={**self.environment, **dict(env)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )


def write_bot(path, play="return self.rng.choice(view.legal_moves)", top="", more=""):
    """A bot's file, from the body of `play`, code for the top of the file, and more methods."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "import os, sys, time\nfrom arena_sdk import Bot, Card, Move, run\n"
        + textwrap.dedent(top)
        + "\nclass Tested(Bot):\n    def play(self, view):\n"
        + textwrap.indent(textwrap.dedent(play), " " * 8)
        + "\n"
        + textwrap.indent(textwrap.dedent(more), " " * 4)
        + "\nrun(Tested)\n"
    )
    return path


def random_play(rules, seed, forfeits=0.0):
    """A round at each of its moments, the end included. It is the same object every time."""
    rng = random.Random(seed)
    current = Round(rules, rng.sample(rules.deck, len(rules.deck)), rng.randrange(rules.players))
    yield current
    while not current.over:
        if rng.random() < forfeits:
            current.forfeit(rng.choice([s for s, hand in enumerate(current.hands) if hand]))
        else:
            current.play(rng.choice(current.legal_moves))
        yield current


def configured(**flags):
    """The settings that these flags of `arena tournament run` give."""
    return probe.settle(Settings.read(flags))
