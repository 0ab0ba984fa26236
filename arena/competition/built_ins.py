"""The built-in bots that keep entrants company on a hosted ladder."""

from arena.builtins.bots import BUILT_IN, RESERVED, built_in, can_play, is_built_in
from arena.model import Snapshot
from arena.store import bots
from arena.store.database import Database
from arena.text import key_of
from arena_sdk.rules import Rules


def on_ladder(db: Database, rules: Rules) -> list[Snapshot]:
    """One stays away if it cannot play by `rules`, or if somebody's own bot has its name."""
    with db.read() as session:
        taken = {
            name
            for each in bots.versions(session)
            if (name := key_of(each.name)) in BUILT_IN and name not in RESERVED
            if not is_built_in(bots.snapshot(session, each.name, each.digest), name)
        }
    return [built_in(name) for name in BUILT_IN if name not in taken and can_play(name, rules)]
