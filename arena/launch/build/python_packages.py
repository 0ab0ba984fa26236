"""A `requirements.txt`, fetched as wheels: installing one runs none of its code."""

import contextlib
import re
import shutil
import sys
import sysconfig
from functools import partial
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from arena.launch.build import downloads
from arena.model import CannotStart, Reason, WithdrawalKind, reasons

_MOST_REQUIREMENTS = 1000
_LONGEST_LINE = 500
# Every bot has these already. `pip freeze` lists the arena by its URL or its folder.
_PROVIDED = {"loveletter-arena", "loveletter-arena-sdk", "arena-sdk", "grpcio", "protobuf"}
_THE_ARENA = re.compile(r"(-e .*|git\+.*)loveletter[-_]arena", re.IGNORECASE)
_PROVIDED_PATHS = ("arena_sdk", "grpc", "google/protobuf", "google/_upb")
_PIP = (
    *(sys.executable, "-I", "-m", "pip", "install", "--only-binary=:all:", "--no-input"),
    *("--disable-pip-version-check", "--no-warn-conflicts", "--no-user", "--progress-bar=off"),
)
# An index that is down looks like one that lacks the package, except in pip's log.
_HOST_TROUBLE = re.compile(
    r"Could not fetch URL (?!.*: 40[34] Client Error)|Max retries exceeded|Read timed out"
    r"|Connection broken|HTTP error \d|No space left|Disk quota|No module named pip"
)


def requirements(text: str) -> list[str]:
    """What to fetch, in a standard form. Raises `CannotStart` at anything but a name."""
    wanted = set()
    for number, written in enumerate(text.split("\n"), 1):
        line = " ".join(written.partition("#egg=")[0].partition("#")[0].split())
        if line and not _THE_ARENA.match(written[:_LONGEST_LINE].strip()):
            wanted.add(_requirement(line, number))
        if len(wanted) > _MOST_REQUIREMENTS:
            raise CannotStart(reasons.MANY_REQUIREMENTS(limit=_MOST_REQUIREMENTS))
    return sorted(filter(None, wanted))


def _requirement(line: str, number: int) -> str | None:
    with contextlib.suppress(ValueError, SyntaxError, KeyError, RecursionError):
        requirement = Requirement(line if len(line) <= _LONGEST_LINE else "")
        # With no dot left in the name, pip cannot take it for a file such as `a.tar.gz`.
        requirement.name = canonicalize_name(requirement.name)
        marker, requirement.marker = requirement.marker, None
        provided = requirement.name in _PROVIDED or requirement.name in sys.stdlib_module_names
        if provided or (marker and not marker.evaluate()):
            return None
        if re.fullmatch(r"[\w\[\],.*+!<=>~-]+", str(requirement)):
            return str(requirement)
    raise CannotStart(reasons.BAD_REQUIREMENT(line=number, text=line))


def fetch(wanted: list[str], cap: int) -> Path:
    """A folder with `wanted` and all that they need, to put on a bot's `PYTHONPATH`."""
    key = "\n".join([sys.implementation.cache_tag, sysconfig.get_platform(), *wanted])
    return downloads.cached("python", key, partial(_install, wanted, cap), cap)


def _install(wanted: list[str], cap: int, work: Path) -> Path:
    target = work / "packages"
    target.mkdir()
    log = work / "log"
    log.touch()
    command = [*_PIP, f"--log={log}", f"--target={target}", "--", *wanted]
    if (output := downloads.run_fetcher(command, work, {}, cap)) is not None:
        if _HOST_TROUBLE.search(output + log.read_text("utf-8", "replace")):
            raise downloads.host_failure(output)
        raise CannotStart(_why_not_installed(output), output)
    # Other versions of these, brought in by another package, would hide the ones the SDK needs.
    for path in (*_PROVIDED_PATHS, *sys.stdlib_module_names):
        shutil.rmtree(target / path, ignore_errors=True)
        (target / f"{path}.py").unlink(missing_ok=True)
    return target


def _why_not_installed(output: str) -> Reason[WithdrawalKind]:
    if missing := re.search(r"No matching distribution found for (.+)", output):
        return reasons.NO_WHEEL(package=missing[1], python=sysconfig.get_python_version())
    error = re.search(r"ERROR: (.+)", output)
    return reasons.NOT_INSTALLED(path="requirements.txt", error=error[1] if error else output)
