"""What a sandboxed bot can reach. Every file and listener that it tries is the test's own."""

import asyncio
import errno
import os
import shutil
import socket

import psutil
import pytest

from arena.errors import Failure
from arena.launch import probe
from arena.launch.build.command import run_build
from arena.launch.build.install import Program
from arena.model import FaultKind, Limits
from tests.launch.boxes import SANDBOXED, launched, need_sandbox, printed, python, run
from tests.support import ROOT, need

UNSANDBOXED = Limits(sandbox=False)


@pytest.fixture
def home(tmp_path):
    need_sandbox()
    (tmp_path / "bot").mkdir()
    return tmp_path / "bot"


def refusals(attempts, folder, limits=SANDBOXED):
    """For each line of Python, the name of the error that it met, or "done"."""
    code = f"""
        import ctypes, errno, fcntl, os, socket
        libc = ctypes.CDLL(None, use_errno=True)
        def call(result):
            if result < 0:
                raise OSError(ctypes.get_errno(), "")
        for attempt in {attempts!r}:
            try:
                exec(attempt)
                print("done")
            except OSError as error:
                print(errno.errorcode[error.errno])
    """
    return run(python(code), folder, limits).detail.splitlines()


def test_a_bot_reads_its_own_files_and_nobody_elses(home):
    others = [home.parent / "arena.db", home.parent / "rival" / "bot.py", ROOT / "pyproject.toml"]
    others[1].parent.mkdir()
    for file in (*others[:2], home / "weights"):
        file.touch(0o600)
    attempts = [
        "open('weights')",
        *(f"open({str(file)!r})" for file in others),
        "open(os.environ['ARENA_ADDRESS'][5:].replace('socket', 'neighbour'))",
        f"open('/proc/{os.getpid()}/cmdline')",
    ]
    assert refusals(attempts, home, UNSANDBOXED) == ["done"] * 6
    assert refusals(attempts, home) == ["done", *["ENOENT"] * 5]


def test_a_bot_writes_only_to_folders_that_end_with_it(home):
    ours = f"{home.parent}/written"
    read_only = [f"open('{folder}/new', 'w')" for folder in ("/.installed", "", "/dev")]
    kept = [
        f"open('{folder}/{home.parent.name}.state', 'x')" for folder in (".", "/tmp", "/dev/shm")
    ]
    for _launch in range(2):
        met = refusals([*read_only, *kept, f"open({ours!r}, 'w')"], home)
        assert met[:6] == ["EROFS"] * 3 + ["done"] * 3
    assert list(home.parent.rglob("*")) == [home]


def test_the_system_and_the_interpreter_are_mounted_read_only(home):
    check = "import os, sys; print(*(os.statvfs(p).f_flag & os.ST_RDONLY for p in sys.argv[1:]))"
    paths = ["/usr/bin", os.__file__, pytest.__file__, str(ROOT / "sdk" / "arena_sdk")]
    assert run((*python(check), *paths), home).detail.split() == ["1"] * 4


def test_a_bot_reaches_no_listener(home):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as abstract:
        abstract.bind("")  # the kernel picks a name, which is no file
        abstract.listen()
        attempts = [
            f"socket.socket().connect({tcp.getsockname()!r})",
            f"socket.socket(socket.AF_UNIX).connect({abstract.getsockname()!r})",
        ]
        assert refusals(attempts, home, UNSANDBOXED) == ["done"] * 2
        assert refusals(attempts, home) == ["ECONNREFUSED"] * 2


def test_channels_between_boxes_and_uncounted_memory_are_closed(home):
    keyctl = 250 if os.uname().machine == "x86_64" else 219
    attempts = {
        "os.memfd_create('hoard')": "ENOSYS",
        "call(libc.shmget(0, 4096, 0o600))": "ENOSYS",
        f"call(libc.syscall({keyctl}, -1))": "ENOSYS",
        "call(libc.syscall(425, 0, None))": "ENOSYS",  # io_uring_setup
        "call(libc.inotify_add_watch(-1, b'.', 1))": "ENOSYS",
        "socket.socket(socket.AF_VSOCK)": "EAFNOSUPPORT",
        "call(libc.unshare(0x10000000))": "EPERM",  # a user namespace, to mount more room in
    }
    assert refusals(list(attempts), home) == list(attempts.values())


