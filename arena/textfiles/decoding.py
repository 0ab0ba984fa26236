"""Bytes as text, however an editor or a zip tool saved them."""

import logging

import chardet

from arena.text import one_line

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_EAST_ASIAN = ("cp932", "gb18030", "cp949", "big5hkscs")
# Each further code page makes a short Western name likelier to be misread.
TEXT = (*_UNICODE, "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "iso8859-9", *_EAST_ASIAN)
CODE = (*_UNICODE, "cp1252", "cp1251", *_EAST_ASIAN)
FILE_NAMES = ("ascii", "utf-8", "cp850", "cp437", "cp866", *_EAST_ASIAN)
_log = logging.getLogger(__name__)


class Misread(ValueError):
    """What is wrong with a file, in words that follow its name."""


def encoding_of(data: bytes, among: tuple[str, ...], source: str = "") -> str:
    """A code page is only a guess, so the user is told of it, if the `source` has a name."""
    found = chardet.detect(
        data,
        include_encodings=among,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )
    encoding = found["encoding"] or "utf-8"
    if source and encoding not in _UNICODE and not data.isascii():
        _log.warning(
            "Read %s as %s. If that looks wrong, save it as UTF-8.", one_line(source), encoding
        )
    return encoding


def decode(data: bytes, source: str = "", among: tuple[str, ...] = CODE) -> str:
    """The text in `data`, with no byte-order mark and with `\\n` lines."""
    text = data.decode(encoding_of(data, among, source), errors="replace").removesuffix("\x1a")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
