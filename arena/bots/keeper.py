"""The parent of one bot, which sees to it that nothing of the bot outlives the arena.

    python -I -S keeper.py COMMAND...

The arena holds the other end of standard input, which closes however the arena ends. Then, or when
the command exits, every descendant is killed. A death by signal n is reported as status 128 + n.
It runs as a script, and imports little, since every launch waits for it.
"""

import ctypes
import os
import select
import signal
import sys

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
NOT_FOUND = 127


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _become(command: list[str]) -> None:
    os.setpgid(0, 0)
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        os.write(2, os.fsencode(f"cannot run {command[0]}: {error.strerror}\n"))
    os._exit(NOT_FOUND)


def _children() -> list[int]:
    found = []
    for name in os.listdir("/proc") if sys.platform == "linux" else ():  # noqa: PTH208
        try:
            with open(f"/proc/{int(name)}/stat", "rb") as stat:  # noqa: PTH123
                if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    found.append(int(name))
        except (OSError, ValueError, IndexError):
            continue
    return found


def _kill(pid: int) -> None:
    for target in (-pid, pid):
        try:  # noqa: SIM105
            os.kill(target, signal.SIGKILL)
        except OSError:
            pass


def _wait(bot: int, signals: int) -> int:
    """The bot's status, or that of a kill if the arena lets go first."""
    while 0 not in select.select([0, signals], [], [])[0]:
        os.read(signals, 512)
        pid = -1
        while pid:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == bot:
                code = os.waitstatus_to_exitcode(status)
                return code if code >= 0 else 128 - code
    return 128 + signal.SIGKILL


def main(command: list[str]) -> int:
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)  # orphans, detached ones too, become our children
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    bot = os.fork()
    if bot == 0:
        _become(command)
    status = _wait(bot, signals)
    _kill(bot)
    while children := _children():
        for child in children:
            _kill(child)
        for child in children:
            os.waitpid(child, 0)
    return status


if __name__ == "__main__":
    os._exit(main(sys.argv[1:]))
