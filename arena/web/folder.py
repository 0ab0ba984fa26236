"""A folder in which we replace and remove only what we wrote, and nobody has changed since.

Each file ends with a comment that holds a hash of its name and the rest of its text. So no list
of our files is kept that could go astray, and a run that is cut short leaves nothing in doubt.
"""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path

from arena.errors import BadInput, Failure
from arena.text import some

_COMMENTS = {".html": "<!-- {} -->", ".svg": "<!-- {} -->", ".css": "/* {} */", ".js": "/* {} */"}
_PART = re.compile(r"\.report-[a-z0-9_]{8}")


def own_files(folder: Path, pattern: str) -> list[str]:
    """The names of those that we wrote, and nobody has changed."""
    return [path.name for path in folder.glob(pattern) if _is_ours(path)]


def write_folder(folder: Path, files: Mapping[str, Callable[[], str]]) -> None:
    """Make our files in `folder` exactly `files`, or raise `BadInput` with nothing touched."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        ours = {path.name for path in folder.iterdir() if _is_ours(path)}
    except (FileExistsError, NotADirectoryError):
        raise BadInput(f"{folder} is not a folder. Name a folder, or a new one.") from None
    except OSError as error:
        raise BadInput(f"Cannot use {folder}: {error.strerror}. Choose another folder.") from None
    foreign = [name for name in files if name not in ours and os.path.lexists(folder / name)]
    if foreign:
        raise BadInput(
            f"{folder} holds {some(foreign, 3)}, which `arena report` did not write, or which "
            "changed since. Nothing was written. Choose another folder, or clear the way."
        )
    try:
        # The pages wait in a file with no name, which not even `kill -9` can leave behind.
        with tempfile.TemporaryFile(dir=folder) as staging:
            lengths = {name: staging.write(_signed(name, make())) for name, make in files.items()}
            staging.seek(0)
            _remove_parts(folder)
            for name, length in lengths.items():
                _replace(folder / name, staging.read(length))
        for name in ours - files.keys():
            (folder / name).unlink()
    except OSError as error:
        raise Failure(f"Cannot write the report to {folder}: {error.strerror}.") from None


def _replace(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, and never half of it."""
    if path.is_file() and path.read_bytes() == content:
        return
    part = path.with_name(f".report-{secrets.token_hex(4)}")
    try:
        part.write_bytes(content)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def _remove_parts(folder: Path) -> None:
    """What a run left that was killed as it wrote. Earlier releases left a whole folder."""
    for path in folder.iterdir():
        if _PART.fullmatch(path.name) and not path.is_symlink():
            (shutil.rmtree if path.is_dir() else os.unlink)(path)


def _signed(name: str, page: str) -> bytes:
    text = page.rstrip("\n").encode() + b"\n"
    return text + _signature(name, text)


def _signature(name: str, text: bytes) -> bytes:
    digest = sha256(os.fsencode(name) + b"\0" + text).hexdigest()[:32]
    return _COMMENTS[Path(name).suffix].format(f"arena report {digest}").encode() + b"\n"


def _is_ours(path: Path) -> bool:
    if path.suffix not in _COMMENTS or path.is_symlink() or not path.is_file():
        return False
    try:
        content = path.read_bytes()
    except OSError:
        return False
    length = len(_signature(path.name, b""))
    return content[-length:] == _signature(path.name, content[:-length])
