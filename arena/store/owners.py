"""The people who may enter a hosted competition, and their tokens."""

import re
import secrets
import time
from hashlib import sha256

from sqlmodel import Session, select

from arena.errors import BadInput, did_you_mean
from arena.store import schema
from arena.store.schema import Owner
from arena.text import key_of
from arena_sdk._runtime.client import TOKEN_PREFIX

TOKEN = re.compile(TOKEN_PREFIX + "[0-9a-f]{16,}")
"""Finds one in a text, or enough of one to matter."""


def digest_of(token: str) -> str:
    # A token is 192 random bits, so a slow hash would add nothing.
    # The `set` of Windows keeps the quotes that were typed around a value.
    return sha256(token.strip(" \"'").encode(errors="replace")).hexdigest()


def find(session: Session, name: str) -> Owner | None:
    return session.exec(select(Owner).filter_by(key=key_of(name))).first()


def named(session: Session, name: str) -> Owner:
    """Raises `BadInput` if there is none."""
    if owner := find(session, name):
        return owner
    hint = did_you_mean(name, [each.name for each in everyone(session)])
    raise BadInput(f"There is no owner '{name}'.{hint}").suggest("See", "token", "list")


def issue(session: Session, name: str) -> str:
    """A new token for the owner, who is added if need be. It cannot be read back."""
    now = time.time()
    owner = find(session, name) or Owner(name=name, key=key_of(name), created=now)
    session.add(owner)
    session.flush()
    token = TOKEN_PREFIX + secrets.token_hex(24)
    session.add(schema.Token(digest=digest_of(token), owner_id=owner.id, created=now))
    return token


def revoke(session: Session, name: str) -> int:
    """End all of an owner's tokens, and return how many there were."""
    owner = named(session, name)
    tokens = session.exec(select(schema.Token).filter_by(owner_id=owner.id, revoked=None)).all()
    for token in tokens:
        token.revoked = time.time()
    return len(tokens)


def holder(session: Session, token: str) -> Owner | None:
    """Whose token this is, if it works."""
    return holder_by_digest(session, digest_of(token))


def holder_by_digest(session: Session, digest: str) -> Owner | None:
    row = session.get(schema.Token, digest)
    return session.get(Owner, row.owner_id) if row and row.revoked is None else None


def everyone(session: Session) -> list[Owner]:
    return sorted(session.exec(select(Owner)), key=lambda owner: owner.key)


def working_tokens(session: Session) -> dict[str, int]:
    """The id of each one's owner, by digest."""
    tokens = session.exec(select(schema.Token).filter_by(revoked=None))
    return {token.digest: token.owner_id for token in tokens}
