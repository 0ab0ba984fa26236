"""How a student stays unknown: a made-up name, and a version that matches no other."""

import re
import secrets
from collections.abc import Container
from dataclasses import replace

from arena.model.bots import Snapshot

SALT_FILE = ".arena-salt"
_COLOURS = "amber|azure|coral|ebony|green|hazel|indigo|ivory|jade|lilac|olive|ruby|silver|teal"
_ANIMALS = (
    "badger|bison|crane|dolphin|falcon|finch|gecko|heron|ibis|koala|lark|lemur|lynx|marten|"
    "moose|newt|orca|otter|owl|panda|puffin|raven|robin|seal|swift|tapir|tiger|wolf|wren|zebra"
)
_ALIAS = re.compile(f"({_COLOURS})-({_ANIMALS})-[0-9]{{3}}")


def new_alias(taken: Container[str]) -> str:
    """Such as `jade-heron-427`. It owes nothing to the seed, which is made public."""
    while True:
        colour, animal = secrets.choice(_COLOURS.split("|")), secrets.choice(_ANIMALS.split("|"))
        if (alias := f"{colour}-{animal}-{100 + secrets.randbelow(900)}") not in taken:
            return alias


def is_alias(name: str) -> bool:
    """Also with parameters or a number after it, as when its bot is entered again."""
    return _ALIAS.match(name) is not None


def new_salt() -> bytes:
    return secrets.token_hex(16).encode()


def salted(bot: Snapshot, salt: bytes) -> Snapshot:
    """With one more file, so that nobody who has the others can work out its hashes.

    A whole series has one salt, so that copies among its students are still noticed.
    """
    return replace(bot, files=dict(sorted({**bot.files, SALT_FILE: salt}.items())))
