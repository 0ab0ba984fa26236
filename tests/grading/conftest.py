import contextlib
from unittest import mock

import pytest

from tests.intake.parcels import write, zipped


@pytest.fixture
def run(arena, workers):
    """`arena grade` on what a site gives out, with no bot launched. Any bot that starts passes."""

    def run(site, *words, against=("random=0",), more=None, roster=None, **options):
        files = zipped(site.download() | (more or {}))
        write(arena.folder, {"all.zip": files, "roster.csv": roster or site.roster()})
        words = ["--games", 2, "--tokens", 1, "--sandbox", "off", "--seed", "a class", *words]
        words += [f"--against={each}" for each in against]
        direct = contextlib.nullcontext(workers)
        with mock.patch("arena.tournament.workers.interface.open_workers", return_value=direct):
            return arena("grade", "all.zip", "--roster", "roster.csv", *words, **options)

    return run


@pytest.fixture
def upload(arena, run):
    """The marks that the site has, once it has taken the file."""

    def upload(site, *words, **options):
        upload.done = run(site, "--upload", "up.csv", *words, **options)
        return site.upload((arena.folder / "up.csv").read_bytes())

    return upload
