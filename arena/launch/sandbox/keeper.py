"""The parent of one bot, which holds it to its caps and lets nothing of it outlive the arena.

Its arguments are `[NAME=VALUE...] -- COMMAND...`.

The arena holds the other end of standard input, which closes however the arena ends. Then, or when
the command exits or passes a cap, every descendant is killed. A death by signal n is reported as
status 128 + n. All that the bot prints goes to standard output, so standard error is the keeper's
alone: it says `started` there, and later `signalled`, or the name of a cap that was reached.

In the sandbox the keeper is process 1, which the bot cannot signal, and whose end is the end of
all. It imports little, and nothing of the arena's, since every launch waits for it.
"""

# pathlib and contextlib would double the time to start.
# ruff: noqa: PTH101, PTH103, PTH110, PTH115, PTH116, PTH123, PTH208, PTH211, SIM105

import ctypes
import marshal
import os
import select
import sys
from time import monotonic

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    import socket
else:  # the same without their enums, which take a third of the time to start
    import _signal as signal
    import _socket as socket

STARTED, SIGNALLED, MEMORY, TASKS, SPACE = "started", "signalled", "memory", "tasks", "space"
BOT_VARIABLE = "BOT_"
"""Marks the bot's variables, so that one such as LD_PRELOAD acts on nothing outside the sandbox."""
STREAMS = "STREAMS"
"""A variable that names two descriptors, if the bot plays over its standard input and output."""
TEMPORARY_FOLDERS = ("/tmp", "/dev/shm")
INSTALLED = "/.installed"
"""Where the sandbox shows the bot's files, from which its own folder is filled."""

_NOT_FOUND = 127
_KILLED = 128 + 9
_PR_SET_PDEATHSIG, PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_CHILD_SUBREAPER = 1, 4, 22, 36
_SECCOMP_MODE_FILTER, _KCMP_VM = 2, 1
_FASTEST_GROWTH = 4 << 30  # bytes a second: the nearer a bot is to its cap, the sooner we look
_SHORTEST_WAIT, _LONGEST_WAIT = 0.02, 0.25
_BYTES_PER_FILE = 1024  # of the kernel's memory, for even an empty one


def all_pids() -> set[int]:
    names = os.listdir("/proc") if sys.platform == "linux" else []
    return {int(name) for name in names if name.isdigit()}


def read_proc(path: str) -> bytes:
    """A file under /proc, or nothing if its process has ended or will not tell."""
    try:
        with open(f"/proc/{path}", "rb", buffering=0) as file:
            return file.read()
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""


class Tree:
    """The descendants of `root`. Each process is asked only once whose child it is."""

    def __init__(self, root: int, strangers: set[int]) -> None:
        self._root = root
        self._seen = strangers
        self._depths: dict[int, int] = {}

    def depths(self) -> dict[int, int]:
        """Each living member, with how far below the root it was first seen."""
        living = all_pids()
        depths = {pid: depth for pid, depth in self._depths.items() if pid in living}
        depths[self._root] = 0
        parents = {pid: _parent(pid) for pid in living - self._seen - depths.keys()}
        while found := [pid for pid, parent in parents.items() if parent in depths]:
            for pid in found:
                depths[pid] = depths[parents.pop(pid)] + 1
        # One whose parent ended meanwhile has a new parent by now, so it is asked again.
        self._seen = living - {
            pid for pid, parent in parents.items() if parent and parent not in living
        }
        self._depths = depths
        return depths


def _parent(pid: int) -> int:
    fields = read_proc(f"{pid}/stat").rpartition(b")")[2].split()
    return int(fields[1]) if fields else 0


def _sum(text: bytes, *names: bytes) -> int:
    parts = (text.partition(b"\n%s:" % name)[2].split(maxsplit=1) for name in names)
    return sum(int(part[0]) for part in parts if part)


