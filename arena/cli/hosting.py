"""Runs the server for `arena serve`, from its flags to its last line."""

from __future__ import annotations

import contextlib
import logging
import os
import signal
from dataclasses import replace

from arena import quantities
from arena.cli.settings import Choices, whole
from arena.cli.workers import open_workers
from arena.errors import BadInput
from arena.intake import snapshot
from arena.launch.sandbox import probe
from arena.server.app import serving
from arena.server.listening import Listening
from arena.server.log import journal
from arena.server.terms import Terms
from arena.store.database import open_database

log = logging.getLogger("arena.server")


class _Terminated(KeyboardInterrupt):
    """Unlike Ctrl-C, SIGTERM is a server's usual end."""


def terms(
    choices: Choices,
    bots_per_owner: int | None,
    max_upload: str | None,
    max_stored: str | None,
    max_per_hour: int | None,
    ladder_games: int | None,
) -> Terms:
    """Raises `BadInput` at the first choice that makes no sense."""
    unsafe = None if choices.sandbox == "off" else probe.problem()
    if unsafe and choices.sandbox == "on":
        raise BadInput(f"--sandbox on cannot be met. {unsafe}")
    if unsafe and choices.sandbox in (None, "auto"):
        choices = replace(choices, sandbox="off")  # only the built-in bots will run
    usual = Terms(choices.settings())
    return Terms(
        usual.settings,
        unsafe,
        choices.worker_count(),
        whole("--bots-per-owner", bots_per_owner, usual.bots_per_owner, 1, 1000),
        _size("--max-upload", max_upload, usual.max_upload, snapshot.MAX_BYTES),
        _size("--max-stored", max_stored, usual.max_stored, 1 << 50),
        whole("--max-per-hour", max_per_hour, usual.max_per_hour, 1, 10**6),
        whole("--ladder-games", ladder_games, usual.ladder_games, 1, 10**9),
    )


def host(
    place: str, terms: Terms, listening: Listening, choices: Choices, *, grpc_optional: bool
) -> None:
    if choices.cluster:
        with open_workers(choices):  # a wrong address is told now, not at the first submission
            pass
    # A database that is only to be shown may well be read-only.
    db = open_database(place, writing=not os.path.isfile(place))  # noqa: PTH113
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        with (
            contextlib.closing(db),
            journal(),
            contextlib.suppress(_Terminated),
            serving(
                db, terms, listening, lambda: open_workers(choices), grpc_optional=grpc_optional
            ) as server,
        ):
            entrants = f"\nEntrants: {server.address}" if server.address else ""
            print(f"Site: {server.site}{entrants}", flush=True)
            log.info("Serving %s.", db.label)
            try:
                server.ladder.run()
            finally:
                log.info("Stopping.")
    finally:
        signal.signal(signal.SIGTERM, before)


def _terminate(*_: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # a second must not cut the tidying short
    raise _Terminated


def _size(flag: str, text: str | None, default: int, most: int) -> int:
    try:
        size = default if text is None else quantities.parse_size(text)
    except ValueError as error:
        raise BadInput(f"{flag}: {error}.") from None
    if not 0 < size <= most:
        raise BadInput(f"{flag} must be above 0 and at most {quantities.size(most)}, not {text}.")
    return size
