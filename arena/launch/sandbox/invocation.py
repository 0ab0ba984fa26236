"""The command line and the environment that start a bot or a build, under its keeper."""

import compileall
import os
import platform
import re
import secrets
import shutil
import site
import stat
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import arena
from arena.launch.sandbox import forking, keeper, own_folder, seccomp, visible
from arena.launch.sandbox.caps import Caps

_KEEPERS_FOLDER = Path(keeper.__file__).parent
# A module is read as bytecode, and a script would be compiled at every launch.
_KEEP = (
    "import os, sys; sys.path += sys.argv[1:2]; import keeper; os._exit(keeper.main(sys.argv[2:]))"
)
_SETTINGS = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",  # so that a bot which iterates over a set is reproducible
    "GRPC_VERBOSITY": "NONE",
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    # Otherwise gRPC passes each message through a further pool of threads, which is slower.
    "GRPC_EXPERIMENTS": "-event_engine_client",
    # Pools of threads grow with the machine's cores, and the cap on threads does not.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    "TOKIO_WORKER_THREADS": "2",
    "GOMAXPROCS": "2",
}
_SANDBOX_SETTINGS = {"HOME": "/tmp", "TMPDIR": "/tmp", "USER": "bot", "LANG": "C.UTF-8"}
# Without the sandbox, programs must still find themselves. Nothing else of the user's is passed.
_INHERITED = re.compile(
    r"HOME|USER(NAME)?|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|TE?MP|(DY)?LD_LIBRARY_PATH|GOROOT|DOTNET_ROOT"
    r"|(JAVA|CARGO|RUSTUP|VOLTA)_HOME|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|USERPROFILE"
    r"|(LOCAL)?APPDATA"
)
_SPARE_USERS = range(0x7000_0000, 0x7FFE_0000)  # above accounts, and above containers' ranges


@dataclass(frozen=True)
class Invocation:
    """What to spawn. If it is `kept`, its standard input and error are the keeper's.

    It inherits `descriptors`. If its folder is `private`, that is to be removed when it ends.
    """

    words: Sequence[str]
    environment: Mapping[str, str]
    folder: Path
    kept: bool = True
    descriptors: tuple[int, ...] = ()
    private: bool = False


def for_bot(
    command: Sequence[str], folder: Path, caps: Caps, environment: Mapping[str, str]
) -> Invocation:
    """How to start a bot that is to reach the `ARENA_ADDRESS` in its `environment`, if any."""
    if not caps.sandbox:
        own = folder.with_name(f"{folder.name}-{secrets.token_hex(4)}")
        own_folder.copy(folder, own)
        return replace(unconfined(command, own, caps, environment), private=True)
    _compile_sdk()
    address = environment.get("ARENA_ADDRESS")
    socket = Path(address.removeprefix("unix:")) if address else None
    if user := spare_user():
        if socket:
            socket.chmod(0o666)  # its folder keeps other users out
        let_others_read(folder, folder.stat().st_ino)
    return confined(command, folder, caps, environment, user, socket=socket)


def unconfined(
    command: Sequence[str], folder: Path, caps: Caps, environment: Mapping[str, str]
) -> Invocation:
    inherited = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    variables = _variables(command[0], inherited, os.get_exec_path(), caps, environment)
    if not hasattr(os, "fork"):
        found = shutil.which(command[0], path=os.pathsep.join([str(folder), variables["PATH"]]))
        return Invocation([found or command[0], *command[1:]], variables, folder, kept=False)
    words = _under_keeper(command, {keeper.MEMORY: caps.memory})
    return Invocation(words, {**inherited, **_marked(variables)}, folder)


def confined(
    command: Sequence[str],
    folder: Path,
    caps: Caps,
    environment: Mapping[str, str],
    user: int | None,
    *,
    socket: Path | None = None,
    building: bool = False,
) -> Invocation:
    """In the sandbox, as `user`. `folder` keeps its path, and changes only when `building`."""
    bwrap = shutil.which("bwrap") or "bwrap"
    folder = folder.absolute()
    programs, mounts = _runtime(command[0], os.environ.get("PATH"))
    options: dict[str, object] = {
        keeper.MEMORY: caps.memory,
        keeper.TASKS: caps.tasks,
        keeper.SPACE: caps.space,
        "folder": folder,
        "file_size": caps.file_size,
        "open_files": caps.open_files,
        "seccomp": seccomp.program(real_locks=building).hex(),
    }
    words = [bwrap, "--as-pid-1", "--cap-drop", "ALL"]
    words += [f"--unshare-{space}" for space in ("pid", "net", "ipc", "uts", "cgroup-try")]
    if user:
        options["user"] = user
        words += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        words += ["--unshare-user"]
    if user or _counts_processes_by_namespace():
        options["processes"] = caps.tasks
    words += ["--hostname", "localhost", "--proc", "/proc", "--dev", "/dev"]
    size = ["--size", str(caps.space)] if _sizes_folders(bwrap) else []
    for temporary in keeper.TEMPORARY_FOLDERS:
        words += [*size, "--perms", "1777", "--tmpfs", temporary]
    words += mounts
    for own in filter(None, (folder, socket)):
        words += [word for above in reversed(own.parents[:-1]) for word in ("--dir", str(above))]
    words += ["--ro-bind", str(socket), str(socket)] if socket else []
    if building:
        words += ["--bind", str(folder), str(folder)]
    else:
        shared = own_folder.shared(folder)
        if folder not in shared:
            options["fill"] = True
            words += ["--ro-bind", str(folder), keeper.INSTALLED]
            words += [*size, "--perms", "0777", "--tmpfs", str(folder)]
        words += own_folder.mounts(folder, shared)
    words += ["--remount-ro", "/dev", "--remount-ro", "/"]
    path = [*(str(program.parent) for program in programs), *visible.SYSTEM_PATH]
    variables = _variables(command[0], _SANDBOX_SETTINGS, path, caps, environment)
    descriptors: tuple[int, ...] = ()
    if socket and tuple(command[: len(forking.LOADER)]) == forking.LOADER:
        descriptors = start_template()
    if descriptors:
        (options["template"],) = descriptors
    words += ["--", *_under_keeper(command, options)]
    return Invocation(words, _marked(variables), Path("/"), descriptors=descriptors)


