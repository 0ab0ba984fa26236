"""Which of this machine's files a sandboxed bot sees: the system, Python, and its runtime.

Everything is named piece by piece, since a checkout, the folder that holds a virtual environment,
a home folder and even /usr/src may also hold the database and other people's bots.
"""

import os
import shutil
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_LIBRARIES = ("lib", "lib32", "lib64", "libexec", "include")
_SYSTEM = (
    *(
        f"{prefix}/{part}"
        for prefix in ("/usr", "/usr/local", "")
        for part in ("bin", "sbin", "share", *_LIBRARIES)
    ),
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/crypto-policies",
    "/nix/store",
)
_RUNTIME_SETTINGS = ("java*", "maven", "mono", "ld-musl-*")
_RUNTIMES = ("node", "npm", "java", "go")  # a script or a build may call these in its turn
_RUNTIME_PARTS = ("bin", "conf", "jmods", "release", *_LIBRARIES)
_GO_PARTS = ("src", "pkg", "go.env", "VERSION")
_PACKAGES = ("arena_sdk", "grpc", "google.protobuf", "typing_extensions")
_MOST_LINKS = 40


@cache
def packages() -> tuple[Path, ...]:
    """The SDK and what it imports, wherever they were installed."""
    origins = (Path(spec.origin) for spec in map(find_spec, _PACKAGES) if spec and spec.origin)
    return tuple(origin.parent if origin.stem == "__init__" else origin for origin in origins)


@cache
def system_and_python() -> tuple[Path, ...]:
    paths: list[str | Path] = [
        *_SYSTEM,
        *(path for pattern in _RUNTIME_SETTINGS for path in Path("/etc").glob(pattern)),
        sys.executable,
        Path(sys.prefix, "pyvenv.cfg"),
        *(Path(sys.base_prefix, part) for part in _LIBRARIES),
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        *([site.getusersitepackages()] if site.ENABLE_USER_SITE else []),
        *packages(),
        *(Path(sys.executable).with_name(name) for name in ("python", "python3")),
    ]
    return tuple(map(Path, paths))


def programs(name: str) -> list[Path]:
    """Where the user's PATH has the program `name`, and the usual runtimes.

    A bot chooses its command, so a path that it gives opens nothing that PATH does not.
    """
    path = os.pathsep.join(folder for folder in os.get_exec_path() if Path(folder).is_absolute())
    names = [*([] if Path(name).name in ("python", "python3") else [Path(name).name]), *_RUNTIMES]
    return [Path(found) for each in names if (found := shutil.which(each, path=path))]


def installation(program: Path) -> Iterator[Path]:
    """A program, and its libraries if it has a folder to itself, as under nvm or SDKMAN."""
    yield program
    real = program.resolve()
    prefix = real.parent.parent
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 (which cannot fail)
    shared = (home / ".local", Path.cwd() / "any")
    if real.parent.name == "bin" and not any(each.is_relative_to(prefix) for each in shared):
        parts = (*_RUNTIME_PARTS, *(_GO_PARTS if real.name == "go" else ()))
        yield from (prefix / part for part in parts)


def mounts(paths: Iterable[Path]) -> list[str]:
    """bubblewrap's arguments to show `paths` read-only, each by the links that lead to it."""
    links: dict[str, str] = {}
    real = {_follow(str(path), links) for path in paths if os.path.exists(path)}  # noqa: PTH110
    shown: list[str] = []
    for path in sorted(real):
        if not _within(path, shown):
            shown.append(path)
    links = {link: target for link, target in links.items() if not _within(link, shown)}
    # bubblewrap would make the folders above for its own user alone, and root's bots are another.
    above = {str(folder) for path in (*shown, *links) for folder in Path(path).parents[:-1]}
    return [
        *(word for folder in sorted(above) for word in ("--dir", folder)),
        *(word for path in shown for word in ("--ro-bind", path, path)),
        *(word for link, target in links.items() for word in ("--symlink", target, link)),
    ]


def _within(path: str, folders: Iterable[str]) -> bool:
    return any(path.startswith(f"{folder}/") for folder in folders)


def _follow(path: str, links: dict[str, str]) -> str:
    """The real path of `path`. The links on the way are added to `links`."""
    real, rest, followed = "", path.split("/"), 0
    while rest and followed < _MOST_LINKS:
        part = rest.pop(0)
        step = f"{real}/{part}"
        if part == "..":
            real = real.rpartition("/")[0]
        elif part in ("", "."):
            continue
        elif os.path.islink(step):  # noqa: PTH114 (pathlib is slow, and a launch waits)
            target = links[step] = os.readlink(step)  # noqa: PTH115
            real = "" if target.startswith("/") else real
            rest, followed = target.split("/") + rest, followed + 1
        else:
            real = step
    return real
