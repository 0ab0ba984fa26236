"""The system calls that a sandboxed bot is refused, as a seccomp filter in classic BPF.

Namespaces leave a few channels open between boxes, and a few kinds of memory that belong to no
process. Most refusals say "not implemented", which runtimes take as a cue to use an older call.

File locks appear to succeed but lock nothing, so that SQLite still opens its files.
"""

import errno
import platform
import struct
import sys
from collections.abc import Iterable
from functools import cache

# Each machine's audit code, and its column in the tables below.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1), "riscv64": (0xC00000F3, 1)}
_ABSENT = {
    # Channels between boxes.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "inotify_add_watch": (254, 27),
    "fanotify_init": (300, 262),
    "syslog": (103, 116),
    # Memory that no process is charged for.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "mq_open": (240, 180),
    # Ways round this filter.
    "io_uring_setup": (425, 425),
    "clone3": (435, 435),
    # Much kernel, and of no use to a bot.
    "ptrace": (101, 117),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
_FORBIDDEN = {
    # With these a bot could starve its keeper.
    "setpriority": (141, 140),
    "sched_setscheduler": (144, 119),
    "sched_setattr": (314, 274),
}
_SOCKET, _CLONE, _UNSHARE, _FLOCK, _FCNTL = (41, 198), (56, 220), (272, 97), (73, 32), (72, 25)
_FAMILIES = (1, 2, 10, 16)  # unix, IPv4, IPv6 and netlink, which the namespace confines
_CLONE_NEWUSER = 0x10000000
_SET_LOCK = (6, 7, 37, 38)  # F_SETLK and F_OFD_SETLK, and their waiting forms
_SET_WATCH = (1024, 1026)  # F_SETLEASE and F_NOTIFY
_X32_CALLS = 0x40000000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_ALLOW, _ERROR = 0x7FFF0000, 0x00050000
_PRETEND = _ERROR | 0  # succeeds, and does nothing


def supported() -> bool:
    return platform.machine() in _MACHINES and sys.maxsize > 1 << 32


@cache
def program(*, real_locks: bool) -> bytes:
    """A lock on a system file can be seen from another box. SQLite needs its locks to succeed."""
    architecture, column = _MACHINES[platform.machine()]
    absent, forbidden = _ERROR | errno.ENOSYS, _ERROR | errno.EPERM
    new_user = _step(_LOAD, _FIRST_ARGUMENT) + _answer(_IF_ANY_BIT, [_CLONE_NEWUSER], forbidden)
    sockets = (
        _step(_LOAD, _FIRST_ARGUMENT)
        + _answer(_IF_EQUAL, _FAMILIES, _ALLOW)
        + _step(_RETURN, _ERROR | errno.EAFNOSUPPORT)
    )
    locks = (
        _step(_LOAD, _SECOND_ARGUMENT)
        + _answer(_IF_EQUAL, _SET_LOCK, _ALLOW if real_locks else _PRETEND)
        + _answer(_IF_EQUAL, _SET_WATCH, _ERROR | errno.EINVAL)
    )
    steps = [
        _step(_LOAD, _ARCHITECTURE),
        _step(_IF_EQUAL, architecture, skip_if_so=1),
        _step(_RETURN, absent),
        _step(_LOAD, _NUMBER),
        _answer(_IF_AT_LEAST, [_X32_CALLS], absent),
        _answer(_IF_EQUAL, (call[column] for call in _ABSENT.values()), absent),
        _answer(_IF_EQUAL, (call[column] for call in _FORBIDDEN.values()), forbidden),
        _answer(_IF_EQUAL, [_FLOCK[column]], _ALLOW if real_locks else _PRETEND),
        _examine(_CLONE[column], new_user),
        _examine(_UNSHARE[column], new_user),
        _examine(_SOCKET[column], sockets),
        _examine(_FCNTL[column], locks),
        _step(_RETURN, _ALLOW),
    ]
    return b"".join(steps)


def _step(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if_so, skip_if_not, value)


def _answer(test: int, values: Iterable[int], result: int) -> bytes:
    return b"".join(_step(test, value, skip_if_not=1) + _step(_RETURN, result) for value in values)


def _examine(call: int, steps: bytes) -> bytes:
    """For one call, run `steps`, and allow it if they give no answer."""
    steps += _step(_RETURN, _ALLOW)
    return _step(_IF_EQUAL, call, skip_if_not=len(steps) // 8) + steps