def start_template() -> tuple[int, ...]:
    _compile_sdk()
    bwrap = shutil.which("bwrap") or "bwrap"
    return forking.template(bwrap, _for_python(_SANDBOX_SETTINGS, sys.executable))


def _under_keeper(command: Sequence[str], options: Mapping[str, object]) -> list[str]:
    settings = (f"{name}={value}" for name, value in options.items())
    return [
        sys.executable,
        "-I",
        "-S",
        "-c",
        _KEEP,
        str(_KEEPERS_FOLDER),
        *settings,
        "--",
        *command,
    ]


def _variables(
    program: str, base: Mapping[str, str], path: Sequence[str], caps: Caps, own: Mapping[str, str]
) -> dict[str, str]:
    variables = {**_for_python(base, program), **own}
    variables["PATH"] = os.pathsep.join(dict.fromkeys([str(Path(sys.executable).parent), *path]))
    # The JVM sizes its heap by the machine, and would let garbage grow past the cap.
    heap = caps.memory * 3 // 5 >> 20
    variables["JAVA_TOOL_OPTIONS"] = f"-Xmx{heap}m -XX:ActiveProcessorCount=2"
    python_path = [*filter(None, [own.get("PYTHONPATH")]), *_python_path(program)]
    variables["PYTHONPATH"] = os.pathsep.join(python_path)
    return variables


def _for_python(base: Mapping[str, str], program: str) -> dict[str, str]:
    variables = {**base, **_SETTINGS, "PYTHONPATH": os.pathsep.join(_python_path(program))}
    if "ARENA_CORE" in os.environ:
        variables["ARENA_CORE"] = os.environ["ARENA_CORE"]
    if site.ENABLE_USER_SITE:
        variables["PYTHONUSERBASE"] = site.getuserbase()
    return variables


def _python_path(program: str) -> list[str]:
    """Our SDK, and whichever folders of the user's PYTHONPATH hold what it needs."""
    if program != sys.executable and Path(program).is_absolute() and "python" in Path(program).name:
        return []  # a Python of the bot's own choosing has its own SDK
    entries = filter(None, [arena.SDK_FOLDER, *os.environ.get("PYTHONPATH", "").split(os.pathsep)])
    folders = dict.fromkeys(Path(str(entry)).absolute() for entry in entries)
    return [str(f) for f in folders if any(f in each.parents[:2] for each in visible.packages())]


def _marked(variables: Mapping[str, str]) -> dict[str, str]:
    return {keeper.BOT_VARIABLE + name: value for name, value in variables.items()}


@lru_cache(maxsize=64)
def _runtime(name: str, _path: str | None) -> tuple[list[Path], list[str]]:
    programs = visible.programs(name)
    installed = [path for program in programs for path in visible.installation(program)]
    return programs, visible.mounts([*visible.system_and_python(), _KEEPERS_FOLDER, *installed])


def _counts_processes_by_namespace() -> bool:
    """Before Linux 5.14 the user's other processes count too, so the keeper alone holds the cap."""
    return [int(number) for number in re.findall(r"\d+", platform.release())[:2]] >= [5, 14]


@cache
def _sizes_folders(bwrap: str) -> bool:
    """With an older bubblewrap, the keeper alone holds the cap."""
    return b"--size" in subprocess.run([bwrap, "--help"], capture_output=True).stdout


@cache
def _compile_sdk() -> None:
    """A bot cannot store bytecode, and would compile the SDK at every launch."""
    if not sys.dont_write_bytecode:
        compileall.compile_dir(Path(arena.SDK_FOLDER, "arena_sdk"), quiet=2)


def spare_user() -> int | None:
    """Whom root's next sandbox runs as, since the kernel counts no processes against root.

    The root of a rootless container is an ordinary user to the kernel, and needs nobody else.
    """
    everyone = [b"0", b"0", b"4294967295"]
    if os.geteuid() == 0 and keeper.read_proc("self/uid_map").split() in (everyone, []):
        return secrets.choice(_SPARE_USERS)
    return None


@lru_cache(maxsize=1024)
def let_others_read(folder: Path, _inode: int) -> None:
    for path, status in own_folder.contents(folder):
        runs = stat.S_ISDIR(status.st_mode) or status.st_mode & stat.S_IXUSR
        mode = status.st_mode | stat.S_IROTH | (stat.S_IXOTH if runs else 0)
        if mode != status.st_mode and not stat.S_ISLNK(mode):
            path.chmod(stat.S_IMODE(mode))


def give(folder: Path, user: int, group: int) -> None:
    for path, _ in own_folder.contents(folder):
        os.chown(path, user, group, follow_symlinks=False)