class _Watch:
    """Measures the whole tree, which no rlimit does. Only the sandbox has `tasks` and `space`."""

    def __init__(self, options: dict[str, str]) -> None:
        self._memory = int(options[MEMORY])
        self._tasks = int(options.get(TASKS, 0))
        self._space = int(options.get(SPACE, 0))
        self._folders = [*TEMPORARY_FOLDERS] if self._space else []
        self._folders += [options["folder"]] if "fill" in options else []
        self._tree = Tree(os.getpid(), all_pids())
        self._layout: dict[int, int] = {}
        self._shared: dict[bytes, int] = {}
        self.due = monotonic() + _SHORTEST_WAIT

    def passed(self, *, or_reached: bool = False) -> str | None:
        """The cap that the bot is beyond."""
        statuses = {pid: _status(pid) for pid, depth in self._tree.depths().items() if depth}
        tasks = 1 + sum(_sum(status, b"Threads") for status in statuses.values())
        stored = 0
        for folder in self._folders:
            disk = os.statvfs(folder)
            used = (disk.f_blocks - disk.f_bfree) * disk.f_frsize
            if used + or_reached > self._space:
                return SPACE
            stored += used + (disk.f_files - disk.f_ffree) * _BYTES_PER_FILE
        if self._tasks and tasks + 2 * or_reached > self._tasks:  # the bot itself has just gone
            return TASKS
        room = self._memory - stored - self._shared_size(statuses)
        private = sum(map(_private, statuses.values()))
        if private > room and len(statuses) > 1:
            apart = (each for each in statuses.items() if not _borrows_memory(*each))
            private = sum(_fair_share(*each) for each in apart)
        room -= private
        self.due = monotonic() + min(max(room / _FASTEST_GROWTH, _SHORTEST_WAIT), _LONGEST_WAIT)
        return MEMORY if room < 0 else None

    def _shared_size(self, statuses: dict[int, bytes]) -> int:
        """Shared mappings count in full: their pages stay when no process has them resident."""
        layout = {pid: _sum(status, b"VmSize") for pid, status in statuses.items()}
        if layout != self._layout:
            self._layout, before, self._shared = layout, self._shared, {}
            for pid in statuses:
                for inode, extent in _shared_mappings(pid):
                    known = (before.get(inode, 0), self._shared.get(inode, 0))
                    self._shared[inode] = max(extent, *known)
        mapped = sum(self._shared.values())
        # The largest, as a sum would count a page for each process that has it.
        return max([mapped, *(_sum(status, b"RssShmem") << 10 for status in statuses.values())])


def _shared_mappings(pid: int) -> list[tuple[bytes, int]]:
    found = []
    maps = read_proc(f"{pid}/maps")
    for line in maps.splitlines() if b" (deleted)" in maps else ():
        if line.endswith(b" /dev/zero (deleted)"):
            span, _, offset, _, inode = line.split()[:5]
            start, end = span.split(b"-")
            found.append((inode, int(offset, 16) + int(end, 16) - int(start, 16)))
    return found


def _status(pid: int) -> bytes:
    status = read_proc(f"{pid}/status")
    if b"\nRssAnon:" not in status and _sum(status, b"Threads") > 1:
        # Its first thread has ended, and only the others know of its memory.
        try:
            threads = os.listdir(f"/proc/{pid}/task")
        except (FileNotFoundError, ProcessLookupError):
            return status
        return read_proc(f"{pid}/task/{threads[-1]}/status") if threads else status
    return status


def _private(status: bytes) -> int:
    """Pages of files are left out: the kernel shares them, and takes them back at need."""
    return _sum(status, b"RssAnon", b"VmSwap", b"VmPTE") << 10


def _borrows_memory(pid: int, status: bytes) -> bool:
    """Between vfork and exec, a child shows all its parent's memory as its own."""
    kcmp = {"x86_64": 312, "aarch64": 272, "riscv64": 272}.get(os.uname().machine)
    parent = _sum(status, b"PPid")
    return bool(kcmp) and ctypes.CDLL(None).syscall(kcmp, pid, parent, _KCMP_VM, None, None) == 0


def _fair_share(pid: int, status: bytes) -> int:
    """Counts once the pages that forked processes have in common. It is slow."""
    rollup = read_proc(f"{pid}/smaps_rollup")
    if b"Pss_Anon" not in rollup:
        return _private(_status(pid))
    return (_sum(rollup, b"Pss_Anon", b"SwapPss") + _sum(status, b"VmPTE")) << 10


def call(name: str, *arguments: object) -> None:
    """Call the C library."""
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def prctl(option: int, value: int, pointer: object = None) -> None:
    if sys.platform == "linux":
        call("prctl", option, ctypes.c_ulong(value), pointer, None, None)


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("program", ctypes.c_char_p))


def confine(options: dict[str, str]) -> None:
    """Put on ourselves what the bot is to inherit, so that a failure here is not taken for its."""
    import resource

    def lower(limit: int, value: int) -> None:
        hard = resource.getrlimit(limit)[1]
        value = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(limit, (value, value))

    lower(resource.RLIMIT_CORE, 0)
    try:
        with open("/proc/self/oom_score_adj", "wb", buffering=0) as file:
            file.write(b"1000")  # if the machine runs out after all, bots go first
    except OSError:
        pass
    if "user" in options:
        user = int(options["user"])
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    os.chdir(options.get("folder", "."))
    for name, limit in (
        ("file_size", resource.RLIMIT_FSIZE),
        ("open_files", resource.RLIMIT_NOFILE),
        ("processes", resource.RLIMIT_NPROC),
    ):
        if name in options:
            lower(limit, int(options[name]))
    if "seccomp" in options:
        prctl(PR_SET_DUMPABLE, 0)  # shuts the bot out of our memory and our descriptors
        program = bytes.fromhex(options["seccomp"])
        described = _Filter(len(program) // 8, program)
        prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(described))


