"""The name that an entry plays by: its own, or else its owner's."""

import re
from itertools import chain, count

from sqlmodel import Session

from arena.builtins.bots import BUILT_IN
from arena.intake.names import bot_name
from arena.store import bots, competition, owners
from arena.store.schema import Owner
from arena.text import key_of

# What anybody's file could be called, with any number that a browser or an editor has added.
_SAYS_NOTHING = re.compile(
    r"((agent|archive|bot|code|entry|index|main|notebook|player|solution|src|strategy|submission"
    r"|untitled|upload)[\W\d_]*)?"
)
_LONGEST_STEM = 90  # leaves room in a name for its number


def name_for(session: Session, owner: Owner, wanted: str, places: int) -> str:
    """The same wish gets the same name every time, so that a new version replaces the last."""
    reserved = {*BUILT_IN, *map(key_of, bots.entrant_names(session, public=True))}

    def is_free(name: str) -> bool:
        if entry := competition.find(session, name):
            return entry.owner_id == owner.id
        namesake = owners.find(session, name)
        return key_of(name) not in reserved and (namesake is None or namesake.id == owner.id)

    own, stem = bot_name(wanted), owner.name
    vague = _SAYS_NOTHING.fullmatch(key_of(wanted)) and not competition.find(session, own)
    if places > 1 and key_of(wanted):  # or an owner's several bots would replace each other
        stem = f"{owner.name}-{own}"
    stem = bot_name(stem[:_LONGEST_STEM])
    choices = chain([] if vague else [own], [stem], (f"{stem}-{number}" for number in count(2)))
    name = next(filter(is_free, choices))
    entry = competition.find(session, name)
    return entry.name if entry else name
