"""Opens a zip as a tree, in memory: nothing in it is ever unpacked by its own path."""

import io
import re
import shutil
import stat
import struct
import unicodedata
import zlib
from collections import defaultdict
from functools import partial
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from arena.intake import allowance
from arena.intake.tree import Entry, File, Folder, Link
from arena.model import CannotStart, reasons
from arena.textfiles.decoding import FILE_NAMES, encoding_of

MAX_ZIP_BYTES = 256 << 20
MAX_ZIP_ENTRIES = 100_000
"""Far more than a bot's files, since a zip may hold clutter, or a whole class."""

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH = 0x7075
_DIRECTORY_RECORD = b"PK\x01\x02"
_DEEPEST = 100
_LONGEST_LINK = 1024
_USUAL_RATIO, _WORK_OF_FILLER = 20, 3
_LARGEST_DIRECTORY = 32 << 20
_MOST_PARTS = 20 * MAX_ZIP_ENTRIES
_DAMAGE = (
    BadZipFile,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
    struct.error,
    zlib.error,
)

_Member = tuple[list[str], ZipInfo]


class _Packed(io.BytesIO):
    """Measures the zip's directory as it is read, since parsing it costs a kilobyte an entry."""

    opening = True

    def read(self, size: int | None = -1) -> bytes:
        if not self.opening:
            return super().read(size)
        data = super().read(size and min(size, _LARGEST_DIRECTORY))
        entries, parts = data.count(_DIRECTORY_RECORD), data.count(b"/") + data.count(b"\\")
        if len(data) == _LARGEST_DIRECTORY or entries > MAX_ZIP_ENTRIES or parts > _MOST_PARTS:
            raise CannotStart(reasons.ZIP_TOO_FULL(limit=MAX_ZIP_ENTRIES))
        allowance.spend(allowance.ENTRY_BYTES * entries + 100 * parts + 4 * len(data))
        return data


def unzip(file: File) -> Folder:
    """Raises `CannotStart`, now or when a damaged file in it is read."""
    if file.size > MAX_ZIP_BYTES:
        raise CannotStart(reasons.ZIP_TOO_LARGE(size=file.size, limit=MAX_ZIP_BYTES))
    packed = _Packed(file.read())
    try:
        archive = ZipFile(packed)
        packed.opening = False
        named = [(_name(info), info) for info in archive.infolist()]
    except _DAMAGE:
        raise CannotStart(reasons.NOT_A_ZIP) from None
    raw_names = b" ".join(name for name, _ in named if isinstance(name, bytes))
    encoding = encoding_of(raw_names, FILE_NAMES, f"the names in {file.name}")
    members = [(_parts(name, encoding), info) for name, info in named]
    return Folder(file.name, partial(_list, archive, members, 0))


def _name(info: ZipInfo) -> str | bytes:
    """Bytes, if the zip does not state their encoding, as on macOS and Windows.

    `info.filename` depends on the system, and heeds the Unicode Path field only from Python 3.12.
    """
    in_utf8 = info.flag_bits & _UTF8_NAME
    raw, extra = info.orig_filename.encode("utf-8" if in_utf8 else "cp437"), info.extra
    name, at = raw.decode() if in_utf8 else raw, 0
    while at + 4 <= len(extra):
        kind, length = struct.unpack_from("<HH", extra, at)
        field, at = extra[at + 4 : at + 4 + length], at + 4 + length
        # The checksum tells whether the entry was renamed by a tool that left the field behind.
        if kind == _UNICODE_PATH and struct.unpack_from("<BL", field) == (1, zlib.crc32(raw)):
            name = field[5:].decode() or name
    return name


def _parts(name: str | bytes, encoding: str) -> list[str]:
    """The names on the way to an entry. A folder's last is empty."""
    text = name.decode(encoding, "replace") if isinstance(name, bytes) else name
    path = text.partition("\0")[0].replace("\\", "/")
    if path.count("/") > _DEEPEST:
        raise CannotStart(reasons.PATH_TOO_LONG(path=path))
    *folders, last = path.split("/")
    if ".." in (*folders, last) or re.match("/.|[A-Za-z]:/", path):
        raise CannotStart(reasons.PATH_OUTSIDE(path=path))
    return [*(part for part in folders if part not in ("", ".")), "" if last == "." else last]


def _list(archive: ZipFile, members: list[_Member], depth: int) -> list[Entry]:
    entries: list[Entry] = []
    folders = defaultdict(list)
    for parts, info in members:
        if len(parts) > depth + 1:
            folders[parts[depth]].append((parts, info))
        elif name := unicodedata.normalize("NFC", parts[depth]):
            read = partial(_read, archive, info, name)
            if stat.S_ISLNK(info.external_attr >> 16) and info.file_size <= _LONGEST_LINK:
                entries.append(Link(name, read().decode(errors="replace")))
            else:
                entries.append(File(name, info.file_size, read))
    # Some tools list a folder as an empty file too.
    entries = [e for e in entries if not (isinstance(e, File) and not e.size and e.name in folders)]
    for name, inside in folders.items():
        listing = partial(_list, archive, inside, depth + 1)
        entries.append(Folder(unicodedata.normalize("NFC", name), listing))
    return entries


def _read(archive: ZipFile, info: ZipInfo, name: str) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise CannotStart(reasons.LOCKED_ZIP)
    # With the other methods, `zipfile` unpacks all there is, whatever size the entry declares.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise CannotStart(reasons.ODD_METHOD(path=name))
    if info.file_size > MAX_ZIP_BYTES:  # storing a file takes three times its size in memory
        raise CannotStart(reasons.FILE_TOO_LARGE(path=name, limit=MAX_ZIP_BYTES))
    # Filler costs nothing to send, so it counts for more, or a few small zips could fill memory.
    filler = max(0, info.file_size - _USUAL_RATIO * info.compress_size)
    allowance.spend(info.file_size + _WORK_OF_FILLER * filler)
    try:
        with archive.open(info) as stream, io.BytesIO() as unpacked:
            shutil.copyfileobj(stream, unpacked)  # reading it at once would hold it twice
            return unpacked.getvalue()
    except _DAMAGE:
        raise CannotStart(reasons.DAMAGED_ENTRY(path=name)) from None
