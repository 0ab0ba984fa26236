"""A bot's files, as one download."""

import io
from collections.abc import Mapping
from zipfile import ZipFile

from fastapi import Response


def zipped(files: Mapping[str, bytes]) -> bytes:
    with io.BytesIO() as packed:
        with ZipFile(packed, "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
        return packed.getvalue()


def download(name: str, content: bytes) -> Response:
    """`name` must be safe in a header. The browser saves the content, and never shows it."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return Response(content, media_type="application/octet-stream", headers=headers)
