"""Bytes as text, however an editor or a zip tool saved them."""

import codecs
import logging
import re

from arena.text import one_line

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_EAST_ASIAN = ("cp932", "gb18030", "cp949", "big5hkscs")
# Each further code page makes a short Western name likelier to be misread.
TEXT = (*_UNICODE, "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "iso8859-9", *_EAST_ASIAN)
CODE = (*_UNICODE, "cp1252", "cp1251", *_EAST_ASIAN)
FILE_NAMES = ("ascii", "utf-8", "cp850", "cp437", "cp866", *_EAST_ASIAN)
_SAMPLE = 1 << 16
_NOT_PLAIN = re.compile(rb"[\0\x80-\xff]")
_log = logging.getLogger(__name__)


class Misread(ValueError):
    """What is wrong with a file, in words that follow its name."""


def encoding_of(data: bytes, among: tuple[str, ...], source: str = "") -> str:
    """A code page is only a guess, so the user is told of it, if the `source` has a name."""
    if b"\0" not in data and _is_utf8(data):
        return "utf-8"
    import chardet  # slow to import, and seldom needed

    found = chardet.detect(
        _telling_part(data),
        include_encodings=among,
        max_bytes=_SAMPLE + 1,
        prefer_superset=True,
        compat_names=False,
    )
    encoding = found["encoding"] or "utf-8"
    if source and encoding not in _UNICODE and not data.isascii():
        _log.warning(
            "Read %s as %s. If that looks wrong, save it as UTF-8.", one_line(source), encoding
        )
    return encoding


def _is_utf8(data: bytes) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(data), _SAMPLE):
            decoder.decode(data[start : start + _SAMPLE], final=start + _SAMPLE >= len(data))
    except UnicodeDecodeError:
        return False
    return True


def _telling_part(data: bytes) -> bytes:
    """Of a long file, the part where it stops being ASCII. Guessing is slow, and needs no more."""
    first = _NOT_PLAIN.search(data) if len(data) > _SAMPLE else None
    start = max(0, first.start() - 1024) // 4 * 4 if first else 0
    return data[start : start + _SAMPLE]


def decode(data: bytes, source: str = "", among: tuple[str, ...] = CODE) -> str:
    """The text in `data`, with no byte-order mark and with `\\n` lines."""
    text = data.decode(encoding_of(data, among, source), errors="replace").removesuffix("\x1a")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
