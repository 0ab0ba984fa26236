"""Writes a new bot's folder."""

from pathlib import Path

from arena.builtins.bots import FOLDER, RESERVED
from arena.errors import BadInput

_PYTHON = ("bot.py", "test_bot.py")
_C = ("strategy.c", "arena.h", "client.c", "bot.toml")


def starter_files(language: str) -> dict[str, bytes]:
    """By relative path. The first is the one to edit."""
    if language == "javascript":
        example = FOLDER / "javascript"
        found = [path.relative_to(example).as_posix() for path in example.rglob("*.*")]
        paths = ["strategy.js", "strategy.test.js", *(p for p in found if "node_modules" not in p)]
        return {path: (example / path).read_bytes() for path in paths}
    starter = Path(__file__).with_name("starter")
    if language == "c":
        return {path: (starter / "c" / path).read_bytes() for path in _C}
    return {path: (starter / f"{path}.txt").read_bytes() for path in _PYTHON}


def write_new_bot(name: str, language: str) -> list[Path]:
    """Fill the folder `name`, which must be new or empty, and return the files written."""
    _check_name(name)
    folder, files = Path(name), starter_files(language)
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise BadInput(f"{name} exists already, and was left as it is. Choose another name.")
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with (folder / path).open("xb") as file:
                file.write(content)
    except OSError as error:
        raise BadInput(f"Cannot write {name}: {error.strerror}. Choose another name.") from None
    return [folder / path for path in files]


def _check_name(name: str) -> None:
    last = Path(name).name
    if not name.strip() or not name.isprintable():
        raise BadInput("A bot's name must be printable text, and not empty.")
    if last in (*RESERVED, "human"):
        raise BadInput(f"'{last}' names a built-in player. Choose another, such as my-{last}.")
    if last.endswith((".py", ".js", ".c", ".zip")):
        raise BadInput(f"A new bot is a folder, so leave out the ending: {Path(name).stem}")
