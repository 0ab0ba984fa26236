"""The people who may enter a hosted competition, and their tokens."""

from __future__ import annotations

import secrets
import time
import unicodedata
from collections import Counter
from dataclasses import dataclass
from hashlib import sha256

from sqlmodel import Session, col, select

from arena.errors import BadInput, did_you_mean
from arena.store import schema
from arena_sdk._wire.channels import TOKEN_PREFIX


@dataclass(frozen=True)
class Owner:
    id: int
    name: str


@dataclass(frozen=True)
class StoredOwner(Owner):
    """`tokens` counts those that work."""

    created: float
    tokens: int


def key_of(name: str) -> str:
    """What is left of a name without its case, its spacing and its invisible characters."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join("".join(c for c in folded if unicodedata.category(c) != "Cf").split())


def digest_of(token: str) -> str:
    # A token is 192 random bits, so a slow hash would add nothing.
    return sha256(token.encode(errors="replace")).hexdigest()


def find(session: Session, name: str) -> Owner | None:
    row = session.exec(select(schema.Owner).filter_by(key=key_of(name))).first()
    return Owner(row.id, row.name) if row else None


def issue(session: Session, name: str) -> str:
    """A new token for the owner, who is added if need be. It cannot be read back."""
    now, owner = time.time(), find(session, name)
    if owner is None:
        row = schema.Owner(name=name, key=key_of(name), created=now)
        session.add(row)
        session.flush()
        owner = Owner(row.id, name)
    token = TOKEN_PREFIX + secrets.token_hex(24)
    session.add(schema.Token(digest=digest_of(token), owner_id=owner.id, created=now))
    return token


def revoke(session: Session, name: str) -> int:
    """End all of an owner's tokens, and return how many there were."""
    owner = find(session, name)
    if owner is None:
        hint = did_you_mean(name, [each.name for each in everyone(session)])
        raise BadInput(f"There is no owner '{name}'.{hint} See: arena token list")
    tokens = session.exec(select(schema.Token).filter_by(owner_id=owner.id, revoked=None)).all()
    for token in tokens:
        token.revoked = time.time()
    return len(tokens)


def holder(session: Session, token: str) -> Owner | None:
    """Whose token this is, if it works."""
    row = session.get(schema.Token, digest_of(token))
    if row is None or row.revoked is not None:
        return None
    return Owner(row.owner_id, session.get_one(schema.Owner, row.owner_id).name)


def working_digests(session: Session) -> set[str]:
    return set(session.exec(select(schema.Token.digest).where(col(schema.Token.revoked).is_(None))))


def everyone(session: Session) -> list[StoredOwner]:
    """By name."""
    tokens = Counter(
        token.owner_id for token in session.exec(select(schema.Token).filter_by(revoked=None))
    )
    rows = sorted(session.exec(select(schema.Owner)), key=lambda row: row.key)
    return [StoredOwner(row.id, row.name, row.created, tokens[row.id]) for row in rows]
