"""A folder in which we replace and remove only what we wrote, and nobody has changed since.

Each file ends with a comment that holds a hash of its name and the rest of its text. So no list
of our files is kept that could go astray, and a run that is cut short leaves nothing in doubt.
"""

import os
import tempfile
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path

from arena.errors import BadInput, Failure
from arena.text import some

_COMMENTS = {".html": "<!-- {} -->", ".svg": "<!-- {} -->", ".css": "/* {} */", ".js": "/* {} */"}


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
        with tempfile.TemporaryDirectory(prefix=".report-", dir=folder) as staging:
            for name, make in files.items():
                text = make().rstrip("\n").encode() + b"\n"
                Path(staging, name).write_bytes(text + _signature(name, text))
            for name in files:
                Path(staging, name).replace(folder / name)
        for name in ours - files.keys():
            (folder / name).unlink()
    except OSError as error:
        raise Failure(f"Cannot write the report to {folder}: {error.strerror}.") from None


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
