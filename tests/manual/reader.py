"""Follows a page of the manual from top to bottom, in one folder, as its reader would."""

import contextlib
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from unittest import mock

from tests.launch.boxes import need_sandbox
from tests.manual import given, pages
from tests.released.surface import commands
from tests.server.support import ending, until
from tests.support import ARENA, Arena, need

FEW = 20
# For a command that plays, where it has the flag and the page gives no seed.
QUICKLY = {"--games": FEW, "--tokens": 3, "--workers": 1, "--port": 0, "--grpc-port": 0}
_PROGRAMS = {"openssl": "openssl", "npm": "npm"}
_TIME = r"[\d.]+ ?(?:µs|ms)\b"
_FIGURE = r"\b[0-9a-f]{8,}\b|[\d.,%()–]"
_TROUBLE = re.compile(r"Withdrawn|Traceback|forfeit|--faults")


@cache
def flags_by_command():
    return {command: set(flags) for command, flags in commands()}


def command_of(words):
    """Such as `arena bot check`, or None if the words start with no command."""
    starts = (" ".join(words[:size]) for size in (3, 2))
    return next((start for start in starts if start in flags_by_command()), None)


def shrunk(words):
    """A command with a seed promises its figures, so it plays in full. Others play a few games."""
    flags = flags_by_command().get(command_of(words), set())
    if "--seed" in words or not flags & {"--move-time", "--games"}:
        return words
    words = [
        str(min(int(word), FEW)) if before == "--games" else word
        for before, word in zip(["", *words], words, strict=False)
    ]
    missing = (flag for flag in QUICKLY if flag in flags and flag not in words)
    return words + [f"{flag}={QUICKLY[flag]}" for flag in missing]


def fewer(code):
    """In Python, a number with an underscore, such as 1_000, is a count of games."""
    return re.sub(r"\b\d+(_000)+\b", str(FEW), code)


def first_missing(shown, printed, exactly=False):
    """The first shown line that starts no printed line. `…` stands for any text.

    Times never count, and other figures only if it is to match `exactly`.
    """

    def plain(line):
        line = re.sub(_TIME, "", line)
        line = line if exactly else re.sub(_FIGURE, "", line)
        return " ".join(re.sub("─+", "─", line).split())

    lines = list(map(plain, printed.splitlines()))
    for line in shown:
        pattern = ".*".join(map(re.escape, plain(line).split("…")))
        if not any(re.match(pattern, each) for each in lines):
            return line
    return None


def _check_can_run(command):
    assert not re.search(r"\b(sudo|pip install)\b", command), "Mark it as not run."
    if "--sandbox on" in command:
        need_sandbox()
    if (program := command.split()[0]) in _PROGRAMS:
        need(program, f"apt-get install {_PROGRAMS[program]}")


class Reader(contextlib.ExitStack):
    def __init__(self, folder, fixture):
        super().__init__()
        self.arena, self.fixture = Arena(folder), fixture
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self.environment = {**self.arena.environment, "PATH": path}
        self._names, self._own_bots = {"__name__": "manual"}, set()

    def follow(self, text, page="the page"):
        blocks = pages.blocks(text)
        for number, block in enumerate(blocks):
            try:
                self._take(block, blocks[number + 1 :])
            except Exception as error:
                error.add_note(f"In the block at {page}:{block.line}. See CONTRIBUTING.md.")
                raise

    def _take(self, block, later):
        for name in block.marks.get("given", "").split():
            getattr(given, name)(self)
        if "not run" in block.marks:
            assert block.marks["not run"], "Say why it is not run."
        elif block.target:
            self._save(block, later)
        elif block.language == "python":
            self._execute(block.text)
        else:
            assert block.language in ("sh", "console"), "Nothing runs this block, so mark it."
            for command, shown in block.commands():
                _check_can_run(command)
                if "keeps running" in block.marks:
                    self._start(command, shown)
                else:
                    self._run(command, shown, int(block.marks.get("exits", 0)))

    def _save(self, block, later):
        top = Path(block.target).parts[0]
        users = (each for each in later if not each.target and "not run" not in each.marks)
        named = re.compile(rf"\b{re.escape(Path(top).stem)}\b")
        assert any(named.search(each.text) for each in users), f"No later block uses {top}."
        path = self.arena.folder / block.target
        path.parent.mkdir(parents=True, exist_ok=True)
        text = fewer(block.text) if block.language == "python" else block.text
        if "add to" in block.marks:
            # A later function replaces an earlier one of its name.
            head, main, tail = path.read_text("utf-8").partition("if __name__ ==")
            text = f"{head}\n\n{text}\n\n{main}{tail}"
        path.write_text(text, "utf-8")
        if not top.endswith(".toml"):
            self._own_bots.add(top)

    def _execute(self, code):
        folder = str(self.arena.folder)
        with contextlib.chdir(folder), mock.patch.object(sys, "path", [folder, *sys.path]):
            exec(fewer(code), self._names)

    def _run(self, command, shown, code):
        if simple := re.fullmatch(r"(arena [^|&;<>#]*?)(?: > (\S+))?\s*(?:#.*)?", command):
            words, file = shrunk(self._words(simple[1])), simple[2]
            done = self.arena(*words[1:], env=self.environment, code=code)
            if file:
                (self.arena.folder / file).write_text(done.stdout, "utf-8")
        else:
            words, done = [], self._shell(command)
            assert done.returncode == code, f"{command}\n{done.stdout}{done.stderr}"
        printed = done.stderr + done.stdout
        missing = first_missing(shown, printed, exactly="--seed" in words)
        assert missing is None, f"`{command}` did not print:\n{missing}\nIt printed:\n{printed}"
        # The arena succeeds even if a bot fails, but the page's own bots must work.
        if self._own_bots & {re.split("[,/]", word)[0] for word in words}:
            assert _TROUBLE.search("\n".join(shown)) or not _TROUBLE.search(printed), printed

    def _start(self, command, shown):
        """It is stopped once it has printed what the page shows."""
        assert shown, "Show a line by which to tell that it has started."
        words = self._words(command)
        words = [*ARENA, *shrunk(words)[1:]] if words[0] == "arena" else words
        log = self.arena.folder / ".printed"
        with (
            log.open("w") as out,
            ending(subprocess.Popen(words, stdout=out, stderr=out, **self._place)) as process,
        ):

            def started():
                assert process.poll() is None, f"`{command}` ended:\n{log.read_text('utf-8')}"
                return first_missing(shown, log.read_text("utf-8")) is None

            until(started, f"`{command}` to print {shown}", seconds=60)

    def _words(self, command):
        return self._shell(f"printf '%s\\0' {command}").stdout.split("\0")[:-1]

    def _shell(self, command):
        """What it exports, and the folder that it changes to, hold for later commands."""
        state = self.arena.folder / ".environment"
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", f'{command}\nenv -0 > "$0"', state],
            input="",
            capture_output=True,
            encoding="utf-8",
            **self._place,
        )
        if state.exists():
            self.environment = dict(v.split("=", 1) for v in state.read_text().split("\0")[:-1])
            self.arena = Arena(Path(self.environment["PWD"]))
            state.unlink()
        return done

    @property
    def _place(self):
        return {"cwd": self.arena.folder, "env": self.environment}
