"""Puts compiled modules in the place of their sources, if the install could compile them.

A module is compiled if a `.pxd` file stands beside it. `sdk/hatch_build.py` does that. The `.py`
file stays the only source: in a checkout, editing any such file switches all of them back to the
interpreter until the next install.
"""

import os
import sys
import zlib
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

FOLDER = Path(__file__).with_name("_compiled")
CHECKSUMS = "checksums.txt"
"""In a checkout, a line for each source: its CRC and its path from the folder."""


def wanted() -> bool:
    return os.environ.get("ARENA_CORE", "").lower() != "interpreted"


def checksum(source: Path) -> str:
    return f"{zlib.crc32(source.read_bytes()):08x}"


def compiled() -> dict[str, Path]:
    """By module. None counts once a source has been edited, since they share their types."""
    suffix = EXTENSION_SUFFIXES[0]
    if not wanted() or not FOLDER.is_dir():
        return {}
    if (FOLDER / CHECKSUMS).exists():
        for line in (FOLDER / CHECKSUMS).read_text().splitlines():
            source = FOLDER / line[9:]
            # A sandbox shows the SDK's sources, but not the arena's.
            if source.exists() and checksum(source) != line[:8]:
                return {}
    return {file.name.removesuffix(suffix): file for file in FOLDER.glob(f"*{suffix}")}


MODULES = compiled()


class _Finder:
    @staticmethod
    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        return spec_from_file_location(name, MODULES[name]) if name in MODULES else None


if MODULES:
    sys.meta_path.insert(0, _Finder)
