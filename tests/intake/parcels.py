"""Submissions, packed as people pack them."""

import io
import json
import stat
import warnings
import zipfile
from dataclasses import dataclass

BOT = b"""from arena_sdk import Bot

class Mine(Bot):
    def play(self, view):
        return view.legal_moves[0]
"""


@dataclass
class LinkTo:
    target: str


def write(folder, files):
    for path, content in files.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, LinkTo):
            file.symlink_to(content.target)
        else:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(files, method=zipfile.ZIP_DEFLATED, names_in=None, extra=b""):
    """With `names_in`, names are in that encoding and the zip does not say so."""

    class Info(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            if names_in:
                return self.filename.encode(names_in), self.flag_bits
            return super()._encodeFilenameFlags()

    data = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(data, "w") as archive:
        for path, content in files.items() if isinstance(files, dict) else files:
            info = Info(path)
            info.extra = extra
            if isinstance(content, LinkTo):
                info.external_attr, content = stat.S_IFLNK << 16, content.target
            archive.writestr(info, content, method)
    return data.getvalue()


def notebook(*code):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in code]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "My (bot"}, *cells]}).encode()