def _fill(source: str, target: str) -> None:
    """Copy all that is not mounted there."""
    for entry in os.scandir(source):
        copy, status = f"{target}/{entry.name}", entry.stat(follow_symlinks=False)
        if entry.is_symlink():
            os.symlink(os.readlink(entry), copy)
        elif os.path.exists(copy) and os.stat(copy).st_dev != os.stat(target).st_dev:
            continue
        elif entry.is_dir():
            os.makedirs(copy, exist_ok=True)
            _fill(entry.path, copy)
        elif entry.is_file():
            with open(entry, "rb") as original, open(copy, "wb") as file:
                file.write(original.read())
            os.chmod(copy, status.st_mode & 0o777 | 0o600)
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))


def detach() -> None:
    """Leave a bot's process nothing of the keeper's but its standard output."""
    os.dup2(1, 2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.setsid()


def execute(command: list[str], variables: dict[str, str]) -> None:
    try:
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execvpe(command[0], command, variables)
    except OSError as error:
        os.write(2, os.fsencode(f"cannot run {command[0]}: {error.strerror}\n"))
    finally:
        os._exit(_NOT_FOUND)


def _start(options: dict[str, str], command: list[str]) -> int:
    variables = {
        name.removeprefix(BOT_VARIABLE): value
        for name, value in os.environ.items()
        if name.startswith(BOT_VARIABLE)
    }
    if "template" in options and (bot := _adopt(options, command, variables)):
        return bot
    streams = [int(number) for number in os.environ.get(STREAMS, "").split()]
    if bot := os.fork():
        for stream in streams:
            os.close(stream)
        return bot
    try:
        detach()
        for standard, stream in enumerate(streams):
            os.dup2(stream, standard)
            os.close(stream)
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        execute(command, variables)
    finally:
        os._exit(_NOT_FOUND)


def _adopt(options: dict[str, str], command: list[str], variables: dict[str, str]) -> int:
    """Have the template fork the bot. 0 if it cannot, as before Linux 5.8."""
    template = socket.socket(fileno=int(options["template"]))
    line, far_end = socket.socketpair()
    try:
        descriptors = (os.pidfd_open(os.getpid()), 1, far_end.fileno())
        packed = b"".join(each.to_bytes(4, sys.byteorder) for each in descriptors)
        template.sendmsg([b"?"], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, packed)])
        far_end.close()
        line.sendall(marshal.dumps((options, command, variables)))
        line.shutdown(socket.SHUT_WR)
        return int(line.recv(64, socket.MSG_WAITALL) or 0)
    except (OSError, AttributeError):  # some builds of Python have no pidfd_open
        return 0
    finally:
        for each in (template, line, far_end):
            each.close()


def _report(word: str) -> None:
    os.write(2, f"{word}\n".encode())


def _wait(bot: int, signals: int, watch: _Watch) -> int:
    """The bot's status, or that of a kill if it passes a cap or the arena lets go."""
    while 0 not in (ready := select.select([0, signals], [], [], _until(watch.due))[0]):
        if ready:
            os.read(signals, 512)
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == bot:
                code = os.waitstatus_to_exitcode(ended[1])
                if code and (cap := watch.passed(or_reached=True)):
                    _report(cap)
                if code < 0:
                    _report(SIGNALLED)
                return code if code >= 0 else 128 - code
            if not _until(watch.due):
                os.kill(os.getpid(), signal.SIGCHLD)  # the rest can wait until we have looked
                break
        if not _until(watch.due) and (cap := watch.passed()):
            _report(cap)
            break
    return _KILLED


def _until(moment: float) -> float:
    return max(moment - monotonic(), 0)


def _kill(pid: int) -> None:
    for target in (-pid, pid):
        try:
            os.kill(target, signal.SIGKILL)
        except OSError:
            pass


def _kill_descendants(bot: int) -> None:
    _kill(bot)
    while children := [pid for pid in all_pids() if _parent(pid) == os.getpid()]:
        for child in children:
            _kill(child)
        for child in children:
            os.waitpid(child, 0)


def main(words: list[str]) -> int:
    split = words.index("--")
    options = dict(word.split("=", 1) for word in words[:split])
    prctl(_PR_SET_CHILD_SUBREAPER, 1)  # orphans, detached ones too, become our children
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    confine(options)
    if "fill" in options:
        _fill(INSTALLED, options["folder"])
    watch = _Watch(options)
    bot = _start(options, words[split + 1 :])
    try:
        _report(STARTED)
        return _wait(bot, signals, watch)
    finally:
        if os.getpid() != 1:
            _kill_descendants(bot)
