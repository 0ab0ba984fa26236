"""Lays a snapshot out on disk with its dependencies, builds it, and says how to launch it."""

import errno
import os
import pickle
import re
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from posixpath import normpath

from filelock import FileLock

from arena.errors import Failure
from arena.intake import scripts, variants
from arena.intake.manifest import Manifest, manifest_of, spelled
from arena.intake.snapshot import check_paths
from arena.launch.build import node_packages, python_packages
from arena.launch.build.command import run_build
from arena.launch.sandbox.forking import LOADER
from arena.launch.sandbox.own_folder import NODE_PACKAGES, PYTHON_PACKAGES, contents, link
from arena.launch.scratch import tampered_with
from arena.launch.trust import refuse_strangers
from arena.model import CannotStart, Limits, Snapshot, reasons
from arena.model.bots import Notice, Protocol
from arena.textfiles.decoding import TEXT, decode

_LARGEST_REQUIREMENTS = 256 << 10
_PYTHON = re.compile(r"(/usr/(local/)?bin/)?(py|python(3(\.\d+)?)?)(\.exe)?")
_SHEBANGS = (b"#!", b"\xef\xbb\xbf#!")
_EXECUTABLES = (*_SHEBANGS, b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_BAD_NAME_ERRORS = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EILSEQ)


@dataclass(frozen=True)
class Program:
    """A `command` to run in `folder`. `concurrency` replaces what the bot itself declares."""

    folder: Path
    command: tuple[str, ...]
    concurrency: int | None = None
    environment: tuple[tuple[str, str], ...] = ()
    protocol: Protocol = Protocol.GRPC
    notices: frozenset[Notice] = frozenset()
    entries: int = 0

    def is_whole(self) -> bool:
        """Whether all the `entries` that were installed in its folder are still there."""
        return _count(self.folder) >= self.entries


def install(snapshot: Snapshot, root: Path, limits: Limits) -> Program:
    """Put the bot in a folder of its own under `root`, unless it is there. Raises `CannotStart`.

    No bot is built or run but through here, so this is where a stranger's is kept in the sandbox.
    """
    if limits.sandbox is None:
        refuse_strangers([snapshot], "See how to get one: arena play random --sandbox on")
    check_paths(snapshot.files)
    record = _record(root, snapshot.digest, limits)
    try:
        with FileLock(record.with_suffix(".lock")):
            if not record.exists():
                record.write_bytes(
                    pickle.dumps(_made(snapshot.files, record.with_suffix(""), limits))
                )
    except OSError as error:
        raise Failure(f"Could not unpack {snapshot.name} in {root}: {error}") from None
    return installed(root, snapshot.digest, limits)


def installed(root: Path, digest: str, limits: Limits) -> Program:
    """What `install` returned, in this process or in another."""
    try:
        program: Program = pickle.loads(_record(root, digest, limits).read_bytes())
    except FileNotFoundError:
        raise tampered_with(root.parent) from None
    except OSError as error:
        raise Failure(f"The bots' folder, {root}, cannot be read: {error.strerror}.") from None
    return program


def _record(root: Path, digest: str, limits: Limits) -> Path:
    # What a build makes can depend on its limits, and on whether it had a sandbox.
    return root.absolute() / f"{sha256(f'{digest} {limits}'.encode()).hexdigest()[:16]}.program"


def _made(files: Mapping[str, bytes], folder: Path, limits: Limits) -> Program:
    manifest = manifest_of(files)
    environment = {"PYTHONPATH": str(folder / PYTHON_PACKAGES)} if requirements_of(files) else {}
    shutil.rmtree(folder, ignore_errors=True)
    _lay_out(files, folder)
    _add_dependencies(files, folder, limits.max_packages, shared=not manifest.build)
    if manifest.build:
        build = tuple(map(_in_utf8, _resolved(manifest.build, files)))
        run_build(build, folder, limits, environment)
    command = tuple(map(_in_utf8, _command(manifest, files)))
    variables = (*environment.items(), *variants.variables(files))
    speech = (manifest.protocol, manifest.notices)
    return Program(folder, command, manifest.concurrency, variables, *speech, _count(folder))


def _count(folder: Path) -> int:
    return sum(1 for _ in contents(folder))


def _in_utf8(text: str) -> str:
    """What reaches the system as UTF-8, which is what bots run in, whatever our own locale."""
    return os.fsdecode(text.encode(errors="surrogateescape"))


def _lay_out(files: Mapping[str, bytes], folder: Path) -> None:
    folder.mkdir()
    for path, content in files.items():
        file = folder / _in_utf8(path)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("xb") as stream:
                stream.write(_as_run(path, content))
        except OSError as error:
            if error.errno in _BAD_NAME_ERRORS:  # as where names that differ in case are one
                raise CannotStart(reasons.NOT_UNPACKED(path=path)) from None
            raise
        # Zips and uploads keep no modes, so a program is known by how it begins.
        if content.startswith(_EXECUTABLES) or path.endswith(".sh"):
            file.chmod(0o755)


def _as_run(path: str, content: bytes) -> bytes:
    """Scripts as their interpreters need them. Any other file stays as it is, byte for byte."""
    if scripts.is_script(path):
        content = scripts.runnable(content)
    if (path.endswith(".sh") or content.startswith(_SHEBANGS)) and b"\0" not in content:
        return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return content


def requirements_of(files: Mapping[str, bytes]) -> list[str]:
    path = spelled("requirements.txt", files)
    if path and len(files[path]) > _LARGEST_REQUIREMENTS:
        raise CannotStart(reasons.FILE_TOO_LARGE(path=path, limit=_LARGEST_REQUIREMENTS))
    return python_packages.requirements(decode(files[path], among=TEXT)) if path else []


def _add_dependencies(files: Mapping[str, bytes], folder: Path, cap: int, *, shared: bool) -> None:
    """The sandbox shows a bot only its own folder. Files are `shared` unless a build may write."""
    fetched = {}
    if wanted := requirements_of(files):
        fetched[PYTHON_PACKAGES] = python_packages.fetch(wanted, cap)
    if "package-lock.json" in files:
        fetched[NODE_PACKAGES] = node_packages.fetch(files, cap)
    for name, cached in fetched.items():
        if (folder / name).is_file():
            raise CannotStart(reasons.IN_THE_WAY(path=name))
        shutil.rmtree(folder / name, ignore_errors=True)
        copy = link if shared else shutil.copy2
        shutil.copytree(cached, folder / name, symlinks=True, copy_function=copy)


def _command(manifest: Manifest, files: Mapping[str, bytes]) -> tuple[str, ...]:
    if manifest.script:
        return (*LOADER, manifest.script)
    program, *arguments = command = _resolved(manifest.command, files)
    source = files.get(normpath(arguments[0]), b"") if arguments else b""
    if program == sys.executable and scripts.uses_sdk(source):
        return (*LOADER, *arguments)
    return command


def _resolved(command: tuple[str, ...], files: Mapping[str, bytes]) -> tuple[str, ...]:
    """`command` with our interpreter for Python, and with the bot's own files able to run."""
    program, *arguments = command
    content = files.get(normpath(program))
    if content is None:
        if program == "py" and arguments and arguments[0].startswith("-3"):
            del arguments[0]
        return (sys.executable, *arguments) if _PYTHON.fullmatch(program) else command
    if scripts.is_script(program):
        return (sys.executable, *command)
    if content.startswith(_EXECUTABLES):
        return (f"./{normpath(program)}", *arguments)
    return ("/bin/sh", *command) if program.endswith(".sh") else command