def test_a_bots_file_locks_succeed_but_hold_nothing(home):
    import fcntl

    (home / "shared").write_bytes(bytes(5 << 20))  # too large to be copied
    flags = "fcntl.LOCK_SH | fcntl.LOCK_NB"
    attempts = [f"fcntl.{lock}(open('shared'), {flags})" for lock in ("flock", "lockf")]
    with (home / "shared").open("a") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        fcntl.lockf(held, fcntl.LOCK_EX)
        assert refusals(attempts, home, UNSANDBOXED) == [errno.errorcode[errno.EAGAIN]] * 2
        assert refusals(attempts, home) == ["done"] * 2


def test_a_bot_has_no_privilege_and_no_hold_on_its_keeper(home):
    attempts = {
        "assert 'CapEff:\\t' + '0' * 16 in open('/proc/self/status').read()": "done",
        "assert b'keeper' in open('/proc/1/cmdline', 'rb').read(); os.kill(1, 9)": "done",
        "open('/proc/1/fd/2', 'w')": "EACCES",
        "os.setpriority(os.PRIO_PROCESS, 1, 19)": "EPERM",
        "print('memory', file=__import__('sys').stderr, end=' ')": "memory done",
    }
    assert refusals(list(attempts), home) == list(attempts.values())


@pytest.mark.parametrize("limits", [SANDBOXED, UNSANDBOXED], ids=["on", "off"])
def test_a_bot_gets_its_own_variables_and_none_of_ours(home, monkeypatch, limits):
    for name in ("ARENA_DB", "ARENA_TOKEN", "PGPASSWORD", "ANYTHING"):
        monkeypatch.setenv(name, "a secret")
    variables = run(("env",), home, limits, (("DATA", str(home / "data")),)).detail
    assert "secret" not in variables
    assert {f"DATA={home}/data", "ARENA_TOKEN=a"} <= set(variables.splitlines())


def test_a_bots_variables_act_on_nothing_outside_the_sandbox(home):
    tracing = (("LD_DEBUG", "libs"), ("LD_DEBUG_OUTPUT", str(home.parent / "trace")))
    run(("true",), home, environment=tracing)
    assert not list(home.parent.glob("trace*"))
    run(("true",), home, UNSANDBOXED, tracing)
    assert len(list(home.parent.glob("trace*"))) == 1


def test_a_runtime_in_a_home_folder_works_and_shows_no_more_of_it(home, monkeypatch):
    user = home.parent / "user"
    runtime = user / ".nvm" / "v1"
    for folder in (runtime / "bin", runtime / "lib", user / "bin", user / "lib"):
        folder.mkdir(parents=True)
    (runtime / "lib" / "library").write_text("the library\n")
    (user / "lib" / "diary").write_text("the diary\n")
    for program in (runtime / "bin" / "runtime", user / "bin" / "loose"):
        program.write_text(f"#!/bin/sh\ncat {runtime}/lib/library {user}/lib/diary 2>/dev/null")
        program.chmod(0o755)
    (user / ".nvm" / "current").symlink_to("v1")
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("PATH", f"{user}/.nvm/current/bin:{user}/bin:{os.environ['PATH']}")
    assert run(("runtime",), home).detail == "the library\n"
    assert run(("loose",), home).message == "exited with status 1"


def test_a_command_opens_no_folder_that_is_not_on_the_path(home):
    private = home.parent / "bin" / "private"
    private.parent.mkdir()
    shutil.copy("/bin/true", private)
    assert run((str(private),), home).message.endswith("No such file or directory")


def test_node_starts_in_little_memory(home):
    need("node", "install Node.js")
    limits = Limits(memory=128 << 20, sandbox=True)
    assert run(("node", "-p", "6 * 7"), home, limits).detail == "42\n"


def test_java_starts_in_little_memory(home):
    need("java", "install a Java runtime")
    cause = run(("java", "-version"), home, Limits(memory=128 << 20, sandbox=True))
    assert cause.message.startswith("exited with status 0")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("for n in $(seq 130); do sleep 60 & done", "cap of 128 processes and threads"),
        ("for n in 1 2; do head -c 33M /dev/zero >/tmp/$n 2>&-; done", "64MB of temporary files"),
        ("exec truncate -s 65M /tmp/large", "cap of 64MB for one file"),
    ],
)
def test_a_program_in_any_language_that_dies_of_a_cap_is_told_which(home, script, words):
    cause = run(("sh", "-c", script), home)
    assert (cause.kind, words in cause.message) == (FaultKind.RESOURCE, True), cause


