"""What went wrong in a bot's code, put into words for its author."""

import contextlib
import os
import re
import sys
import traceback
from pathlib import Path

from arena_sdk._runtime import caps, cells
from arena_sdk.rules import View
from arena_sdk.rules.moves import why_illegal
from arena_sdk.v1 import referee_pb2 as pb

_SDK = str(Path(__file__).parents[1])
_STANDARD_LIBRARY = str(Path(os.__file__).parent) + os.sep
_PACKAGES = {"site-packages", "dist-packages", ".arena-packages"}
_KEYBOARD_HINTS = {
    "EOFError: EOF when reading a line": "; a bot has no keyboard, so it cannot call input()",
    "bdb.BdbQuit": "; breakpoint() works only in `arena bot debug`",
}


class TimeUp(BaseException):
    """Raised inside a bot whose time has run out. `except Exception` does not catch it."""


def illegal(move: object, view: View) -> pb.Failure:
    message = why_illegal(move, view.hand, view.legal_moves)
    return pb.Failure(kind=pb.FAILURE_KIND_ILLEGAL, message=_sendable(message, 500))


def raised(error: BaseException) -> pb.Failure:
    report = _report(error)
    own = [frame for frame in report.stack if _is_the_authors(frame)]
    place = f" at {cells.place(own[-1].filename, own[-1].lineno or 0)}" if own else ""
    summary = _without_folders("".join(report.format_exception_only())).strip().splitlines()[0]
    if isinstance(error, TimeUp):
        kind, message = pb.FAILURE_KIND_TIMEOUT, f"was interrupted{place}"
    elif cap := caps.reached(error):
        kind, message = pb.FAILURE_KIND_RESOURCE, f"{cap}{place}: {summary}"
    else:
        kind, message = pb.FAILURE_KIND_ERROR, f"raised an exception{place}: {summary}"
        message += _KEYBOARD_HINTS.get(summary, "")
    detail = _text(report)[-8000:]
    return pb.Failure(kind=kind, message=_sendable(message, 500), detail=_sendable(detail, 8000))


def trace(error: BaseException) -> str:
    """A traceback that starts and ends at the author's own code."""
    return _text(_report(error))


def _text(report: traceback.TracebackException) -> str:
    return _without_folders("".join(report.format()))


def _without_folders(text: str) -> str:
    """The bot may run on somebody else's machine, whose folders are not its author's to know."""
    folders = {*sys.path, str(Path(_SDK).parent)}
    with contextlib.suppress(OSError):  # the bot may have removed the folder
        folders.add(str(Path.cwd()))
    for folder in sorted(map(str, folders), key=len, reverse=True):
        if Path(folder).is_absolute() and Path(folder).name:
            text = re.sub(rf"(?<![\w/.]){re.escape(folder + os.sep)}", "", text)
    return text


def _report(error: BaseException) -> traceback.TracebackException:
    report = traceback.TracebackException.from_exception(error)
    while report.stack and _is_ours(report.stack[0]):
        del report.stack[0]
    if report.stack and isinstance(error, TimeUp):
        del report.stack[-1]  # the signal handler
    if any(map(_is_the_authors, report.stack)):
        while not _is_the_authors(report.stack[-1]):
            del report.stack[-1]
    return report


def _is_the_authors(frame: traceback.FrameSummary) -> bool:
    """Not the SDK's, Python's or a package's. Compiled and generated code has no file to open."""
    file = frame.filename
    if _is_ours(frame) or file.startswith((_STANDARD_LIBRARY, "<")):
        return False
    return not (file.endswith((".pyx", ".pxd", ".pxi")) or _PACKAGES.intersection(Path(file).parts))


def _is_ours(frame: traceback.FrameSummary) -> bool:
    """A compiled frame has no true path, but its name starts with its module's."""
    return frame.filename.startswith(_SDK) or frame.name.startswith("arena_sdk.")


def _sendable(text: str, length: int) -> str:
    # Protobuf refuses lone surrogates, which file names and exceptions can hold.
    return text[:length].encode(errors="backslashreplace").decode()