def test_pages_that_forked_processes_share_count_once(home):
    code = """
        import os, time
        hoard = b"x" * (40 << 20)
        for _ in range(2):
            if not os.fork():
                break
        time.sleep(0.5)
    """
    cause = run(python(code), home, Limits(memory=64 << 20, sandbox=True))
    assert cause.message == "exited with status 0"


def test_a_child_that_is_still_being_spawned_does_not_double_its_parents_memory(home):
    code = """
        import os
        os.mkfifo("/tmp/slow")
        os.system("(sleep 0.5; : > /tmp/slow) &")
        hoard = b"x" * (40 << 20)
        wait = (os.POSIX_SPAWN_OPEN, 0, "/tmp/slow", os.O_RDONLY, 0)
        os.posix_spawnp("true", ["true"], {}, file_actions=[wait])
    """
    cause = run(python(code), home, Limits(memory=64 << 20, sandbox=True))
    assert cause.message == "exited with status 0"


@pytest.mark.parametrize(
    ("limits", "work"),
    [
        (SANDBOXED, "os.fork() or (spend(0.2), print('spent'))"),
        (UNSANDBOXED, "os.fork() or (spend(0.2), print('spent'))"),
        (SANDBOXED, "[in_a_thread(0.001) for _ in range(200)], print('spent')"),
        (SANDBOXED, "[in_a_process(0.005) for _ in range(44)], print('spent')"),
    ],
)
def test_the_meter_counts_a_bots_children_and_threads_however_short_their_lives(home, limits, work):
    code = f"""
        import os, threading, time
        def spend(seconds):
            while time.thread_time() < seconds:
                pass
        def in_a_thread(seconds):
            thread = threading.Thread(target=spend, args=[seconds])
            thread.start(), thread.join()
        def in_a_process(seconds):
            os.wait() if os.fork() else (spend(seconds), os._exit(0))
        {work}
        time.sleep(60)
    """

    async def measure(process, output):
        await printed(process, output, "spent")
        while (usage := process.usage()).runnable:
            await asyncio.sleep(0.01)
        return usage.running

    assert 0.2 <= asyncio.run(launched(Program(home, python(code)), limits, measure)) < 0.5


def test_a_sandbox_that_fails_to_set_up_is_not_the_bots_fault(home, monkeypatch):
    broken = home.parent / "bwrap"
    broken.write_text("#!/bin/sh\necho 'bwrap: No permissions to create namespace' >&2; exit 1")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", f"{home.parent}:{os.environ['PATH']}")
    with pytest.raises(Failure, match="This machine could not start a bot: bwrap: No permissions"):
        run(("true",), home)
    with pytest.raises(Failure, match="No permissions"):
        run_build(["true"], home, SANDBOXED, {})
    assert "No permissions" in probe.problem()


@pytest.mark.parametrize("limits", [SANDBOXED, UNSANDBOXED], ids=["on", "off"])
def test_a_detached_child_ends_with_the_bot_that_left_it(home, limits):
    cause = run(("sh", "-c", "setsid sleep 100 & echo left; exit 3"), home, limits)
    assert cause.message == "exited with status 3: left"
    left = [each for each in psutil.process_iter(["cwd"]) if str(home) in str(each.info["cwd"])]
    assert left == []


@pytest.mark.parametrize("limits", [SANDBOXED, UNSANDBOXED], ids=["on", "off"])
@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            "print('cache: avoiding out of memory'); sys.exit(3)",
            "exited with status 3: cache: avoi",
        ),
        ("print('state=CHOOSEAGAIN'); os._exit(1)", "exited with status 1: state=CHOOSEAGAIN"),
        (
            "print('memory', 'space', 'signalled', sep='\\n'); os._exit(137)",
            "exited with status 137",
        ),
        ("os._exit(153)", "exited with status 153"),
        ("os.kill(os.getpid(), 9)", "was killed by SIGKILL"),
    ],
)
def test_what_a_bot_prints_and_its_status_never_name_a_cap(home, limits, code, message):
    cause = run(python(f"import os, sys; {code}"), home, limits)
    assert (cause.kind, cause.message[: len(message)]) == (FaultKind.CRASH, message)
